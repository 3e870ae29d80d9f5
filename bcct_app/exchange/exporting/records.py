"""Each patient's record as flat rows: one for each assessment, or one for each visit."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from statistics import fmean

from bcct_app.audit.trail import Actor
from bcct_app.clinical.eligibility import Standing
from bcct_app.clinical.measures import MEASURES, SCORES
from bcct_app.exchange.exporting.columns import CONVENTIONS, NUMBER
from bcct_app.exchange.exporting.stored import Store, StoredAssessment, StoredVisit
from bcct_app.exchange.standing import once_stored
from bcct_app.grading.grader import Grader, Scoring
from bcct_app.grading.models import ModelVersion
from bcct_app.grading.rule import rounded_score
from bcct_app.patients import fields
from bcct_app.patients.fields import FlatRecord
from bcct_app.patients.models import model_inputs
from bcct_app.spreadsheets import points
from bcct_app.spreadsheets.columns import PANEL_SCORES

PATIENTS_AT_A_TIME = 1000


@dataclass(frozen=True)
class Records:
    actor: Actor
    averaged: bool  # A row for each visit, and not for each assessment.
    model: ModelVersion | None  # Its scores and grades stand in place of the stored ones.
    landmarks: bool

    def of(self, keys: Sequence[int]) -> Iterator[tuple[int, list[FlatRecord]]]:
        """These patients in this order, each with at least one row. Empty cells are left out."""
        store = Store(self.actor, landmarks=self.landmarks)
        for start in range(0, len(keys), PATIENTS_AT_A_TIME):
            some = keys[start : start + PATIENTS_AT_A_TIME]
            patients, visits = store.patients(some), store.visits(some)
            for key in some:
                if key in patients:  # She may have been erased meanwhile.
                    yield key, self._rows(patients[key] | CONVENTIONS, visits[key])

    def _rows(self, hers: FlatRecord, visits: Sequence[StoredVisit]) -> list[FlatRecord]:
        rows = []
        for number, visit in enumerate(visits, 1):
            shared = hers | visit.values
            standing = once_stored(shared, None)
            shared |= {"standing": standing.value, NUMBER: number}
            if self.averaged:
                rows.append(shared | self._average(visit, standing))
            elif visit.assessments:
                for assessment in visit.assessments:
                    rows.append(shared | self._of_assessment(visit, standing, assessment))
            else:
                rows.append(shared)
        return rows or [hers]

    def _of_assessment(
        self, visit: StoredVisit, standing: Standing, assessment: StoredAssessment
    ) -> FlatRecord:
        values: FlatRecord = assessment.measures | assessment.others
        if marking := values.pop("landmarks", None):
            values |= fields.filled(points.as_columns(marking))
        if self.model:
            result = Grader([self.model]).grade_visit(standing, _inputs(visit, assessment))
            if result:
                values |= _of_result(self.model, result.score, result.grade)
        elif assessment.model_id:
            model = self._version(assessment.model_id)
            values |= _of_result(model, assessment.score, assessment.grade)
        return values

    def _average(self, visit: StoredVisit, standing: Standing) -> FlatRecord:
        entered = [each.measures for each in visit.assessments]
        values: FlatRecord = {"assessments": len(entered)}
        for name in MEASURES:
            numbers = [each[name] for each in entered if name in each]
            if numbers:
                values[name] = fmean(numbers)
        peer_grades = {each.others.get("bcct_core_grade") for each in visit.assessments} - {None}
        if len(peer_grades) == 1:
            values["bcct_core_grade"] = peer_grades.pop()
        model = self.model or self._stored_model(visit.assessments)
        if model and standing.is_graded:
            scoring = Scoring.of(model.rule, [_inputs(visit, each) for each in visit.assessments])
            if scoring:
                values |= _of_result(model, scoring.score, scoring.grade)
                values["scored_from"] = scoring.assessments
        return values

    def _stored_model(self, assessments: Sequence[StoredAssessment]) -> ModelVersion | None:
        """Of those that graded them, the first in the active list, or else the newest.

        Scores of different models are on different scales, so one has to stand for the visit.
        """
        keys = {each.model_id for each in assessments if each.model_id}
        for model in self._active_models:
            if model.pk in keys:
                return model
        return self._version(max(keys)) if keys else None

    @cached_property
    def _active_models(self) -> Sequence[ModelVersion]:
        return Grader.active().models

    @cached_property
    def _version(self) -> Callable[[int], ModelVersion]:
        """Each is read when it is first met, since one may be trained during the export."""
        return cache(lambda pk: ModelVersion.objects.get(pk=pk))


def _inputs(visit: StoredVisit, assessment: StoredAssessment) -> dict[str, float]:
    panel = {}
    for name, column in zip(SCORES, PANEL_SCORES, strict=True):
        if column in visit.values:
            panel[name] = visit.values[column]
    return model_inputs(assessment.measures, panel)


def _of_result(model: ModelVersion, score: float, grade: str) -> FlatRecord:
    return {"score": rounded_score(score), "predicted_grade": str(grade), "model": model.name}
