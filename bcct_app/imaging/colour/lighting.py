"""How much of the difference between the breasts is the light's, and how well that is known.

The body is nearly symmetrical, so under even light its two sides look alike. Untreated skin above
and below the breasts shows by how much they do not. Across its width a breast faces on average the
same way as the chest that it lies on, so the chest's difference serves for the breast's, whether
the light falls off with distance or comes from one side, and whatever its colour.
"""

from typing import NamedTuple

import numpy as np

from bcct_app.imaging.colour.patches import Array, Mask, Patch, delta_e, tint
from bcct_app.imaging.colour.regions import Body
from bcct_app.imaging.pixels import Pixels

CELL_CM = 0.5
# Radiotherapy tints the chest around a breast, and the breast casts a shadow below itself.
CLEAR_OF_BREASTS_CM = 4.0
COLLARBONES_CM = (2.0, 4.0)  # The least and the most that the upper band reaches below the notch.
LOWER_BAND_CM = 5.0
# As shares of the half-width at the breasts. Further out are the arms and the backdrop.
BAND_SPAN = (0.15, 0.75)
# Cloth, hair and backdrop differ from the breasts by more than these, in tint or in L*.
OTHER_TINT = 0.17
OTHER_LIGHTNESS = 30

# Skin is blotchy, so in even light the bands differ by up to about the first of these, in ΔE.
# Correcting for that would only add noise. The correction is whole from the second.
EVEN_LIGHT = (1.0, 3.0)
# The error of the correction, as shares of three signs of trouble, found on synthetic torsos.
SHARE_OF_CORRECTION = 0.15
SHARE_OF_MODELLING = 0.15
SHARE_OF_DISAGREEMENT = 0.25


class Difference(NamedTuple):
    """The right of the picture less the left, in L*, a* and b*, before allowing for the light."""

    mean: Array
    trend: Array  # Its change with each cm outwards.
    aside: float  # How far the middle of a breast is from the midline, in cm.
    coverage: float  # The share of a breast's width that was compared.
    skins: Array  # Each breast's own colour, (2, 3).


class Light(NamedTuple):
    """Each is in L*, a* and b*, for the right of the picture less the left."""

    difference: Array
    error: Array


def estimate_light(pixels: Pixels, body: Body, seen: Difference) -> Light:
    # A change in the whole of one breast's skin has no trend, so this too shows the light.
    across_breasts = seen.trend * seen.aside
    witnesses = [each * seen.aside for each in _chest_gradients(pixels, body, seen.skins)]
    if not witnesses:
        return Light(np.zeros(3), np.abs(across_breasts))
    first, second, *_ = [*witnesses, across_breasts]

    # Only what both show is the light's: one alone may be tanned, treated or in a shadow.
    agreed = np.median([first, second, np.zeros(3)], axis=0)
    # Light from one side models each breast, which a mere falloff does not.
    modelling = across_breasts - agreed
    disagreement = (np.abs(first - second) - EVEN_LIGHT[0]).clip(0)
    errors = [
        SHARE_OF_CORRECTION * agreed,
        SHARE_OF_MODELLING * modelling,
        SHARE_OF_DISAGREEMENT * disagreement,
    ]
    share = np.interp(delta_e(agreed), EVEN_LIGHT, (0, 1))
    return Light(share * agreed, np.linalg.norm(errors, axis=0) / seen.coverage)


def _chest_gradients(pixels: Pixels, body: Body, skins: Array) -> list[Array]:
    """For each band that shows enough skin, its sides' difference for each cm from the midline."""
    outlines = np.vstack(list(body.contours.values()))
    half_width = np.ptp(outlines[:, 0]) / 2
    x = half_width * np.linspace(*BAND_SPAN, 20)
    above = np.clip(outlines[:, 1].min() - CLEAR_OF_BREASTS_CM, *COLLARBONES_CM)
    below = outlines[:, 1].max() + CLEAR_OF_BREASTS_CM

    gradients: list[Array] = []
    for top, bottom in ((0, above), (below, below + LOWER_BAND_CM)):
        cells = np.stack(np.meshgrid(x, np.linspace(top, bottom, 8)), axis=-1)
        left = Patch.sample(pixels, body.pixels(cells * (-1, 1)), CELL_CM * body.per_cm)
        right = Patch.sample(pixels, body.pixels(cells), CELL_CM * body.per_cm)
        usable = _is_skin(left, skins) & _is_skin(right, skins)
        if usable.mean() >= 1 / 4:
            per_cm = (right.lab - left.lab) / cells[..., :1]
            gradients.append(np.median(per_cm[usable], axis=0))
    return gradients


def _is_skin(patch: Patch, skins: Array) -> Mask:
    """Like either breast, since we do not know which is the treated one."""
    lab = patch.lab[..., None, :]
    same_tint = np.linalg.norm(tint(lab) - tint(skins), axis=-1) < OTHER_TINT
    same_lightness = np.abs(lab - skins)[..., 0] < OTHER_LIGHTNESS
    return patch.seen & ~patch.clipped & (same_tint & same_lightness).any(axis=-1)
