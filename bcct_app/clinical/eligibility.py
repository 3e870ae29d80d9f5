"""Who is graded.

The Harris scale compares a treated breast with an untreated one, a year or more after treatment.
"""

import re
from collections.abc import Iterable
from datetime import date
from enum import StrEnum
from functools import cached_property

# Only a whole label that can mean nothing else. "Pre-op revision" comes after treatment, and in a
# trial of radiotherapy so does "baseline".
_SAYS_BEFORE_SURGERY = re.compile(
    r"(pre[\W_]*(op|operative|surgery)|before[\W_]*surgery)\.?", re.IGNORECASE
)


class Side(StrEnum):
    LEFT = "left"
    RIGHT = "right"
    BOTH = "both"


class Procedure(StrEnum):
    """An operation after the first."""

    REVISION = "revision"
    OTHER_BREAST = "other_breast"
    MASTECTOMY = "mastectomy"


class Standing(StrEnum):
    """What the record says about grading one visit."""

    STANDARD = "standard"
    EARLY = "early"
    BEFORE_SURGERY = "before_surgery"
    LABELLED_BEFORE_SURGERY = "labelled_before_surgery"
    BOTH_BREASTS = "both_breasts"
    MASTECTOMY = "mastectomy"

    @cached_property
    def is_graded(self) -> bool:
        return self in (Standing.STANDARD, Standing.EARLY)

    @property
    def explanation(self) -> str:
        return _EXPLANATIONS[self]


_EXPLANATIONS = {
    Standing.STANDARD: "",
    Standing.EARLY: "This visit was under 12 months after treatment, and the result may change.",
    Standing.BEFORE_SURGERY: "This visit was on or before the day of surgery, "
    "so there is no result of treatment to grade.",
    Standing.LABELLED_BEFORE_SURGERY: "This visit's label says that it was before surgery, so "
    "there is no result of treatment to grade. If it was later, correct the label, or give the "
    "dates of the visit and of her first operation.",
    Standing.BOTH_BREASTS: "Both breasts had been operated on, "
    "and the Harris scale needs an untreated breast to compare with.",
    Standing.MASTECTOMY: "This visit was after a mastectomy, "
    "and the Harris scale grades a conserved breast.",
}

MAY_BE_TOO_LATE = (
    "This visit has no date, and she has had a mastectomy or surgery to the other breast. "
    "The grade holds only if the visit came first: add its date."
)


def standing(
    *,
    visited_on: date | None,
    label: str,
    treated_side: str = "",
    surgery_date: date | None = None,
    radiotherapy_end: date | None = None,
    operations: Iterable[tuple[str, date]] = (),
) -> Standing:
    """Only what the record shows counts against a visit: a missing date never does.

    A visit on the day of an operation is taken to come before it. Dates outrank a label.
    """
    if visited_on and surgery_date and visited_on <= surgery_date:
        return Standing.BEFORE_SURGERY
    began, ended = surgery_date or radiotherapy_end, radiotherapy_end or surgery_date
    if began and ended and began > ended:  # Radiotherapy came first.
        began, ended = ended, began
    is_dated_later = visited_on and began and visited_on > began
    if not is_dated_later and says_before_surgery(label):
        return Standing.LABELLED_BEFORE_SURGERY
    if visited_on and operations:
        earlier = {procedure for procedure, day in operations if day < visited_on}
        if Procedure.MASTECTOMY in earlier:
            return Standing.MASTECTOMY
        if Procedure.OTHER_BREAST in earlier:
            return Standing.BOTH_BREASTS
    if treated_side == Side.BOTH:
        return Standing.BOTH_BREASTS
    if visited_on and ended and whole_months(ended, visited_on) < 12:
        return Standing.EARLY
    return Standing.STANDARD


def says_before_surgery(label: str) -> bool:
    return bool(_SAYS_BEFORE_SURGERY.fullmatch(label))


def whole_months(start: date, end: date) -> int:
    return 12 * (end.year - start.year) + end.month - start.month - (end.day < start.day)
