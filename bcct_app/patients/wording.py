"""A record's stored values in a clinician's words."""

from contextlib import suppress
from datetime import date
from typing import Any

from django.utils import formats

from bcct_app.audit.wording import as_stored
from bcct_app.clinical.harris import GRADE_CHOICES, GRADES
from bcct_app.clinical.landmarks import Marking, Origin
from bcct_app.clinical.measures import MEASURES, SCORES, listed
from bcct_app.clinical.rounding import MOST_DECIMALS
from bcct_app.patients import fields
from bcct_app.patients.models import Operation, Source

# What the audit trail asks for first. It asks for more until a change shows.
_USUAL_DIGITS = 5
LABELS = fields.LABELS | {
    "grade_source": "Source of the reference grade",
    "panel_scar": "Panel's scar score",
    "panel_colour": "Panel's colour score",
    "visit": "Visit",
    "landmarks": "Marking",
    "procedure": "Operation",
}
_DATES = (*fields.DATES, *fields.OPERATIONS, "date")
_CHOICES: dict[str, dict[str, Any]] = {
    **{name: dict(GRADE_CHOICES) for name in fields.GRADED},
    "grade_source": dict(Source.choices),
    "procedure": dict(Operation.PROCEDURES),
}
_ORIGINS = {
    Origin.HAND: "Marked by hand on a photograph.",
    Origin.PROPOSAL: "Proposed on a photograph, and confirmed by a person.",
}
_POINTS = {
    "notch": "the notch",
    "image_left_nipple": "her right nipple",
    "image_right_nipple": "her left nipple",
    **dict.fromkeys(("image_left_lowest", "image_left_contour"), "her right outline"),
    **dict.fromkeys(("image_right_lowest", "image_right_contour"), "her left outline"),
    **dict.fromkeys(("scale_mark", "ruler", "scale_cm"), "the scale"),
    "tilt_degrees": "the levelling",
    "scar_line": "the scar's line",
    "origin": "how it was made",
}


def in_words(name: str, value: Any, digits: int = _USUAL_DIGITS) -> str:
    """A date may be text, as the audit trail keeps it."""
    if fields.is_empty(value):
        return as_stored(name, value, digits)
    if name in _DATES:
        with suppress(ValueError):
            return formats.date_format(date.fromisoformat(str(value)))
    if name in _CHOICES:
        return str(_CHOICES[name].get(value, value))
    measure = MEASURES.get(name.removeprefix("panel_"))
    if measure is None or not isinstance(value, int | float):
        return as_stored(name, value, digits)
    if name in SCORES and float(value).is_integer():
        return GRADES[int(value)].label
    # A record of what was entered, so it is not rounded as a result is.
    number = as_stored(name, value, digits).removesuffix(".0")
    return f"{number} {measure.unit}".strip()


def told_apart(name: str, one: Any, other: Any) -> tuple[str, str]:
    """Two values that differ, with the digits that it takes to see that."""
    for digits in range(_USUAL_DIGITS, MOST_DECIMALS):
        first, second = in_words(name, one, digits), in_words(name, other, digits)
        if first != second:
            break
    return first, second


def how_marked(marking: Marking) -> str:
    how = _ORIGINS.get(marking.get("origin", ""), "Measured on a photograph.")
    if tilt := marking.get("tilt_degrees"):
        return f"{how} The picture was turned {abs(tilt):g}° to level it."
    return how


def change_of_marking(before: Marking, after: Marking) -> str:
    if any(before.get(name) != after.get(name) for name in ("photograph", "image_size")):
        return "made again on another photograph"
    moved = [words for name, words in _POINTS.items() if before.get(name) != after.get(name)]
    return f"changed {listed(dict.fromkeys(moved))}"
