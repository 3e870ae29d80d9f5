"""Whose data an actor may see. Every query of patients' data starts from one of these methods."""

from typing import ClassVar, Self, TypeVar

from django.db.models import Model, Q, QuerySet

from bcct_app.audit.trail import Actor
from bcct_app.patients.identifiers import term_key

Row = TypeVar("Row", bound=Model)


def limit_for(actor: Actor, to_patient: str) -> Q:
    """The condition on a patient, whose fields are reached by the prefix `to_patient`.

    An actor that is limited to centres reaches no other's patient, nor one who has no centre.
    """
    if not actor.limited_to:
        return Q()
    return Q(**{f"{to_patient}centre__key__in": [term_key(name) for name in actor.limited_to]})


class PatientDataQuerySet(QuerySet[Row]):
    to_patient: ClassVar[str]  # The prefix of a lookup from these rows to their patient's fields.

    def visible_to(self, actor: Actor) -> Self:
        return self.filter(limit_for(actor, self.to_patient))

    def unscoped(self) -> Self:
        """Everyone's, whoever asks. `tests/structure/test_scoping.py` lists who may call it."""
        return self.all()


class PatientQuerySet(PatientDataQuerySet[Row]):
    to_patient = ""


class OfPatientQuerySet(PatientDataQuerySet[Row]):
    to_patient = "patient__"


class OfVisitQuerySet(PatientDataQuerySet[Row]):
    to_patient = "visit__patient__"


class OfAssessmentQuerySet(PatientDataQuerySet[Row]):
    to_patient = "assessment__visit__patient__"
