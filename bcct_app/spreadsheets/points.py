"""A marking as columns of numbers, such as `notch_x` and `image_left_contour_3_y`."""

from collections.abc import Iterator, Mapping
from typing import Any

from bcct_app.clinical import landmarks
from bcct_app.clinical.landmarks import Marking
from bcct_app.tables.cells import BadCell

_NUMBERS = ("scale_cm", "tilt_degrees")
_MOST_POINTS = {
    "ruler": 2,
    **dict.fromkeys((*landmarks.CONTOURS, "scar_line"), landmarks.CONTOUR_POINTS[-1]),
}


def _stems(name: str) -> list[str]:
    """A line's points are numbered from 1."""
    if name in _MOST_POINTS:
        return [f"{name}_{number}" for number in range(1, _MOST_POINTS[name] + 1)]
    return [name]


def _columns() -> Iterator[str]:
    yield from _NUMBERS
    for name in landmarks.POINTS:
        for stem in _stems(name):
            yield from (f"{stem}_x", f"{stem}_y")


COLUMNS = tuple(_columns())


def as_columns(marking: Marking) -> dict[str, float]:
    """Its geometry, without which photograph it was made on, or how."""
    values = {name: marking[name] for name in _NUMBERS if name in marking}
    for name in landmarks.POINTS:
        if name not in marking:
            continue
        line = marking[name] if name in _MOST_POINTS else [marking[name]]
        for stem, (x, y) in zip(_stems(name), line, strict=False):
            values[f"{stem}_x"], values[f"{stem}_y"] = x, y
    return values


def as_marking(values: Mapping[str, float]) -> dict[str, Any]:
    """Whether the points could be of a woman is `landmarks`' rule."""
    marking: dict[str, Any] = {name: values[name] for name in _NUMBERS if name in values}
    for name in landmarks.POINTS:
        line = []
        for stem in _stems(name):
            x, y = values.get(f"{stem}_x"), values.get(f"{stem}_y")
            if x is None or y is None:
                break
            line.append([x, y])
        if line:
            marking[name] = line if name in _MOST_POINTS else line[0]
    left_over = values.keys() - as_columns(marking).keys()
    if left_over:
        raise BadCell(f"{min(left_over)} lacks its other half, or follows an empty point.")
    return marking
