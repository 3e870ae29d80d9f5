"""Patients, visits and assessments as they are stored, under the names of the flat record.

They are read as values, since making a model instance of each would take most of an export's time.
Empty values are left out.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any, NamedTuple

from django.db.models import FilteredRelation

from bcct_app.audit.trail import Actor
from bcct_app.clinical.measures import MEASURES
from bcct_app.cohorts.visits import live_visits
from bcct_app.patients import fields, operation_dates
from bcct_app.patients.fields import FlatRecord
from bcct_app.patients.models import Patient, Visit, is_live
from bcct_app.spreadsheets.columns import PANEL_SCORES

# Each name, and the lookup that reads it.
_OF_PATIENT = fields.PATIENT_FIELDS | {name: f"{name}__name" for name in fields.LISTED}
_OF_VISIT = fields.VISIT_FIELDS | {name: name for name in (*fields.OF_VISIT, *PANEL_SCORES)}
_TEXTS = ("operator", *(name for name in fields.FINDINGS if name not in (*MEASURES, "landmarks")))

_PATIENT_COLUMNS = ("pk", "operations__procedure", "operations__date", "variables")
_VISIT_COLUMNS = ("pk", "patient_id", "live__pk", "variables", *_OF_VISIT.values())
_PREDICTION_COLUMNS = ("prediction__model_id", "prediction__score", "prediction__grade")


class StoredAssessment(NamedTuple):
    measures: dict[str, float]
    others: FlatRecord
    # Of its prediction. Without a model, it has none.
    model_id: int | None
    score: float
    grade: str


class StoredVisit(NamedTuple):
    values: FlatRecord
    assessments: list[StoredAssessment]  # The live ones, in the order in which they were entered.


class Store:
    """Its two queries are built once, and then asked about some patients at a time."""

    def __init__(self, actor: Actor, *, landmarks: bool) -> None:
        patients = Patient.objects.visible_to(actor)
        self._patients = patients.values_list(*_PATIENT_COLUMNS, *_OF_PATIENT.values())

        # With their assessments, so that one that is being moved is in one visit or the other.
        live = FilteredRelation("assessments", condition=is_live("assessments__"))
        visits = live_visits(Visit.objects.visible_to(actor)).alias(live=live)
        self._others = (*_TEXTS, "landmarks") if landmarks else _TEXTS
        of_live = [f"live__{name}" for name in (*_PREDICTION_COLUMNS, *MEASURES, *self._others)]
        self._visits = visits.order_by("pk", "live__pk").values_list(*_VISIT_COLUMNS, *of_live)

    def patients(self, keys: Sequence[int]) -> dict[int, FlatRecord]:
        """Each one's treatment, later operations and variables."""
        patients, operations = {}, defaultdict(list)
        for pk, procedure, day, variables, *values in self._patients.filter(pk__in=keys):
            patients[pk] = _named(_OF_PATIENT, values, variables)
            if procedure:
                operations[pk].append((procedure, day))
        for pk, hers in operations.items():
            patients[pk] |= operation_dates.first_of_each(hers)
        return patients

    def visits(self, keys: Sequence[int]) -> dict[int, list[StoredVisit]]:
        """These patients' live visits, by patient and in order of date, undated ones first."""
        visits: dict[int, StoredVisit] = {}
        by_patient = defaultdict(list)
        split = len(_VISIT_COLUMNS)
        for row in self._visits.filter(patient__in=keys):
            pk, patient, assessment, variables, *values = row[:split]
            if pk not in visits:
                visits[pk] = StoredVisit(_named(_OF_VISIT, values, variables), [])
                by_patient[patient].append(visits[pk])
            if assessment:
                visits[pk].assessments.append(self._assessment(row[split:]))
        for hers in by_patient.values():
            hers.sort(key=lambda visit: visit.values.get("assessed_on", date.min))
        return by_patient

    def _assessment(self, row: Sequence[Any]) -> StoredAssessment:
        model_id, score, grade, *values = row
        numbers, others = values[: len(MEASURES)], values[len(MEASURES) :]
        entered = zip(MEASURES, numbers, strict=True)
        measures = {name: number for name, number in entered if number is not None}
        return StoredAssessment(measures, _named(self._others, others), model_id, score, grade)


def _named(
    names: Iterable[str], values: Iterable[Any], variables: FlatRecord | None = None
) -> FlatRecord:
    named = dict(zip(names, values, strict=True))
    if variables:
        named |= variables
    return fields.filled(named)
