"""The seven asymmetry measures and their ratios, from points on a photograph taken from the front.

The definitions are BCCT.core's (Cardoso and Cardoso, 2007). Points are (x, y) in any one unit,
with y downwards. Left and right are the image's: its left shows the patient's right breast.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

Point = Sequence[float]

USUAL_SCALE_CM = 25
SAMPLES_PER_SPAN = 8
_AREAS = ("bad", "bod")


@dataclass(frozen=True)
class _Breast:
    """One side, measured outwards and downwards from the notch, so that the two sides overlie."""

    nipple: tuple[float, float]
    depth: float
    outline: Any = None  # (n, 2), ending at the medial end.


def measure(
    *,
    notch: Point,
    image_left_nipple: Point,
    image_right_nipple: Point,
    image_left_contour: Sequence[Point] | None = None,
    image_right_contour: Sequence[Point] | None = None,
    image_left_lowest: Point | None = None,
    image_right_lowest: Point | None = None,
    scale_mark: Point | None = None,
    ruler: Sequence[Point] | None = None,
    scale_cm: float = USUAL_SCALE_CM,
    tilt_degrees: float = 0,
) -> dict[str, float]:
    """Every measure that these points give, by name: "lbc" in cm, its ratio "plbc", and so on.

    Each breast needs its contour or its lowest point; BCD, BAD and BOD need both contours.
    `scale_cm` is the height from the notch down to `scale_mark`, or the length between the two
    points of `ruler`. With neither, there are only ratios. A ratio whose mean size is not
    positive is left out. The points are first turned clockwise by `tilt_degrees`.
    """
    level = partial(turned, degrees=tilt_degrees)
    notch, scale_mark = level(notch), level(scale_mark)
    left = map(level, (image_left_nipple, image_left_contour, image_left_lowest))
    right = map(level, (image_right_nipple, image_right_contour, image_right_lowest))
    outwards = 1 if image_right_nipple[0] >= image_left_nipple[0] else -1
    a, b = _breast(notch, -outwards, *left), _breast(notch, outwards, *right)

    # Each measure is a difference, beside the mean size that its ratio divides by.
    compared = {
        "lbc": _compare(a.depth, b.depth),
        "bra": (math.dist(a.nipple, b.nipple), (math.hypot(*a.nipple) + math.hypot(*b.nipple)) / 2),
        "unr": _compare(a.nipple[1], b.nipple[1]),
        "bce": _compare(a.depth - a.nipple[1], b.depth - b.nipple[1]),
    }
    if a.outline is not None and b.outline is not None:
        compared |= _compare_outlines(a.outline, b.outline)

    measures = {}
    if cm := cm_per_unit(notch=notch, scale_mark=scale_mark, ruler=ruler, scale_cm=scale_cm):
        for name, (difference, _) in compared.items():
            measures[name] = float(difference * (cm**2 if name in _AREAS else cm))
    return measures | {
        f"p{n}": float(gap / size) for n, (gap, size) in compared.items() if size > 0
    }


def turned(points: Any, degrees: float) -> Any:
    """A point, a line of points or None, turned clockwise about the origin."""
    if points is None or not degrees:
        return points
    import numpy as np

    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return (np.asarray(points, float) @ [[cos, sin], [-sin, cos]]).tolist()


def cm_per_unit(
    *, notch: Point, scale_mark: Point | None, ruler: Sequence[Point] | None, scale_cm: float
) -> float | None:
    if scale_mark is not None and ruler is not None:
        raise ValueError("Give a scale mark or a ruler, not both.")
    if scale_mark is not None:
        length, fault = scale_mark[1] - notch[1], "The scale mark must be below the sternal notch."
    elif ruler is not None:
        length, fault = math.dist(*ruler), "The ruler's two points must be apart."
    else:
        return None
    if not length > 0:
        raise ValueError(fault)
    if not scale_cm > 0:
        raise ValueError("The scale's length must be more than 0 cm.")
    return scale_cm / length


def curve(contour: Sequence[Point]) -> Any:
    """Points along a contour, (n, 2): the natural cubic spline with a uniform parameter.

    SciPy has this, but takes seconds to load, and the marking page would wait for it.
    """
    import numpy as np

    knots = np.asarray(contour, float)
    inner = len(knots) - 2
    bends = np.zeros_like(knots)  # A sixth of the second derivatives, which are 0 at the ends.
    system = 4 * np.eye(inner) + np.eye(inner, k=1) + np.eye(inner, k=-1)
    bends[1:-1] = np.linalg.solve(system, np.diff(knots, 2, axis=0))
    t = np.linspace(0, 1, SAMPLES_PER_SPAN, endpoint=False)[:, None, None]
    s = 1 - t
    spans = s * knots[:-1] + t * knots[1:] + (s**3 - s) * bends[:-1] + (t**3 - t) * bends[1:]
    return np.vstack([*spans.swapaxes(0, 1), knots[-1]])


def _breast(
    notch: Point,
    outwards: int,
    nipple: Point,
    contour: Sequence[Point] | None,
    lowest: Point | None,
) -> _Breast:
    position = (outwards * (nipple[0] - notch[0]), nipple[1] - notch[1])
    if contour is None and lowest is not None:
        return _Breast(position, lowest[1] - notch[1])
    if contour is None or lowest is not None:
        raise ValueError("Give each breast's contour or its lowest point, but not both.")
    outline = (curve(contour) - notch) * (outwards, 1)
    if outline[0, 0] < outline[-1, 0]:
        outline = outline[::-1]
    return _Breast(position, outline[:, 1].max(), outline)


def _compare(a: float, b: float) -> tuple[float, float]:
    return abs(a - b), (a + b) / 2


def _compare_outlines(a: Any, b: Any) -> dict[str, tuple[float, float]]:
    from shapely import LineString

    first, second = _region(a - a[-1]), _region(b - b[-1])  # Joined at their medial ends.
    difference, mean_area = _compare(first.area, second.area)
    return {
        "bcd": _compare(LineString(a).length, LineString(b).length),
        "bad": (difference, mean_area),
        "bod": (first.symmetric_difference(second).area, mean_area),
    }


def _region(outline: Any) -> Any:
    """What an outline and its chord enclose. A sliver beyond the chord is not breast."""
    import shapely

    pieces = shapely.get_parts(shapely.get_parts(shapely.make_valid(shapely.Polygon(outline))))
    return max(pieces, key=lambda piece: piece.area)
