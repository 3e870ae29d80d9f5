"""A marking: the JSON object of named points that is stored, and that the API takes.

Its keys are the arguments of `asymmetry.measure`, the scar, and what was marked and how.
Unknown keys are refused, so that a later release can add one without changing what is stored.
"""

import math
from collections.abc import Callable, Mapping
from enum import StrEnum
from functools import partial
from typing import Any
from uuid import UUID

from bcct_app.clinical import asymmetry
from bcct_app.clinical.measures import MEASURES, Family

Marking = Mapping[str, Any]

SIDES = {
    "image_left": "her right breast (on the left of the picture)",
    "image_right": "her left breast (on the right of the picture)",
}
DERIVED = tuple(n for n, m in MEASURES.items() if m.family in (Family.ASYMMETRY, Family.RATIO))
# Far finer than a pixel, and coarse enough that every computer stores the same numbers.
DECIMALS = 4
CONTOUR_POINTS = range(5, 66)
LARGEST_COORDINATE = 1_000_000
LONGEST_SCALE_CM = 100
KNOTS = 17  # The points of a proposed outline.
MOST_TILT_DEGREES = 20

ANCHORS = ("notch", "image_left_nipple", "image_right_nipple")  # Every marking has these.
CONTOURS = tuple(f"{side}_contour" for side in SIDES)
LOWEST_POINTS = tuple(f"{side}_lowest" for side in SIDES)
POINTS = (*ANCHORS, *CONTOURS, *LOWEST_POINTS, "scale_mark", "ruler", "scar_line")
_NOT_ASYMMETRY = ("scar_line", "image_size", "photograph", "origin")


class Origin(StrEnum):
    """How a marking was made. One that does not say is from before there were proposals, or
    from another system."""

    HAND = "hand"
    PROPOSAL = "proposal"  # In whole or in part, and confirmed by a person.


class BadMarking(ValueError):
    """Its message names the fault and is fit to show."""


def clean_part(value: object) -> dict[str, Any]:
    """Any of a marking's keys, each sound in itself."""
    if not isinstance(value, dict):
        raise BadMarking("Landmarks must be an object that names each point.")
    if value.keys() - _READERS.keys():
        raise BadMarking(f"Landmarks may hold only: {', '.join(_READERS)}.")
    return {n: read(n, value[n]) for n, read in _READERS.items() if value.get(n) is not None}


def clean_dragged(value: object) -> dict[str, list[list[float]]]:
    """By contour, the points that a person has put on it, which a new tracing has to keep."""
    if not isinstance(value, dict) or value.keys() - CONTOURS:
        raise BadMarking(f"Points to trace through are listed under {' or '.join(CONTOURS)}.")
    return {name: _points(range(KNOTS + 1), name, each) for name, each in value.items()}


def clean_marking(value: object) -> dict[str, Any]:
    """The marking in its stored form, provided that it could be of a woman standing upright."""
    marking = clean_part(value)
    if missing := [name for name in ANCHORS if name not in marking]:
        raise BadMarking(f"The landmarks lack {' and '.join(missing)}.")
    for side in SIDES:
        if (f"{side}_contour" in marking) == (f"{side}_lowest" in marking):
            raise BadMarking(f"The landmarks need {side}_contour or {side}_lowest, but not both.")
    if "scale_mark" in marking:
        marking.setdefault("scale_cm", float(asymmetry.USUAL_SCALE_CM))
    elif "ruler" not in marking:
        marking.pop("scale_cm", None)
    elif "scale_cm" not in marking:
        raise BadMarking("A ruler needs scale_cm, the length between its two points.")
    _check_anatomy(levelled(marking))
    return marking


def measures(marking: Marking) -> dict[str, float]:
    """What a marking from `clean_marking` gives, as it is stored."""
    points = {name: value for name, value in marking.items() if name not in _NOT_ASYMMETRY}
    try:
        found = asymmetry.measure(**points)
    except ValueError as fault:
        raise BadMarking(str(fault)) from fault
    for name, value in found.items():
        if (measure := MEASURES[name]).fault(value):
            raise BadMarking(
                f"These points give {measure.label} as {measure.unrounded(value)}, which is not "
                "possible. Check the points and the scale."
            )
    return {name: round(value, DECIMALS) for name, value in found.items()}


def levelled(marking: Marking) -> Marking:
    """With its points where the marker saw them, having turned the picture."""
    degrees = marking.get("tilt_degrees", 0)
    points = {name: asymmetry.turned(marking[name], degrees) for name in POINTS if name in marking}
    return {**marking, **points, "tilt_degrees": 0}


def lean_degrees(marking: Marking) -> float:
    """The further turn that would put the scale mark straight below the notch.

    Without that mark there is no midline: the nipples cannot stand in, as surgery moves them.
    """
    if "scale_mark" not in marking:
        return 0
    level = levelled(marking)
    (notch_x, notch_y), (mark_x, mark_y) = level["notch"], level["scale_mark"]
    return math.degrees(math.atan2(mark_x - notch_x, mark_y - notch_y))


def is_of_size(marking: Marking, size: tuple[int, int]) -> bool:
    """False if it says that it was made on a picture of another size."""
    return tuple(marking.get("image_size", size)) == size


def lies_within(marking: Marking, size: tuple[int, int]) -> bool:
    """But for its outlines, which may be traced on past the edge of a picture cropped too close."""
    points: list[asymmetry.Point] = []
    for name in (marking.keys() & POINTS) - set(CONTOURS):
        points += marking[name] if name in ("ruler", "scar_line") else [marking[name]]
    width, height = size
    return all(0 <= x <= width and 0 <= y <= height for x, y in points)


def cm_per_pixel(marking: Marking) -> float | None:
    level = levelled(marking)
    return asymmetry.cm_per_unit(
        notch=level["notch"],
        scale_mark=level.get("scale_mark"),
        ruler=level.get("ruler"),
        scale_cm=level.get("scale_cm", 0),
    )


def lowest_point(marking: Marking, side: str) -> asymmetry.Point:
    """The point marked as lowest, or the lowest of those marked on the contour."""
    return marking.get(f"{side}_lowest") or max(marking[f"{side}_contour"], key=lambda p: p[1])


def _check_anatomy(marking: Marking) -> None:
    nipples = [marking[f"{side}_nipple"] for side in SIDES]
    lowest = [lowest_point(marking, side) for side in SIDES]
    if any(y <= marking["notch"][1] for _, y in (*nipples, *lowest)):
        raise BadMarking(
            "The nipples and the breasts' lowest points must be below the sternal notch. "
            "Check the points, and that the picture is upright."
        )
    if any(left[0] >= right[0] for left, right in (nipples, lowest)):
        raise BadMarking(
            "Left and right are crossed. The left of the picture shows her right breast."
        )


def _is_number(value: object, low: float, high: float) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and low <= value <= high


def _pair(low: float, shape: str, name: str, value: Any) -> list[float]:
    is_pair = isinstance(value, list | tuple) and len(value) == 2
    if not is_pair or not all(_is_number(each, low, LARGEST_COORDINATE) for each in value):
        raise BadMarking(f"{name} must be {shape}: two numbers of pixels, at most a million.")
    return [float(each) for each in value]


_point = partial(_pair, -LARGEST_COORDINATE, "[x, y]")


def _points(counts: range, name: str, value: Any) -> list[list[float]]:
    if not isinstance(value, list | tuple) or len(value) not in counts:
        wanted = f"{counts[0]} to {counts[-1]}" if len(counts) > 1 else counts[0]
        raise BadMarking(f"{name} must be a list of {wanted} points.")
    return [_point(f"Each point of {name}", each) for each in value]


def _scale(name: str, value: Any) -> float:
    if not _is_number(value, 1, LONGEST_SCALE_CM):
        raise BadMarking(f"The scale's length ({name}) must be 1 to {LONGEST_SCALE_CM} cm.")
    return float(value)


def _tilt(name: str, value: Any) -> float:
    most = MOST_TILT_DEGREES
    if not _is_number(value, -most, most):
        raise BadMarking(f"The turn that levels the picture ({name}) must be −{most} to {most}°.")
    return float(value)


def _origin(name: str, value: Any) -> str:
    if value not in list(Origin):
        raise BadMarking(f"{name} must be one of: {', '.join(Origin)}.")
    return str(value)


def _photograph(name: str, value: Any) -> str:
    try:
        return str(UUID(str(value)))
    except ValueError:
        raise BadMarking(f"{name} must be the id of a stored photograph.") from None


_READERS: dict[str, Callable[[str, Any], Any]] = {
    **dict.fromkeys((*ANCHORS, *LOWEST_POINTS), _point),
    **dict.fromkeys(CONTOURS, partial(_points, CONTOUR_POINTS)),
    "scale_mark": _point,
    "ruler": partial(_points, range(2, 3)),
    "scale_cm": _scale,
    "tilt_degrees": _tilt,
    "scar_line": partial(_points, range(2, CONTOUR_POINTS.stop)),
    "image_size": partial(_pair, 1, "[width, height]"),
    "photograph": _photograph,
    "origin": _origin,
}
