"""A marking: the JSON object of named points that is stored, and that the API takes.

Its keys are the arguments of `asymmetry.measure`, and two that say which picture was marked.
Unknown keys are refused, so that a later release can add one without changing what is stored.
"""

from collections.abc import Callable, Mapping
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

_REQUIRED = ("notch", "image_left_nipple", "image_right_nipple")
_ABOUT_THE_PICTURE = ("image_size", "photograph")


class BadMarking(ValueError):
    """Its message names the fault and is fit to show."""


def clean_marking(value: object) -> dict[str, Any]:
    """The marking in its stored form, provided that it could be of a woman standing upright."""
    if not isinstance(value, dict):
        raise BadMarking("Landmarks must be an object that names each point.")
    if value.keys() - _READERS.keys():
        raise BadMarking(f"Landmarks may hold only: {', '.join(_READERS)}.")
    marking = {n: read(n, value[n]) for n, read in _READERS.items() if value.get(n) is not None}

    if missing := [name for name in _REQUIRED if name not in marking]:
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
    _check_anatomy(marking)
    return marking


def measures(marking: Marking) -> dict[str, float]:
    """What a marking from `clean_marking` gives, as it is stored."""
    points = {name: value for name, value in marking.items() if name not in _ABOUT_THE_PICTURE}
    try:
        found = asymmetry.measure(**points)
    except ValueError as fault:
        raise BadMarking(str(fault)) from fault
    for name, value in found.items():
        if (measure := MEASURES[name]).fault(value):
            raise BadMarking(
                f"These points give {measure.label} as {measure.format(value)}, which is not "
                "possible. Check the points and the scale."
            )
    return {name: round(value, DECIMALS) for name, value in found.items()}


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


def _photograph(name: str, value: Any) -> str:
    try:
        return str(UUID(str(value)))
    except ValueError:
        raise BadMarking(f"{name} must be the id of a stored photograph.") from None


_READERS: dict[str, Callable[[str, Any], Any]] = {
    **dict.fromkeys((*_REQUIRED, *(f"{side}_lowest" for side in SIDES)), _point),
    **{f"{side}_contour": partial(_points, CONTOUR_POINTS) for side in SIDES},
    "scale_mark": _point,
    "ruler": partial(_points, range(2, 3)),
    "scale_cm": _scale,
    "image_size": partial(_pair, 1, "[width, height]"),
    "photograph": _photograph,
}
