"""Erasing again whatever was erased or deleted for good."""

from collections.abc import Collection, Iterator
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from bcct_app.audit import trail
from bcct_app.audit.models import Event
from bcct_app.backups.later.events import REASON
from bcct_app.patients import sync
from bcct_app.patients.actions.erasure import erase_assessment, erase_patient
from bcct_app.patients.actions.variables import delete_variable
from bcct_app.patients.models import Assessment, Patient, Removal, Variable
from bcct_app.photographs.models import Photograph
from bcct_app.photographs.storing import delete_photograph


class Erasures:
    def __init__(self) -> None:
        self.removals = _removals_of_the_erased()
        self.photographs = _deleted_photographs()
        self.variables = _subjects(Q(action="variable.deleted"))

    def explains(self, event: Event) -> bool:
        """These events are all that is left to say that a photograph is gone."""
        return event.subject in self.photographs

    def apply(self, actor: trail.Actor, *, others: set[UUID]) -> dict[str, int]:
        """`others` are the assessments that are known to be in the wrong woman's record."""
        patients = list(self._erased_patients())
        for patient in patients:
            erase_patient(actor=actor, patient=patient)
        # Nobody asked for these to be erased, so a newer backup may bring them back.
        lost, _ = Removal.objects.filter(public_id__in=others, cause=Removal.Cause.ERASED).delete()
        # What is left had been moved to her, and is back under someone else's name.
        photographs = _among(Photograph.objects.unscoped(), self.photographs)
        for photograph in photographs:
            delete_photograph(actor=actor, photograph=photograph, reason=REASON)
        assessments = _among(Assessment.objects.unscoped(), self.removals)
        for assessment in assessments:
            erase_assessment(actor=actor, assessment=assessment)
        variables = _among(Variable.objects.all(), self.variables)
        for variable in variables:
            delete_variable(actor=actor, variable=variable, erasing=True)
        self._keep_removals()
        return {
            "Patients' records erased again": len(patients),
            "Assessments erased again, having been moved to an erased patient": len(assessments),
            "Others' assessments that went with an erased patient, to enter again": lost,
            "Photographs deleted again": len(photographs),
            "Variables erased again": len(variables),
        }

    def _erased_patients(self) -> Iterator[Patient]:
        patients = Patient.objects.unscoped()
        for key, public_id, merged in list(patients.values_list("pk", "public_id", "merged_ids")):
            if any(each in self.removals for each in (public_id, *map(UUID, merged))):
                yield patients.get(pk=key)

    def _keep_removals(self) -> None:
        """For the next restore, and for systems that hold a copy."""
        noted = Removal.objects.exclude(cause=Removal.Cause.LEFT_CENTRE)
        missing = self.removals.keys() - set(noted.values_list("public_id", flat=True))
        if not missing:
            return
        now = sync.stamp()
        Removal.objects.bulk_create(
            Removal(
                public_id=public_id,
                kind=removal.kind,
                cause=Removal.Cause.ERASED,
                centre_key=removal.centre_key,
                updated_at=now,
            )
            for public_id, removal in self.removals.items()
            if public_id in missing
        )


def _removals_of_the_erased() -> dict[UUID, Removal]:
    """With those of the records that had been merged into theirs, however indirectly."""
    erased = {each.public_id: each for each in Removal.objects.filter(cause=Removal.Cause.ERASED)}
    # Newest first, so that a record comes before any that was merged into it.
    for merged in Removal.objects.filter(cause=Removal.Cause.MERGED).order_by("-pk"):
        if merged.merged_into in erased:
            erased[merged.public_id] = merged
    return erased


def _deleted_photographs() -> set[UUID]:
    """A missing row is not evidence enough: putting it back may be the aim of the restore.

    An erasure names no photograph, but it takes the detail from the event that added one.
    """
    gone = _subjects(Q(action="photograph.deleted") | Q(action="photograph.added", detail=None))
    return gone - set(Photograph.objects.unscoped().values_list("public_id", flat=True))


def _subjects(condition: Q) -> set[UUID]:
    return set(filter(None, Event.objects.filter(condition).values_list("subject", flat=True)))


def _among(rows: QuerySet[Any], ids: Collection[UUID]) -> list[Any]:
    """Not by `__in`, since there may be more ids than a query can hold."""
    keys = [key for key, public_id in rows.values_list("pk", "public_id") if public_id in ids]
    return list(rows.in_bulk(keys).values())
