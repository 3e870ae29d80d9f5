"""Laying markings from different photographs in one frame: level, with the notch at the origin.

The frame's unit is a millimetre where any of the markings has a scale, and roughly that otherwise.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, Self

from bcct_app.clinical import asymmetry, landmarks
from bcct_app.clinical.asymmetry import Point
from bcct_app.clinical.landmarks import Marking

UNITS_PER_CM = 10
USUAL_REACH = 230  # From the notch to a nipple. It only sets a size to draw at.
ASPECT = 5 / 4  # A window's width over its height, as the stylesheet has it.
MARGIN = 0.09  # Around what a window holds, as a share of its longer side.


@dataclass(frozen=True)
class Placement:
    """From a photograph's own pixels, in which a marking's points are, to the frame."""

    notch: Point
    tilt_degrees: float
    scale: float  # Units to a pixel.

    def of(self, points: Any) -> Any:
        """A point, or a line of points."""
        if not isinstance(points[0], int | float):
            return [self.of(point) for point in points]
        offset = [self.scale * (points[axis] - self.notch[axis]) for axis in (0, 1)]
        return asymmetry.turned(offset, self.tilt_degrees)

    def moved(self, marking: Marking) -> Marking:
        return {name: self.of(marking[name]) for name in landmarks.POINTS if name in marking}

    @property
    def matrix(self) -> tuple[float, ...]:
        """As SVG orders it: x becomes ax + cy + e, and y becomes bx + dy + f."""
        a, b = asymmetry.turned([self.scale, 0], self.tilt_degrees)
        return (a, b, -b, a, *self.of([0, 0]))


@dataclass(frozen=True)
class Window:
    """The part of the frame that is shown. It ends just above the notch, and so below her face."""

    left: float
    top: float
    width: float

    @classmethod
    def around(cls, markings: Iterable[Marking]) -> Self:
        """The markings are in the frame already."""
        xs, ys = zip(*(point for each in markings for point in _points(each)), strict=True)
        across, down = max(xs) - min(xs), max(ys) - min(ys)
        margin = MARGIN * max(across, down)
        width = max(across + 2 * margin, ASPECT * (down + 2 * margin))
        return cls((min(xs) + max(xs) - width) / 2, min(ys) - margin, width)

    @property
    def height(self) -> float:
        return self.width / ASPECT


def placements(
    markings: Sequence[Marking], steady_sides: Iterable[str] = tuple(landmarks.SIDES)
) -> list[Placement]:
    """One for each marking, all at one scale.

    A marking with no scale of its own is sized so that its nipples on `steady_sides` are as far
    from the notch as they are in the first marking that has one.
    """
    sides = list(steady_sides)
    scales = [landmarks.cm_per_pixel(each) for each in markings]
    reaches = [_reach(each, sides) for each in markings]
    known = [UNITS_PER_CM * cm * reach for cm, reach in zip(scales, reaches, strict=True) if cm]
    common_reach = known[0] if known else USUAL_REACH
    found = []
    for marking, cm, reach in zip(markings, scales, reaches, strict=True):
        scale = UNITS_PER_CM * cm if cm else common_reach / reach
        found.append(Placement(marking["notch"], marking.get("tilt_degrees", 0), scale))
    return found


def _reach(marking: Marking, sides: Iterable[str]) -> float:
    return fmean(math.dist(marking["notch"], marking[f"{side}_nipple"]) for side in sides)


def _points(marking: Marking) -> Iterator[Point]:
    for name in marking.keys() & landmarks.POINTS:
        if name in landmarks.CONTOURS:
            yield from asymmetry.curve(marking[name]).tolist()
        elif name in ("ruler", "scar_line"):
            yield from marking[name]
        else:
            yield marking[name]
