"""Each patient's record as flat rows: one for each assessment, or one for each visit."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from bcct_app.audit.trail import Actor
from bcct_app.clinical.measures import MEASURES
from bcct_app.cohorts.visits import live_visits
from bcct_app.exchange.exporting.columns import CONVENTIONS, NUMBER
from bcct_app.grading.grader import Grader, Result, Scoring
from bcct_app.grading.models import ModelVersion
from bcct_app.grading.rule import rounded_score
from bcct_app.patients import fields, operation_dates
from bcct_app.patients.fields import FlatRecord
from bcct_app.patients.models import Assessment, Patient, Visit
from bcct_app.spreadsheets import points

PATIENTS_AT_A_TIME = 200


@dataclass(frozen=True)
class Records:
    actor: Actor
    averaged: bool  # A row for each visit, and not for each assessment.
    model: ModelVersion | None  # Its scores and grades stand in place of the stored ones.
    landmarks: bool

    def of(self, keys: Sequence[int]) -> Iterator[tuple[Patient, list[FlatRecord]]]:
        """These patients in this order, each with at least one row. Empty cells are left out."""
        for start in range(0, len(keys), PATIENTS_AT_A_TIME):
            some = keys[start : start + PATIENTS_AT_A_TIME]
            hers = Patient.objects.visible_to(self.actor).select_related(*fields.LISTED)
            patients = hers.prefetch_related("operations").in_bulk(some)
            visits = self._visits(some)
            for key in some:
                if key in patients:  # She may have been erased meanwhile.
                    yield patients[key], self._rows(patients[key], visits[key])

    def _visits(self, keys: Sequence[int]) -> dict[int, dict[Visit, list[Assessment]]]:
        """By patient, with their live assessments. Undated visits come first."""
        live = Assessment.objects.visible_to(self.actor).live().filter(visit__patient__in=keys)
        live = live.select_related("visit", "prediction").prefetch_related("prediction__model")
        assessments = defaultdict(list)
        for assessment in live.order_by("pk"):
            assessments[assessment.visit].append(assessment)
        others = Visit.objects.visible_to(self.actor).filter(patient__in=keys)
        others = others.exclude(pk__in=[visit.pk for visit in assessments])
        visits = [*assessments, *live_visits(others)]
        by_patient: dict[int, dict[Visit, list[Assessment]]] = defaultdict(dict)
        for visit in sorted(visits, key=lambda visit: (str(visit.date or ""), visit.pk)):
            by_patient[visit.patient_id][visit] = assessments[visit]
        return by_patient

    def _rows(self, patient: Patient, visits: Mapping[Visit, list[Assessment]]) -> list[FlatRecord]:
        hers = fields.patient_values(patient) | operation_dates.first_dates(patient) | CONVENTIONS
        rows = []
        for number, (visit, assessments) in enumerate(visits.items(), 1):
            visit.patient = patient  # She has her operations already.
            shared = hers | _of_visit(visit) | {NUMBER: number}
            if self.averaged:
                rows.append(shared | self._average(visit, assessments))
            elif assessments:
                rows += [shared | self._of_assessment(visit, each) for each in assessments]
            else:
                rows.append(shared)
        return [fields.filled(row) for row in rows or [hers]]

    def _of_assessment(self, visit: Visit, assessment: Assessment) -> FlatRecord:
        values = {
            "operator": assessment.operator,
            "notes": assessment.notes,
            "bcct_core_grade": assessment.bcct_core_grade,
            **assessment.measures,
        }
        if self.landmarks and assessment.landmarks:
            values |= points.as_columns(assessment.landmarks)
        if self.model:
            result = Grader([self.model]).grade_visit(visit.standing, assessment.inputs)
        else:
            result = assessment.prediction.result if assessment.prediction else None
        if result:
            values |= _of_result(result.model, result)
        return values

    def _average(self, visit: Visit, assessments: Sequence[Assessment]) -> FlatRecord:
        values: FlatRecord = {"assessments": len(assessments)}
        entered = [each.measures for each in assessments]
        for name in MEASURES:
            numbers = [measures[name] for measures in entered if name in measures]
            if numbers:
                values[name] = fmean(numbers)
        peer_grades = {each.bcct_core_grade for each in assessments} - {""}
        if len(peer_grades) == 1:
            values["bcct_core_grade"] = peer_grades.pop()
        model = self.model or self._stored_model(assessments)
        if model and visit.standing.is_graded:
            scoring = Scoring.of(model.rule, [each.inputs for each in assessments])
            if scoring:
                values |= _of_result(model, scoring) | {"scored_from": scoring.assessments}
        return values

    def _stored_model(self, assessments: Sequence[Assessment]) -> ModelVersion | None:
        """Of those that graded them, the first in the active list, or else the newest.

        Scores of different models are on different scales, so one has to stand for the visit.
        """
        stored = [each.prediction.model for each in assessments if each.prediction]
        for model in self._active_models:
            if model in stored:
                return model
        return max(stored, key=lambda model: model.pk, default=None)

    @cached_property
    def _active_models(self) -> Sequence[ModelVersion]:
        return Grader.active().models


def _of_visit(visit: Visit) -> FlatRecord:
    return {
        **fields.visit_values(visit),
        **{name: getattr(visit, name) for name in fields.OF_VISIT},
        **(visit.variables or {}),
        "standing": visit.standing.value,
        "panel_scar": visit.panel_scar,
        "panel_colour": visit.panel_colour,
    }


def _of_result(model: ModelVersion, result: Result | Scoring) -> FlatRecord:
    return {
        "score": rounded_score(result.score),
        "predicted_grade": result.grade.value,
        "model": model.name,
    }
