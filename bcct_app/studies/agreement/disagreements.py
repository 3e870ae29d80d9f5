"""The cases whose first readings differ, the worst first."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from uuid import UUID

import numpy as np

from bcct_app.clinical.landmarks import DERIVED
from bcct_app.clinical.measures import MEASURES, Measure
from bcct_app.studies.agreement.readings import QueueCase, QueueReadings, Result


@dataclass(frozen=True)
class Disagreement:
    case: QueueCase
    results: Sequence[Result]
    # The measure that differs most against its spread over the queue, and by how much.
    measure: Measure | None
    difference: float
    in_deviations: float

    @property
    def grades_apart(self) -> int:
        ranks = [each.grade.rank for each in self.results if each.grade]
        return max(ranks) - min(ranks) if ranks else 0

    @property
    def is_split(self) -> bool:
        """Whether one observer measured what another could not."""
        return len({each.is_measured for each in self.results}) > 1

    @property
    def severity(self) -> tuple[int, bool, float]:
        return self.grades_apart, self.is_split, self.in_deviations

    @property
    def is_adjudicated(self) -> bool:
        """A reading that came later opens it again."""
        when = self.case.adjudicated_at
        return when is not None and all(each.read_at <= when for each in self.results)

    @property
    def summary(self) -> str:
        if self.measure:
            size = f"{self.difference:.{decimals(self.measure)}f} {self.measure.unit}".strip()
            return f"{self.measure.label} differs by {size}."
        return "Not every observer could measure it." if self.is_split else ""


def decimals(measure: Measure) -> int:
    return {"cm": 2, "cm²": 1}.get(measure.unit, 3 if measure.name in DERIVED else 2)


def worst_first(readings: QueueReadings) -> list[Disagreement]:
    by_case = readings.first_by_case
    spreads = _spreads([result for results in by_case.values() for result in results])
    compared = [_compare(case, results, spreads) for case, results in by_case.items()]
    differing = [each for each in compared if any(each.severity)]
    return sorted(differing, key=lambda each: each.severity, reverse=True)


def next_open(ranked: Sequence[Disagreement], after: UUID | None = None) -> Disagreement | None:
    """The next one down that is not adjudicated, and then any that was skipped."""
    cases = [each.case.public_id for each in ranked]
    if after in cases:
        place = cases.index(after)
        ranked = [*ranked[place + 1 :], *ranked[:place]]
    return next((each for each in ranked if not each.is_adjudicated), None)


def unmeasured(readings: QueueReadings) -> tuple[list[list[Result]], list[list[Result]]]:
    """Each case's first readings: where only some could measure it, and where none has."""
    by_some, by_none = [], []
    for results in readings.first_by_case.values():
        measured = [each.is_measured for each in results]
        if not any(measured):
            by_none.append(results)
        elif not all(measured):
            by_some.append(results)
    return by_some, by_none


def _spreads(results: Sequence[Result]) -> dict[str, float]:
    spreads = {}
    for name in DERIVED:
        values = [each.measures[name] for each in results if name in each.measures]
        if len(set(values)) > 1:
            spreads[name] = float(np.std(values))
    return spreads


def _compare(
    case: QueueCase, results: Sequence[Result], spreads: Mapping[str, float]
) -> Disagreement:
    measure, difference, in_deviations = None, 0.0, 0.0
    for name, spread in spreads.items():
        values = [each.measures[name] for each in results if name in each.measures]
        gap = max(values) - min(values) if values else 0
        if gap / spread > in_deviations:
            measure, difference, in_deviations = MEASURES[name], gap, gap / spread
    return Disagreement(case, results, measure, difference, in_deviations)
