"""What changed between two visits: the grade through one model, and each measure."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from django.utils import formats

from bcct_app.clinical.eligibility import Standing
from bcct_app.clinical.measures import MEASURES, RATIOS, Family, Measure
from bcct_app.clinical.yardsticks import yardstick
from bcct_app.grading.grader import Grader
from bcct_app.grading.presenters import Explanation
from bcct_app.pages.side_by_side.choosing import BEFORE_SURGERY, Candidate, Pair
from bcct_app.patients.change import Change
from bcct_app.patients.course import Course, Reading

_STANDINGS = {
    Standing.EARLY: "Early",
    **dict.fromkeys(BEFORE_SURGERY, "Before surgery"),
    Standing.BOTH_BREASTS: "Both breasts operated on",
    Standing.MASTECTOMY: "After mastectomy",
}
NOT_MEASURED = "–"


class Value(NamedTuple):
    exact: float
    shown: Decimal


@dataclass(frozen=True)
class Row:
    measure: Measure
    before: Value | None
    after: Value | None

    @property
    def is_complete(self) -> bool:
        return self.before is not None and self.after is not None

    @property
    def cells(self) -> list[str]:
        """Before, after and the change."""
        measure, before, after = self.measure, self.before, self.after
        cells = [measure.with_unit(one.shown) if one else NOT_MEASURED for one in (before, after)]
        if before is None or after is None:
            return [*cells, NOT_MEASURED]
        # Of the figures as they are shown, so that the row adds up.
        change = after.shown - before.shown
        if not change:
            return [*cells, "None"]
        sign = "+" if change > 0 else "−"
        return [*cells, sign + measure.with_unit(abs(change)) + ("*" if self.is_slight else "")]

    @property
    def is_slight(self) -> bool:
        """Whether it shows a change that the marking alone could account for."""
        if self.before is None or self.after is None or self.before.shown == self.after.shown:
            return False
        return abs(self.after.exact - self.before.exact) <= yardstick(self.measure.name).error


@dataclass(frozen=True)
class Changes:
    pair: Pair
    grader: Grader

    @property
    def readings(self) -> list[Reading | None]:
        return self._change.readings

    @property
    def verdict(self) -> str:
        return self._change.verdict

    @property
    def tags(self) -> list[str]:
        return [_STANDINGS.get(each.visit.standing, "") for each in self.pair]

    @property
    def warnings(self) -> list[str]:
        warnings = list(self._between())
        if self._course and not self._course.model:
            warnings.append(
                "No active model fits both visits, so their grades cannot be read as a change."
            )
        if self._course and self._course.warning:
            warnings.append(self._course.warning)
        return warnings

    @property
    def model_note(self) -> str:
        if not (self._course and self._course.model):
            return ""
        model = self._course.model
        sentences = [f"Read through one model: {model.title}."]
        if self._course.differs_from_record:
            sentences.append("So a grade here differs from the one on record.")
        if model.caveat:
            sentences.append(f"{model.caveat}.")
        return " ".join(sentences)

    @property
    def main_rows(self) -> list[Row]:
        return [row for row in self._rows if self._is_main(row)]

    @property
    def other_rows(self) -> list[Row]:
        return [row for row in self._rows if not self._is_main(row)]

    @property
    def table_note(self) -> str:
        note = "Each is a difference between her breasts, so lower is better."
        if any(row.is_slight for row in self._rows):
            return f"{note} * Two markings of one photograph can differ by this much."
        return note

    @cached_property
    def _change(self) -> Change:
        earlier, later = self.pair
        assessments = [*earlier.assessments, *later.assessments]
        return Change(earlier.visit, later.visit, assessments, self.grader)

    @property
    def _course(self) -> Course | None:
        return self._change.course

    @cached_property
    def _rows(self) -> list[Row]:
        before, after = map(_values, self.pair, self.readings)
        names = [name for name in MEASURES if name in before or name in after]
        return [Row(MEASURES[name], before.get(name), after.get(name)) for name in names]

    def _is_main(self, row: Row) -> bool:
        """A ratio stands in for its length where that was not measured both times."""
        if not row.is_complete:
            return False
        if row.measure.family is Family.RATIO:
            lengths = [each.measure.name for each in self._rows if each.is_complete]
            return row.measure.name not in map(RATIOS.get, lengths)
        return row.measure.family in (Family.ASYMMETRY, Family.SCORE)

    def _between(self) -> Iterator[str]:
        earlier, later = (each.visit for each in self.pair)
        her = later.patient
        if earlier.standing in BEFORE_SURGERY and later.standing not in BEFORE_SURGERY:
            yield "Her first operation came between these visits."
        elif not (earlier.date and later.date):
            yield "A visit has no date, so their order is unknown, and so is what came between."
        elif earlier.date == later.date:
            yield "These visits were on the same day."
        is_undated = not (earlier.date and later.date)
        if is_undated and any(self.readings) and not her.standing_on(date.max).is_graded:
            yield "A grade holds only if its visit came before her later surgery: add its date."
        for operation in self._change.operations:
            day = formats.date_format(operation.date)
            yield f"Between these visits: {str(operation).lower()}, {day}."


def _values(candidate: Candidate, reading: Reading | None) -> dict[str, Value]:
    """What its grade rests on is averaged and rounded as on the result."""
    exact = candidate.means
    shown = {name: MEASURES[name].rounded(value) for name, value in exact.items()}
    if reading and reading.scoring:
        exact |= reading.scoring.inputs
        shown |= Explanation.of_visit(reading.model, reading.scoring).rounded
    return {name: Value(exact[name], shown[name]) for name in exact}
