"""The mannequin's shape, as a height field. Lengths are in cm from the sternal notch."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bcct_app.clinical.asymmetry import curve
from bcct_app.clinical.landmarks import SIDES
from benchmarks._torsos.canvas import Canvas, Field, Window, ramp
from benchmarks._torsos.conditions import Conditions

Line = NDArray[np.float64]

ARM_RADIUS = 4.2
# The breast rises out of the chest from this far above its outline's ends.
UPPER_POLE = 3
_OUT_OF_FRAME = 150


class Breast(NamedTuple):
    contour: Line  # From its outer end.
    nipple: Line

    @property
    def top(self) -> float:
        return float(self.contour[[0, -1], 1].mean())

    @property
    def bottom(self) -> float:
        return float(self.contour[:, 1].max())

    @property
    def outline(self) -> Line:
        """The contour, with both ends carried upwards so that it has no upper edge in sight."""
        return np.vstack([self.contour[0] - (0, 20), self.contour, self.contour[-1] - (0, 20)])


class Figure(NamedTuple):
    trunk: Line
    arms: list[Line]
    breasts: dict[str, Breast]
    navel: Line


@dataclass
class Relief:
    """Layers are shaded apart and then overlaid, so that no edge comes out as a line."""

    height: Field
    slope: Field  # (2, rows, columns): down, then across.
    body: Field  # The share of each pixel that is not backdrop.
    breasts: Field


def from_the_front(points: dict[str, Any], conditions: Conditions) -> Figure:
    breasts, flanks, arms = {}, [], []
    for side, outwards in zip(SIDES, (-1, 1), strict=True):
        breast = Breast(curve(points[f"{side}_contour"]), points[f"{side}_nipple"])
        breasts[side] = breast
        flanks.append(_flank(breast, outwards))
        arms.append(_arm(breast, outwards, conditions.arm_gap_cm))
    lowest = max(breast.bottom for breast in breasts.values())
    navel = np.array([points["scale_mark"][0], max(37, lowest + 8)])
    return Figure(np.vstack([flanks[0], flanks[1][::-1]]), arms, breasts, navel)


def from_the_side(points: dict[str, Any], forwards: int) -> Figure:
    front = curve([(2, -14), (2.5, -3), (6, 7), (8, 20), (8, 32), (9, 44), (8, 60)])
    back = curve([(-14, 60), (-11, 40), (-13, 24), (-14.5, 10), (-11, -1), (-9, -7), (-9, -14)])
    ends = [(8, _OUT_OF_FRAME), (-14, _OUT_OF_FRAME)], [(-9, -_OUT_OF_FRAME), (2, -_OUT_OF_FRAME)]
    trunk = np.vstack([front, ends[0], back, ends[1]])
    level = points["image_left_nipple"][1]
    profile = [(5.5, 6), (10, level * 0.65), (15, level), (11, level + 4), (3, level + 2), (-1, 9)]
    facing = np.array([forwards, 1])
    breast = Breast(curve(profile) * facing, facing * (13.8, level))
    arm = np.array([(-6, 4), (-9, 30), (-7, 60)]) * facing
    return Figure(trunk * facing, [arm], {"image_left": breast}, facing * (8, 37))


def sculpt(canvas: Canvas, figure: Figure, conditions: Conditions) -> Relief:
    depth = canvas.depth_in(figure.trunk)
    height = _dome(canvas, depth, radius=13, rise=7) + canvas.stretch(_collarbones(canvas.coarse))
    body = canvas.cover(depth)
    relief = Relief(height, _slope(canvas, height), body, np.zeros_like(body))
    for arm in figure.arms:
        _add_arm(canvas, relief, arm)
    chest = canvas.blur(relief.height, 2.5)
    for breast in figure.breasts.values():
        _add_breast(canvas, relief, breast, chest, conditions)
    return relief


def _flank(breast: Breast, outwards: int) -> Line:
    """One side of the trunk, from the neck down. It meets the breast's outline at the armpit."""
    width, armpit = outwards * breast.contour[0, 0], max(breast.contour[0, 1], 7)
    neck = [(5.6, -14), (5.4, -8), (6.4, -4.2), (0.5 * width + 3.5, -1.8), (width + 0.8, 1)]
    side = [(width + 1, 0.6 * armpit), (width, armpit), (width - 0.9, armpit + 7)]
    waist = [(0.87 * width, breast.bottom + 3), (0.87 * width, breast.bottom + 13), (width, 60)]
    line = [(5.6, -_OUT_OF_FRAME), *curve(neck + side + waist), (width, _OUT_OF_FRAME)]
    return np.array(line) * (outwards, 1)


def _arm(breast: Breast, outwards: int, gap: float) -> Line:
    reach = outwards * breast.contour[:, 0]
    shoulder = np.array([reach[0] + 0.4, 4.4])
    beside_breast = np.array([reach.max() + gap + ARM_RADIUS, 22])
    elbow = shoulder + 1.5 * (beside_breast - shoulder)
    return np.array([shoulder, elbow, (elbow[0] + 1, _OUT_OF_FRAME)]) * (outwards, 1)


def _collarbones(canvas: Canvas) -> Field:
    """Two low ridges, and the hollow of the notch between them."""
    aside = np.abs(canvas.x)
    ridges = np.exp(-np.minimum((canvas.y + 0.1 * aside - 0.2) ** 2 / 1.6, 30))
    hollow = np.exp(-np.minimum((aside**2 + (canvas.y + 0.6) ** 2) / 2.2, 30))
    return 0.25 * ridges * ramp(aside, 0.5, 2.5) * ramp(aside, 14, 8) - 0.45 * hollow


def _add_arm(canvas: Canvas, relief: Relief, arm: Line) -> None:
    part, window = canvas.around(arm, ARM_RADIUS)
    depth = ARM_RADIUS - part.distance_to(arm)
    height = _round_off(depth / ARM_RADIUS) * ARM_RADIUS * 0.9
    in_front = ramp(height - relief.height[window], -0.5, 0.5)
    cover = part.cover(depth) * np.maximum(in_front, 1 - relief.body[window])
    _overlay(part, relief, window, height, cover)


def _add_breast(
    canvas: Canvas, relief: Relief, breast: Breast, chest: Field, conditions: Conditions
) -> None:
    part, window = canvas.around(breast.contour, UPPER_POLE + 1)
    depth = part.depth_in(breast.outline)
    radius = np.ptp(breast.contour[:, 0]) / 2
    drop = breast.bottom - breast.top
    # The breast is flush with the chest above and over the sternum, and stands clear of it below.
    below_top = ramp(part.y, breast.top - UPPER_POLE, breast.top + 0.75 * drop)
    off_sternum = ramp(np.abs(part.x - float(breast.contour[-1, 0])), -1.5, 6)
    hanging = ramp(part.y, breast.top + 0.3 * drop, breast.bottom)
    mound = _dome(part, depth, radius, rise=0.55 * radius * conditions.fullness)
    mound = mound * np.maximum(off_sternum, hanging) + conditions.fold_cm * hanging
    height = chest[window] + mound * below_top
    cover = part.cover(depth) * ramp(part.y, breast.top - UPPER_POLE, breast.top + 1)
    _overlay(part, relief, window, height, cover)
    relief.breasts[window] = np.maximum(relief.breasts[window], cover * (part.y > breast.top))


def _overlay(part: Canvas, relief: Relief, window: Window, height: Field, cover: Field) -> None:
    slope = relief.slope[:, window[0], window[1]]
    slope += cover * (_slope(part, height) - slope)
    relief.height[window] += cover * (height - relief.height[window])
    relief.body[window] = np.maximum(relief.body[window], cover)


def _dome(canvas: Canvas, depth: Field, radius: float, rise: float) -> Field:
    # The depth has a ridge down the middle of the shape, which would show as a crease.
    rounded = canvas.blur(depth, radius / 4)
    depth = depth + ramp(depth, 0, radius / 2) * (rounded - depth)
    return float(rise) * _round_off(depth / float(radius))


def _round_off(share: Field) -> Field:
    """A quarter circle from 0 to 1, less the vertical part at its foot."""
    foot = 0.04
    share = np.clip(share, -foot / 4, 1)
    return (np.sqrt(share * (2 - share) + foot) - foot**0.5) / ((1 + foot) ** 0.5 - foot**0.5)


def _slope(canvas: Canvas, height: Field) -> Field:
    return np.array(np.gradient(height)) * canvas.per_cm
