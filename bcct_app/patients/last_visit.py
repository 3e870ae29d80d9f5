"""The change since her last visit, in a surgeon's words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple

from bcct_app.clinical import yardsticks
from bcct_app.clinical.eligibility import Standing
from bcct_app.clinical.measures import MEASURES, Family, Measure
from bcct_app.grading.grader import Grader, Result, Scoring
from bcct_app.grading.models import ModelVersion
from bcct_app.grading.presenters import Explanation, Scale
from bcct_app.patients.course import Course
from bcct_app.patients.models import Assessment, Operation, Visit


class Row(NamedTuple):
    measure: Measure
    then: str
    now: str


@dataclass(frozen=True)
class Comparison:
    """Two visits through one model."""

    model: ModelVersion
    then: Scoring
    now: Scoring

    @property
    def marking_error(self) -> float:
        return yardsticks.marking_error(self.model.rule.weights)

    @property
    def is_within_error(self) -> bool:
        return abs(self.now.score - self.then.score) <= self.marking_error

    @property
    def is_clear(self) -> bool:
        """Whether it is more, too, than a scorer or the lighting could explain."""
        changes = {name: value - self.then.inputs[name] for name, value in self.now.inputs.items()}
        unknown = yardsticks.unknown_error(self.model.rule.weights, changes)
        return abs(self.now.score - self.then.score) > self.marking_error + unknown

    @property
    def verdict(self) -> str:
        if self.is_within_error:
            return "No clear change"
        if self.now.score > self.then.score:
            return "Worse" if self.is_clear else "Possibly worse"
        return "Better" if self.is_clear else "Possibly better"

    @property
    def rows(self) -> Iterator[Row]:
        then, now = self._explain(self.then).rounded, self._explain(self.now).rounded
        for name in now:
            measure = MEASURES[name]
            yield Row(measure, measure.with_unit(then[name]), measure.with_unit(now[name]))

    @property
    def scores(self) -> list[str]:
        return [self._explain(self.then).score, self._explain(self.now).score]

    @property
    def error_note(self) -> str:
        notes = []
        if self.marking_error:
            error = Scale(self.model.rule).format(self.marking_error)
            notes.append(
                f"Two people who mark one photograph can differ by {error} in this score, so less "
                "is no clear change. A different pose can add more."
            )
        if not self.is_within_error and not self.is_clear:
            notes.append(
                "This change rests on the scar or the skin's colour, by no more than another "
                "scorer or other lighting could explain."
            )
        return " ".join(notes)

    def _explain(self, scoring: Scoring) -> Explanation:
        result = Result(self.model, scoring.inputs, scoring.score, scoring.grade)
        return Explanation(result, scoring.inputs)


@dataclass(frozen=True)
class SinceLastVisit:
    assessment: Assessment  # One that has a grade.
    hers: Sequence[Assessment]  # All of her live assessments, oldest first.
    grader: Grader

    @cached_property
    def earlier(self) -> Visit | None:
        """Her last graded visit before this one's day."""
        today = self.assessment.visit.date
        before = [visit for visit in self._others if today and visit.date and visit.date < today]
        return before[-1] if before else None

    @cached_property
    def course(self) -> Course | None:
        return Course.of(self._of_both_visits, self.grader) if self.earlier else None

    @cached_property
    def comparison(self) -> Comparison | None:
        """None, too, if no model fits both visits."""
        if not (self.earlier and self.course and self.course.model):
            return None
        scorings = {reading.visit: reading.scoring for reading in self.course.readings}
        then, now = scorings.get(self.earlier), scorings.get(self.assessment.visit)
        return Comparison(self.course.model, then, now) if then and now else None

    @property
    def headline(self) -> str:
        if not self.earlier:
            return self._why_none_is_earlier
        if not self.comparison:
            return "Not comparable"
        if not (self.course and self.course.warning):
            return self.comparison.verdict
        # The model passes over a scar or a colour that was scored, and may have changed.
        families = {MEASURES[name].family for name in self.comparison.model.features}
        if families <= {Family.ASYMMETRY, Family.RATIO}:
            return f"{self.comparison.verdict} in shape"
        return f"{self.comparison.verdict} as measured"

    @property
    def grades(self) -> str:
        """Both visits' grades, with the reason wherever one is not the grade on record."""
        if not self.comparison:
            return "No model fits both visits." if self.earlier else ""
        then, now = self.comparison.then.grade.label, self.comparison.now.grade.label
        if self._departs_from_record(self.comparison):
            how = self._how_it_was_read(self.comparison.model)
            return f"{how}: both {now}." if then == now else f"{how}: {then}, now {now}."
        if then == now:
            return f"Still {now}."
        if self.comparison.is_within_error:
            return f"Was {then}; within measuring error."
        return f"Was {then}."

    @cached_property
    def operations(self) -> list[Operation]:
        """Between the two visits. A visit on the day of an operation comes before it."""
        if not self.earlier:
            return []
        first, last = self.earlier.date or date.max, self.assessment.visit.date or date.min
        hers = self.assessment.visit.patient.operations.all()
        return [operation for operation in hers if first <= operation.date < last]

    @property
    def notes(self) -> Iterator[str]:
        if self.earlier and self.earlier.standing is Standing.EARLY:
            yield "The earlier visit was under 12 months after treatment."
        if any(visit.date is None for visit in self._others):
            yield "She also has a graded visit with no date, which is left out."

    @cached_property
    def _others(self) -> list[Visit]:
        graded = (each.visit for each in self.hers if each.prediction_id)
        return [visit for visit in graded if visit != self.assessment.visit]

    @cached_property
    def _of_both_visits(self) -> list[Assessment]:
        return [each for each in self.hers if each.visit in (self.earlier, self.assessment.visit)]

    @property
    def _why_none_is_earlier(self) -> str:
        if self._others and self.assessment.visit.date is None:
            return "Unknown: this visit has no date"
        if any(visit.date is None for visit in self._others):
            return "Unknown: another visit has no date"
        return "No earlier graded visit"

    def _how_it_was_read(self, model: ModelVersion) -> str:
        if self.assessment.prediction and self.assessment.prediction.model != model:
            return "By another model"
        if any(each.prediction and each.prediction.model != model for each in self._of_both_visits):
            return "By this model"
        return "Averaging operators"

    def _departs_from_record(self, comparison: Comparison) -> bool:
        """From the grade above it on the page, or from any that she was given last time."""
        for each in self._of_both_visits:
            if each.prediction and (each.visit == self.earlier or each == self.assessment):
                reading = comparison.then if each.visit == self.earlier else comparison.now
                if each.prediction.grade != reading.grade:
                    return True
        return False
