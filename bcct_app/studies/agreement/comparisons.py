"""Readings set side by side: observer against observer, or first readings against repeats."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from bcct_app.clinical import agreement
from bcct_app.clinical.agreement import Estimate, Limits
from bcct_app.clinical.measures import MEASURES, Measure
from bcct_app.studies.agreement.readings import QueueCase, QueueReadings, Result

BETWEEN = "between"
ENOUGH_CASES = 10  # For figures of their own, among those that shared no proposal.

Row = Sequence[Result | None]  # One case, with a place for each side.


class MeasureFigures(NamedTuple):
    measure: Measure
    cases: int
    icc: Estimate
    limits: Limits | None  # Only two sides have a difference.


class GradeFigures(NamedTuple):
    cases: int
    pairs: int
    same: int
    kappa: Estimate
    weighted_kappa: Estimate


class Pairs(NamedTuple):
    """Counts of two markings of one photograph."""

    total: int
    from_one_proposal: int
    identical: int  # In every measure, among those from one proposal.


@dataclass(frozen=True)
class Comparison:
    name: str  # In addresses.
    title: str
    sides: Sequence[str]
    rows: Sequence[Row]  # Each has two markings or more.
    is_within: bool = False

    @classmethod
    def of(
        cls,
        name: str,
        title: str,
        sides: dict[str, list[Result]],
        *,
        is_within: bool = False,
    ) -> "Comparison":
        by_case: dict[QueueCase, list[Result | None]] = defaultdict(lambda: [None] * len(sides))
        for place, results in enumerate(sides.values()):
            for result in results:
                if result.is_measured:
                    by_case[result.case][place] = result
        rows = [row for row in by_case.values() if len(_present(row)) > 1]
        return cls(name, title, list(sides), rows, is_within)

    @property
    def has_two_sides(self) -> bool:
        return len(self.sides) == 2

    @property
    def cases(self) -> list[QueueCase]:
        return [_present(row)[0].case for row in self.rows]

    @cached_property
    def patients(self) -> list[int]:
        """Whose each row is. Her visits are not independent of each other."""
        return [case.visit.patient_id for case in self.cases]

    def values(self, name: str) -> np.ndarray:
        """Cases by sides, with NaN for a gap."""
        return self._table(lambda result: result.measures.get(name, math.nan))

    @cached_property
    def measures(self) -> list[MeasureFigures]:
        """For each measure that some case has twice."""
        named: set[str] = set()
        for row in self.rows:
            for result in _present(row):
                named.update(result.measures)
        figures = [self._figures(measure) for name, measure in MEASURES.items() if name in named]
        return [each for each in figures if each.cases]

    @cached_property
    def ranks(self) -> np.ndarray:
        """As `values`, for the grade. A grade with no other beside it is left out."""
        ranks = self._table(lambda result: result.grade.rank if result.grade else math.nan)
        ranks[~_is_paired(ranks)] = math.nan
        return ranks

    @cached_property
    def grades(self) -> GradeFigures:
        gaps = np.array([first - second for first, second in combinations(self.ranks.T, 2)])
        return GradeFigures(
            cases=int(_is_paired(self.ranks).sum()),
            pairs=int((~np.isnan(gaps)).sum()),
            same=int((gaps == 0).sum()),
            kappa=self._kappa(None),
            weighted_kappa=self._kappa("linear"),
        )

    @cached_property
    def pairs(self) -> Pairs:
        total = from_one_proposal = identical = 0
        for row in self.rows:
            for first, second in combinations(_present(row), 2):
                total += 1
                if first.is_from_proposal and second.is_from_proposal:
                    from_one_proposal += 1
                    identical += first.measures == second.measures
        return Pairs(total, from_one_proposal, identical)

    @cached_property
    def independent(self) -> "Comparison | None":
        """Without the pairs that share a proposal, if some do and enough do not."""
        rows = [row for row in map(_with_one_proposal, self.rows) if len(_present(row)) > 1]
        if not self.pairs.from_one_proposal or len(rows) < ENOUGH_CASES:
            return None
        return replace(self, rows=rows)

    def _table(self, value_of: Callable[[Result], float]) -> np.ndarray:
        cells = [value_of(result) if result else math.nan for row in self.rows for result in row]
        return np.array(cells, float).reshape(len(self.rows), len(self.sides))

    def _figures(self, measure: Measure) -> MeasureFigures:
        values, limits = self.values(measure.name), None
        if self.has_two_sides:
            limits = agreement.bland_altman(*values.T, groups=self.patients)
        icc = agreement.icc(values, groups=self.patients)
        return MeasureFigures(measure, int(_is_paired(values).sum()), icc, limits)

    def _kappa(self, weights: str | None) -> Estimate:
        if self.has_two_sides:
            return agreement.cohen_kappa(*self.ranks.T, weights=weights, groups=self.patients)
        return agreement.fleiss_kappa(self.ranks, weights=weights, groups=self.patients)


def comparisons(readings: QueueReadings) -> list[Comparison]:
    """Those that have a pair: all the observers, each two of more than two, and each one alone."""
    return [each for each in _every_comparison(readings) if each.rows]


def _every_comparison(readings: QueueReadings) -> Iterator[Comparison]:
    first = {}
    for observer in readings.observers:
        if marked := [each for each in readings.of(observer) if each.is_measured]:
            first[observer] = marked
    yield Comparison.of(BETWEEN, "Between observers", {each.name: first[each] for each in first})
    if len(first) > 2:
        for one, other in combinations(first, 2):
            name = f"{one.public_id.hex[:8]}-{other.public_id.hex[:8]}"
            sides = {one.name: first[one], other.name: first[other]}
            yield Comparison.of(name, f"{one} against {other}", sides)
    for observer, marked in first.items():
        sides = {"First reading": marked, "Repeat": readings.of(observer, repeats=True)}
        title = f"{observer}, first reading against repeat"
        yield Comparison.of(observer.public_id.hex[:8], title, sides, is_within=True)


def _present(row: Row) -> list[Result]:
    return [result for result in row if result]


def _is_paired(table: np.ndarray) -> np.ndarray:
    return (~np.isnan(table)).sum(axis=1) > 1


def _with_one_proposal(row: Row) -> Row:
    """Of the markings that started from the proposal, only the first observer's is kept."""
    proposed = [result for result in _present(row) if result.is_from_proposal]
    return [None if result in proposed[1:] else result for result in row]
