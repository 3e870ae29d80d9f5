"""The chance of each grade, stated no more finely than the training patients allow."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from bcct_app.clinical.harris import GRADES, Grade
from bcct_app.grading.rule import Rule

FEWEST_PATIENTS = 25
FEWEST_IN_A_GRADE = 10


@dataclass(frozen=True)
class Chance:
    grade: Grade
    percent: int | None  # A multiple of `step`, or None if it is withheld.
    step: int
    patients: int  # Of this grade, in training.

    def __str__(self) -> str:
        if self.percent is None:
            return f"Too few patients to say ({self.patients})"
        if self.percent == 0:
            return f"Under {self.step}%"
        return f"Over {100 - self.step}%" if self.percent == 100 else f"About {self.percent}%"


def rounding_step(patients: int) -> int:
    """In percent: no less than two standard errors of a share of this many patients."""
    return next((step for step in (5, 10) if step >= 100 / math.sqrt(patients)), 20)


def chances(rule: Rule, summary: Mapping[str, Any], score: float) -> list[Chance]:
    """Empty for a model that has no calibration."""
    if "calibration" not in summary:
        return []
    slope, cutpoints = summary["calibration"]["slope"], summary["calibration"]["cutpoints"]
    # The logistic function, in a form that cannot overflow.
    at_most = [0, *((1 + math.tanh((cut - slope * score) / 2)) / 2 for cut in cutpoints), 1]
    shares = dict(zip(rule.grades, (high - low for low, high in pairwise(at_most)), strict=True))
    step = rounding_step(summary["patients"])

    def chance(grade: Grade) -> Chance:
        patients = summary["patients_by_grade"][grade]
        is_known = grade in shares and patients >= FEWEST_IN_A_GRADE
        percent = step * round(100 * shares[grade] / step) if is_known else None
        return Chance(grade, percent, step, patients)

    return list(map(chance, GRADES))
