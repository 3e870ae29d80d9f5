"""Where the grade depends on which of the active models happened to come first."""

from collections import defaultdict
from collections.abc import Iterable

from bcct_app.clinical.harris import GRADES, Grade
from bcct_app.clinical.measures import listed
from bcct_app.grading.grader import Result


def dissenters(given: Result, others: Iterable[Result]) -> list[Result]:
    return [other for other in others if _differ_much(given.grade, other.grade)]


def warning(given: Result, others: Iterable[Result]) -> str:
    names = defaultdict(list)
    for other in dissenters(given, others):
        names[other.grade].append(other.model.name)
    if not names:
        return ""
    views = "; ".join(f"{each.label} by {listed(names[each])}" for each in GRADES if each in names)
    return f"The active models disagree. This case would be {views}."


def _differ_much(one: Grade, other: Grade) -> bool:
    """Grades that are two apart always lie across this line too."""
    return one.is_acceptable != other.is_acceptable
