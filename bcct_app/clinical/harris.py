"""The four-grade scale of Harris, Levene, Svensson and Hellman (1979)."""

from enum import StrEnum
from functools import cached_property


class Grade(StrEnum):
    """Best first. Compare grades by `rank`: as text they sort by the alphabet."""

    EXCELLENT = "excellent"
    GOOD = "good"
    FAIR = "fair"
    POOR = "poor"

    @cached_property
    def rank(self) -> int:
        """0 (excellent) to 3 (poor), which is also how scar and colour are scored."""
        return GRADES.index(self)

    @property
    def label(self) -> str:
        return self.value.capitalize()

    @property
    def definition(self) -> str:
        return _DEFINITIONS[self]

    @cached_property
    def is_acceptable(self) -> bool:
        """The usual two-way split: excellent or good, against fair or poor."""
        return self.rank <= Grade.GOOD.rank


GRADES = tuple(Grade)
GRADE_CHOICES = [(grade.value, grade.label) for grade in GRADES]

_DEFINITIONS = {
    Grade.EXCELLENT: "The treated breast is nearly identical to the untreated one.",
    Grade.GOOD: "The treated breast differs slightly from the untreated one.",
    Grade.FAIR: "The treated breast differs clearly from the untreated one, "
    "without serious distortion.",
    Grade.POOR: "The treated breast is seriously distorted.",
}
