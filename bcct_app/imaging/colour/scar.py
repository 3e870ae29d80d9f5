"""A traced scar against the skin beside it.

The strip along the line is straightened, the scar is followed down it, and the strip is then taken
again about that course. Its median cross-section gives the scar's colour and the skin's.
"""

import itertools

import numpy as np
import shapely
from scipy import ndimage, stats

from bcct_app.clinical.landmarks import Marking
from bcct_app.imaging.colour.patches import Array, Comparison, Patch, Withheld, delta_e
from bcct_app.imaging.pixels import Pixels

# Lengths are in mm. A strip has a row for each step along the line, and a column for each offset.
STEP = 1.0
MOST_STEPS = 400
SPACING = 0.4
OFFSETS = SPACING * np.arange(-32, 33)
SHORTEST_LINE = 5
CLICK_ERROR = 4.5
BESIDE = (5.5, 9.5)  # Clear of a scar 6 mm wide and of its blur.
# A pixel wider than this would hide a fine scar altogether.
WIDEST_PIXEL = 2.0

# What it costs, in ΔE, to move one column sideways. Without it the course would chase noise.
SWERVE_COST = 0.6
# Shading can make the two sides differ by this ΔE. More is an edge, such as the areola's.
SHADING_ACROSS = 5.0
# The ways in which a scar may differ: darker or paler, redder or less red, and so on.
_CORNERS = np.array([way for way in itertools.product((-1, 0, 1), repeat=3) if any(way)])
DIRECTIONS = _CORNERS / delta_e(_CORNERS)[:, None]

TOO_SHORT = (
    "The scar was not measured, because too little of its line is in the photograph. "
    "Trace it again from end to end."
)
TOO_COARSE = (
    "The scar was not measured, because the photograph has too little detail. "
    "Use a larger or closer one."
)


def compare_scar(pixels: Pixels, marking: Marking, per_cm: float) -> Comparison:
    per_mm = per_cm / 10
    if per_mm * WIDEST_PIXEL < 1:
        raise Withheld(TOO_COARSE)
    line, normals = _steps_along(marking["scar_line"], per_mm)

    def strip_about(centres: Array) -> Patch:
        points = centres[:, None] + per_mm * OFFSETS[:, None] * normals[:, None]
        return Patch.sample(pixels, points, SPACING * per_mm)

    course = _follow_scar(strip_about(line).lab)
    strip = strip_about(line + per_mm * course[:, None] * normals)

    beside = (np.abs(OFFSETS) >= BESIDE[0]) & (np.abs(OFFSETS) <= BESIDE[1])
    whole = strip.seen[:, beside].all(axis=1)
    if whole.sum() * STEP < SHORTEST_LINE:
        raise Withheld(TOO_SHORT)
    strip.check_exposure(np.outer(whole, beside))

    section = _cross_section(strip.lab[whole], beside)
    core = _core(section, beside)
    left, right = (section[beside & side].mean(axis=0) for side in (OFFSETS < 0, OFFSETS > 0))
    difference = _beyond_both(section[core].mean(axis=0), left, right)
    regions = {
        "scar": strip.rings(np.outer(whole, core), SPACING * per_mm / 2),
        "beside_scar": strip.rings(np.outer(whole, beside), SPACING * per_mm * 2),
    }
    return {"scar_de": float(delta_e(difference))}, regions


def _steps_along(clicks: list[list[float]], per_mm: float) -> tuple[Array, Array]:
    """Evenly spaced points along the clicks, without the hand's jitter, and their unit normals."""
    line = shapely.LineString(clicks)
    if line.length < SHORTEST_LINE * per_mm:
        raise Withheld(TOO_SHORT)
    count = min(round(line.length / per_mm / STEP) + 1, MOST_STEPS)
    points = shapely.get_coordinates(line.interpolate(np.linspace(0, line.length, count)))
    points = ndimage.gaussian_filter1d(points, CLICK_ERROR / STEP / 2, axis=0, mode="nearest")
    along = ndimage.gaussian_filter1d(np.gradient(points, axis=0), CLICK_ERROR / STEP, axis=0)
    heading = np.arctan2(along[:, 1], along[:, 0])
    return points, np.column_stack([-np.sin(heading), np.cos(heading)])


def _follow_scar(lab: Array) -> Array:
    """The scar's offset in each row: the best ridge of any one colour near the line."""
    lab = ndimage.gaussian_filter1d(lab, 1, axis=0)
    fine, broad = (ndimage.gaussian_filter1d(lab, mm / SPACING, axis=1) for mm in (0.5, 1.5))
    near = np.flatnonzero(np.abs(OFFSETS) <= CLICK_ERROR)
    aside = round(BESIDE[0] / SPACING)
    middle = (fine + broad)[:, near] / 2
    # A ridge stands out from both its sides, where an edge stands out from only one.
    above_left = (middle - broad[:, near - aside]) @ DIRECTIONS.T
    above_right = (middle - broad[:, near + aside]) @ DIRECTIONS.T
    ridges = np.minimum(above_left, above_right)

    paths = _best_paths(ridges)
    heights = np.take_along_axis(ridges, paths[:, None], axis=1)[:, 0]
    # Trimmed, so that a mole beside the line does not outweigh a faint scar.
    best = stats.trim_mean(heights, 0.2).argmax()
    return ndimage.gaussian_filter1d(OFFSETS[near][paths[:, best]], 2, mode="nearest")


def _best_paths(gains: Array) -> np.ndarray:
    """Viterbi's algorithm down (rows, columns, problems). Gives a column by row and problem."""
    columns = np.arange(gains.shape[1])
    cost = SWERVE_COST * np.subtract.outer(columns, columns)[..., None] ** 2
    total = gains[0]
    came_from = []
    for row in gains[1:]:
        arrivals = total[:, None] - cost
        came_from.append(arrivals.argmax(axis=0))
        total = arrivals.max(axis=0) + row
    path = [total.argmax(axis=0)]
    for previous in reversed(came_from):
        path.append(previous[path[-1], np.arange(gains.shape[2])])
    return np.array(path[::-1])


def _cross_section(lab: Array, beside: np.ndarray) -> Array:
    """The typical row, (columns, 3), once the shading along the line is taken out."""
    skin = np.median(lab[:, beside], axis=1, keepdims=True)
    return stats.trim_mean(lab - skin, 0.25)


def _core(section: Array, beside: np.ndarray) -> np.ndarray:
    """The columns in the middle of the scar, where blur has not mixed it with the skin."""
    centre = len(OFFSETS) // 2
    contrast = delta_e(section - section[beside].mean(axis=0))
    runs, _ = ndimage.label((contrast >= 0.9 * contrast[centre]) & (np.abs(OFFSETS) < 2.5))
    return runs == runs[centre]


def _beyond_both(scar: Array, left: Array, right: Array) -> Array:
    """The scar less the skin. Along an edge, any blend of the two sides counts as skin."""
    difference = scar - (left + right) / 2
    across = float(delta_e(right - left))
    if across <= SHADING_ACROSS:
        return difference
    direction = (right - left) / across
    slack = min(across - SHADING_ACROSS, across / 2)
    return difference - direction * np.clip(difference @ direction, -slack, slack)
