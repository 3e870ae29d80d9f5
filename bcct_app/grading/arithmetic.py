"""A score's sum, printed so that it can be checked by hand."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import product

from bcct_app.clinical.measures import MEASURES, Measure
from bcct_app.clinical.rounding import round_half_up
from bcct_app.grading.rule import Rule, format_weight, rounded_score

# Further decimals of a value and of its weight, fewest first.
_FINER = sorted(product(range(8), repeat=2), key=sum)


@dataclass(frozen=True)
class Term:
    measure: Measure
    value: Decimal
    weight: Decimal
    points: Decimal


@dataclass(frozen=True)
class Line:
    measure: Measure
    value: str
    weight: str
    points: str
    share: float  # Of the largest line's points, as a percentage.


@dataclass(frozen=True)
class Arithmetic:
    rule: Rule
    inputs: Mapping[str, float]
    score: Decimal  # As it is printed. Each line's points get as many decimals.

    @property
    def lines(self) -> list[Line]:
        largest = max(abs(term.points) for term in self._terms) or 1
        return [
            Line(
                measure=term.measure,
                value=term.measure.with_unit(term.value),
                weight=_signed(term.weight),
                points=_signed(term.points),
                share=float(100 * abs(term.points) / largest),
            )
            for term in self._terms
        ]

    @property
    def rounding(self) -> str:
        """What the rounded lines lack of the rounded score. Empty if they add up to it."""
        rest = self.score - sum(term.points for term in self._terms)
        return _signed(rest) if rest else ""

    @cached_property
    def _terms(self) -> list[Term]:
        return [self._term(MEASURES[name]) for name in self.rule.weights]

    def _term(self, measure: Measure) -> Term:
        """With the fewest digits that still multiply out to its points."""
        value, weight = self.inputs[measure.name], self.rule.weights[measure.name]
        decimals = _decimals(f"{self.score:f}")
        points = round_half_up(rounded_score(value * weight), decimals)
        weight_decimals = _decimals(format_weight(weight))
        for of_value, of_weight in _FINER:
            shown_value = measure.rounded(value, finer=of_value)
            shown_weight = round_half_up(weight, weight_decimals + of_weight)
            if round_half_up(float(shown_value * shown_weight), decimals) == points:
                break
        return Term(measure, shown_value, shown_weight, points)


def _decimals(number: str) -> int:
    return len(number.partition(".")[2])


def _signed(number: Decimal) -> str:
    return f"{number:f}".replace("-", "−")
