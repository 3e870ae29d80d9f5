"""Where the grade depends on which of the active models happened to come first."""

from collections import defaultdict
from collections.abc import Iterable

from bcct_app.clinical.cautions import Caution, Doubt
from bcct_app.clinical.harris import GRADES, Grade
from bcct_app.clinical.measures import listed
from bcct_app.grading.evidence import either
from bcct_app.grading.grader import Result


def dissenters(given: Result, others: Iterable[Result]) -> list[Result]:
    return [other for other in others if _differ_much(given.grade, other.grade)]


def caution(given: Result, others: Iterable[Result]) -> Caution | None:
    names = defaultdict(list)
    for other in dissenters(given, others):
        names[other.grade].append(other.model.name)
    if not names:
        return None
    grades = [grade for grade in GRADES if grade in names]
    views = "; ".join(f"{grade.label} by {listed(names[grade])}" for grade in grades)
    return Caution(
        Doubt.DISAGREEMENT,
        f"The active models disagree. This case would be {views}.",
        f"Another model would grade this {either(grades)}.",
    )


def _differ_much(one: Grade, other: Grade) -> bool:
    """Grades that are two apart always lie across this line too."""
    return one.is_acceptable != other.is_acceptable
