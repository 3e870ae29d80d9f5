"""Numbers in a few bands with round edges."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from typing import Self

MOST_BANDS = 6


def round_step(least: float) -> Decimal:
    """The smallest of 1, 2, 5, 10, 20… or of their tenths that is no less than this."""
    power = math.floor(math.log10(least))
    steps = (Decimal(digit).scaleb(power) for digit in (1, 2, 5, 10))
    return next(step for step in steps if float(step) >= least)


@dataclass(frozen=True)
class Bands:
    edges: Sequence[float]  # A value on an edge is in the band above it.
    names: Sequence[str]

    @classmethod
    def of(cls, values: Sequence[float], unit: str = "") -> Self:
        def with_unit(number: float) -> str:
            return f"{_written(number)} {unit}".strip()

        distinct = sorted(set(values))
        is_a_scale = len(distinct) <= MOST_BANDS and all(each % 1 == 0 for each in distinct)
        if is_a_scale or len(distinct) == 1:
            return cls(distinct[1:], [with_unit(each) for each in distinct])
        edges = _edges(sorted(values))
        names = [f"Under {with_unit(edges[0])}"]
        for low, high in pairwise(edges):
            names.append(f"{_written(low)} to under {with_unit(high)}")
        names.append(f"{with_unit(edges[-1])} or more")
        return cls(edges, names)

    def name_of(self, value: float) -> str:
        return self.names[bisect_right(self.edges, value)]


def _edges(ordered: Sequence[float]) -> list[float]:
    """Across all but the outer twentieths, so that one wild value does not set the scale."""
    outer = len(ordered) // 20
    low, high = ordered[outer], ordered[-1 - outer]
    if low == high:
        low, high = ordered[0], ordered[-1]
    step = round_step(max((high - low) / (MOST_BANDS - 1), 1e-9))
    first, last = (math.floor(Decimal(repr(end)) / step) for end in (low, high))
    return [float(step * multiple) for multiple in range(min(first + 1, last), last + 1)]


def _written(number: float) -> str:
    return f"{number:z.15g}".replace("-", "−")
