"""The skin of one breast against the other's."""

import numpy as np

from bcct_app.clinical.landmarks import SIDES, Marking
from bcct_app.imaging.colour.lighting import Difference, Light, estimate_light
from bcct_app.imaging.colour.patches import Array, Comparison, Mask, Withheld, delta_e
from bcct_app.imaging.colour.regions import GRID, TOO_LITTLE_SKIN, Body, Breast
from bcct_app.imaging.pixels import Pixels

# The columns that a breast has once its margin is off.
COLUMNS = np.arange(GRID // 10, GRID - GRID // 10)
LEAST_AREA_CM2 = 8
LEAST_IN_A_COLUMN = 3
LEAST_COLUMNS = GRID // 6
DRAWN_TO_CM = 0.2

# In ΔE. A smaller difference can hardly be seen, so it misleads nobody even if it is the light's.
JUST_VISIBLE = 1.9
LARGEST_ERROR = 2.0
LARGEST_RELATIVE_ERROR = 0.15
# The light could explain a difference that is within this many errors of a negligible one.
ERRORS_ALLOWED = 4
NEGLIGIBLE = 1.0

NEEDS_OUTLINES = "Skin colour was not measured, because it needs both outlines. Trace both breasts."
UNEVEN_LIGHT = (
    "Skin colour was not measured, because the light is uneven and could pass for a difference "
    "in the skin. Take the photograph again with the same light on both sides, away from windows."
)


def compare_breasts(pixels: Pixels, marking: Marking, per_cm: float) -> Comparison:
    if any(f"{side}_contour" not in marking for side in SIDES):
        raise Withheld(NEEDS_OUTLINES)
    body = Body.marked(marking, per_cm)
    left, right = (Breast.sample(pixels, marking, body, side) for side in SIDES)
    # What is left out of one breast is left out of the other, or their shading would differ.
    used = left.plain & right.plain
    seen = _compare_columns(left, right, used)
    light = estimate_light(pixels, body, seen)
    difference = seen.mean - light.difference
    if _is_in_doubt(difference, light):
        raise Withheld(UNEVEN_LIGHT)

    measures = dict(zip(("skin_l", "skin_a", "skin_b"), np.abs(difference), strict=True))
    measures["skin_de"] = delta_e(difference)
    rings = [
        ring for each in (left, right) for ring in each.patch.rings(used, DRAWN_TO_CM * per_cm)
    ]
    return measures, {"skin": rings}


def _compare_columns(left: Breast, right: Breast, used: Mask) -> Difference:
    """Columns count alike, so that what side light adds to one flank it takes from the other."""
    counts = used.sum(axis=0)
    columns = np.flatnonzero(counts >= LEAST_IN_A_COLUMN)
    area = min(left.area(used), right.area(used))
    if area < LEAST_AREA_CM2 or len(columns) < LEAST_COLUMNS:
        raise Withheld(TOO_LITTLE_SKIN)
    differences = np.where(used[..., None], right.patch.lab - left.patch.lab, np.nan)
    medians = np.nanmedian(differences[:, columns], axis=0)
    filled_in = [np.interp(COLUMNS, columns, channel) for channel in medians.T]

    aside = (right.cells - left.cells)[used.any(axis=1), :, 0].mean(axis=0) / 2
    trend, _ = np.polyfit(aside[columns], medians, 1, w=np.sqrt(counts[columns]))
    return Difference(
        mean=np.mean(filled_in, axis=1),
        trend=trend,
        aside=aside[COLUMNS].mean(),
        coverage=min(1, len(columns) / len(COLUMNS)),
        skins=np.median([left.patch.lab[used], right.patch.lab[used]], axis=1),
    )


def _is_in_doubt(difference: Array, light: Light) -> bool:
    size = float(delta_e(difference))
    if delta_e(light.error) > max(LARGEST_ERROR, LARGEST_RELATIVE_ERROR * size):
        return True
    unexplained = (np.abs(difference) - ERRORS_ALLOWED * light.error).clip(0)
    return bool(size > JUST_VISIBLE and delta_e(unexplained) < NEGLIGIBLE)
