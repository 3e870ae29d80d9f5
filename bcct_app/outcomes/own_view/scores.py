"""One score that patients report, by the grade of the visit at which each is counted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bcct_app.clinical import intervals
from bcct_app.clinical.agreement import Estimate
from bcct_app.clinical.harris import GRADES, Grade
from bcct_app.outcomes.counting import Result
from bcct_app.outcomes.report.groups import SMALL_GROUP, Group, with_interval
from bcct_app.patients.models import Variable
from bcct_app.reports.blocks import Block, Cell, Table, Text


def value_of(variable: Variable, result: Result) -> str | float | None:
    holder = result.patient if variable.level == Variable.Level.PATIENT else result.visit
    return holder.variables.get(variable.name) if holder else None


class Box(NamedTuple):
    """The middle half of a grade's scores. Its places are percentages of the scale."""

    grade: Grade
    women: int
    median: str
    start: float
    middle: float
    end: float

    @property
    def length(self) -> float:
        return self.end - self.start


@dataclass(frozen=True)
class Score:
    variable: Variable
    graded: Group  # Its key starts with the variable's name.

    @cached_property
    def given(self) -> Group:
        return self.graded.part("given", "gave it", self._is_given)

    @cached_property
    def silent(self) -> Group:
        return self.graded.part("none", "gave none", lambda each: not self._is_given(each))

    @property
    def summary(self) -> str:
        sentences = [f"{len(self.given):,} gave it, and {len(self.silent):,} did not."]
        if self.variable.better:
            sentences.append(f"{self.variable.get_better_display()}.")
        if self.variable.level == Variable.Level.PATIENT:
            sentences.append("It is recorded once, so it may not be from the graded visit.")
        return " ".join(sentences)

    def blocks(self) -> Iterator[Block]:
        yield Text(self.summary)
        yield self.table
        if any(0 < len(each) < SMALL_GROUP for each in self.given.by_grade):
            yield Text(f"A grade with fewer than {SMALL_GROUP} may differ by chance.", "hint")

    @cached_property
    def table(self) -> Table:
        if self.variable.categories:
            return self._categories()
        header = ["Grade", "Gave none", "Gave it", "Median (quartiles)", "Mean (95% interval)"]
        caption = ", ".join(filter(None, (self.variable.label, self.variable.unit)))
        rows = [self._row(grade) for grade in GRADES]
        return Table(caption, header, rows, widths=(2, 2, 2, 4, 4))

    @cached_property
    def scale(self) -> tuple[float, float]:
        """The variable's range, or where it has none that of the values."""
        numbers = self._numbers(self.given)
        low, high = self.variable.minimum, self.variable.maximum
        return min(numbers) if low is None else low, max(numbers) if high is None else high

    @cached_property
    def boxes(self) -> list[Box]:
        if self.variable.categories:
            return []
        boxes = []
        for grade, group in zip(GRADES, self.given.by_grade, strict=True):
            if group:
                quartiles = _quartiles(self._numbers(group))
                places = map(self._place, quartiles)
                boxes.append(Box(grade, len(group), self._show(quartiles[1]), *places))
        return boxes

    @property
    def ends(self) -> list[str]:
        return [self.variable.in_words(each) for each in self.scale]

    def _is_given(self, result: Result) -> bool:
        return value_of(self.variable, result) is not None

    def _numbers(self, group: Group) -> list[float]:
        values = (value_of(self.variable, each) for each in group.results)
        return [each for each in values if isinstance(each, int | float)]

    def _place(self, value: float) -> float:
        low, high = self.scale
        return 100 * (value - low) / (high - low) if high > low else 50

    def _show(self, value: float) -> str:
        """Fine enough for a scale from 0 to 1, and no finer than one to 100 needs."""
        low, high = self.scale
        decimals = 1 if high - low >= 10 else 2
        return f"{round(value, decimals):z.15g}".replace("-", "−")

    def _row(self, grade: Grade) -> list[Cell]:
        given = self.given.with_grade(grade)
        counts = [grade, self.silent.with_grade(grade).figure, given.figure]
        if not (numbers := self._numbers(given)):
            return [*counts, "–", "–"]
        low, median, high = map(self._show, _quartiles(numbers))
        mean = with_interval(self._mean(numbers), self._show)
        return [*counts, f"{median} ({low} to {high})", mean]

    def _mean(self, numbers: Sequence[float]) -> Estimate:
        """The interval is cut at the variable's range, since the true mean cannot lie beyond it."""
        mean = intervals.mean(numbers)
        if self.variable.minimum is not None and mean.low < self.variable.minimum:
            mean = mean._replace(low=self.variable.minimum)
        if self.variable.maximum is not None and mean.high > self.variable.maximum:
            mean = mean._replace(high=self.variable.maximum)
        return mean

    def _categories(self) -> Table:
        answers = [(each, self._answering(each)) for each in self.variable.categories]
        rows: list[list[Cell]] = [
            [answer, *(each.figure for each in group.by_grade)]
            for answer, group in (*answers, ("(gave none)", self.silent))
        ]
        return Table(self.variable.label, ["Her answer", *GRADES], rows, widths=(3, 1, 1, 1, 1))

    def _answering(self, category: str) -> Group:
        key = str(self.variable.categories.index(category))
        return self.given.part(
            key, category, lambda each: value_of(self.variable, each) == category
        )


def _quartiles(numbers: Sequence[float]) -> list[float]:
    return np.percentile(numbers, [25, 50, 75]).tolist()
