"""A linear rule on the paper's printed scale, where the largest weight is 1."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

from bcct_app.clinical.harris import GRADES, Grade
from bcct_app.clinical.measures import MEASURES

# In units of the SVM's margin, as in `ordinal`: rounding noise must not decide a tie.
TIE_TOLERANCE = 1e-6
# The share of a grade's width within which a score is called borderline.
BORDERLINE_SHARE = 0.1


@dataclass(frozen=True)
class Rule:
    weights: Mapping[str, float]
    thresholds: tuple[float, ...]
    grades: tuple[Grade, ...] = GRADES  # Fewer if the training patients lacked one.
    margin: float = 1.0  # The SVM's unit of score, on this scale.

    @classmethod
    def from_fit(
        cls, weights: Mapping[str, float], thresholds: Iterable[float], grades: Iterable[Grade]
    ) -> Self:
        """Rescale an SVM's own numbers, which must not all be zero, to the printed scale."""
        largest = float(max(map(abs, weights.values())))
        return cls(
            weights={name: float(weight) / largest for name, weight in weights.items()},
            thresholds=tuple(float(threshold) / largest for threshold in thresholds),
            grades=tuple(grades),
            margin=1 / largest,
        )

    @classmethod
    def from_definition(cls, definition: Mapping[str, Any]) -> Self:
        names = [feature["name"] for feature in definition["features"]]
        fitted = definition["rule"]
        return cls(
            weights=dict(zip(names, fitted["weights"], strict=True)),
            thresholds=tuple(fitted["thresholds"]),
            grades=tuple(map(Grade, fitted["grades"])),
            margin=fitted["margin"],
        )

    def as_json(self) -> dict[str, Any]:
        # Weights are a list in the features' order, since PostgreSQL reorders an object's keys.
        return {
            "weights": list(self.weights.values()),
            "thresholds": list(self.thresholds),
            "grades": [grade.value for grade in self.grades],
            "margin": self.margin,
        }

    @property
    def formula(self) -> str:
        """As the paper prints it: "0.33 LBC + 1.00 Scar + 0.31 Colour"."""
        terms = (
            f"{'−' if weight < 0 else '+'} {format_weight(abs(weight))} {MEASURES[name].label}"
            for name, weight in self.weights.items()
        )
        return " ".join(terms).removeprefix("+ ")

    @property
    def is_ordered(self) -> bool:
        """Equal thresholds are not crossed: they only leave a grade no room."""
        return not any(self._exceeds(low, high) for low, high in pairwise(self.thresholds))

    @property
    def grade_width(self) -> float:
        """The typical stretch of score that one grade covers."""
        span = self.thresholds[-1] - self.thresholds[0]
        if self._exceeds(span, 0):
            return span / (len(self.thresholds) - 1)
        return 2 * self.margin

    @property
    def score_range(self) -> tuple[float, float]:
        """The least and the greatest score that valid measures can give."""
        ends = [weight * MEASURES[name].maximum for name, weight in self.weights.items()]
        return sum(min(end, 0) for end in ends), sum(max(end, 0) for end in ends)

    @property
    def possible_grades(self) -> set[Grade]:
        """Without a grade that has no room, or that needs, say, a negative length."""
        low, high = self.score_range
        return {self.grade(end) for end in (*self.thresholds, high) if low <= end <= high}

    def has_weights_of(self, other: "Rule") -> bool:
        return self.weights.keys() == other.weights.keys() and all(
            math.isclose(weight, other.weights[name]) for name, weight in self.weights.items()
        )

    def can_score(self, measures: Mapping[str, float]) -> bool:
        return self.weights.keys() <= measures.keys()

    def missing(self, measures: Mapping[str, float]) -> list[str]:
        return [name for name in self.weights if name not in measures]

    def score(self, measures: Mapping[str, float]) -> float:
        return math.fsum([weight * measures[name] for name, weight in self.weights.items()])

    def grade(self, score: float) -> Grade:
        """A score exactly on a threshold takes the better grade."""
        passed = 0
        for threshold in self.thresholds:
            passed += self._exceeds(score, threshold)
        return self.grades[passed]

    def is_borderline(self, score: float) -> bool:
        nearest = min(abs(score - threshold) for threshold in self.thresholds)
        return nearest <= BORDERLINE_SHARE * self.grade_width

    def _exceeds(self, score: float, threshold: float) -> bool:
        return score - threshold > TIE_TOLERANCE * self.margin


def format_weight(weight: float) -> str:
    """Two decimals, or two significant digits where a weight would otherwise read as zero."""
    decimals = 1 - math.floor(math.log10(abs(weight))) if 1e-6 < abs(weight) < 0.1 else 2
    return f"{weight:.{decimals}f}"


def rounded_score(score: float) -> float:
    """Without the noise of floating point, and still finer than the tolerance for ties."""
    return round(score, 9)
