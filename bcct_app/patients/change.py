"""The change between two visits, as every page and PDF tells it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from bcct_app.clinical import yardsticks
from bcct_app.clinical.measures import MEASURES, Family, Measure
from bcct_app.grading.grader import Grader, Scoring
from bcct_app.grading.models import ModelVersion
from bcct_app.grading.presenters import Explanation, Scale
from bcct_app.patients.course import Course, Reading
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
        return Explanation.of_visit(self.model, scoring)


@dataclass(frozen=True)
class Change:
    earlier: Visit
    later: Visit
    hers: Sequence[Assessment]  # Those of other visits are passed over.
    grader: Grader

    @cached_property
    def assessments(self) -> list[Assessment]:
        return [each for each in self.hers if each.visit in (self.earlier, self.later)]

    @cached_property
    def course(self) -> Course | None:
        """Of these two alone: a third visit must not force a cruder model."""
        return Course.of(self.assessments, self.grader, fewest=1)

    @cached_property
    def readings(self) -> list[Reading | None]:
        """Each visit's grade, if it has one that can stand beside the other's."""
        readings = self.course.readings if self.course else ()
        by_visit = {each.visit: each for each in readings if each.scoring}
        return [by_visit.get(self.earlier), by_visit.get(self.later)]

    @cached_property
    def comparison(self) -> Comparison | None:
        """None unless one model fits both, and their dates say which came first."""
        then, now = self.readings
        if then and then.scoring and now and now.scoring and is_before(self.earlier, self.later):
            return Comparison(now.model, then.scoring, now.scoring)
        return None

    @property
    def verdict(self) -> str:
        if not self.comparison:
            return ""
        if not (self.course and self.course.warning):
            return self.comparison.verdict
        # The model passes over a scar or a colour that was scored, and may have changed.
        families = {MEASURES[name].family for name in self.comparison.model.features}
        if families <= {Family.ASYMMETRY, Family.RATIO}:
            return f"{self.comparison.verdict} in shape"
        return f"{self.comparison.verdict} as measured"

    @cached_property
    def operations(self) -> list[Operation]:
        """Between the two visits. A visit on the day of an operation comes before it."""
        first, last = self.earlier.date, self.later.date
        if not (first and last):
            return []
        return [each for each in self.later.patient.operations.all() if first <= each.date < last]


def is_before(visit: Visit, other: Visit) -> bool:
    """An undated visit is neither before nor after, and nor is another on the same day."""
    return bool(visit.date and other.date and visit.date < other.date)


def last_graded_before(visit: Visit, hers: Sequence[Assessment]) -> Visit | None:
    """Her "last visit". `hers` are oldest first."""
    earlier = [each.visit for each in hers if each.prediction_id and is_before(each.visit, visit)]
    return earlier[-1] if earlier else None
