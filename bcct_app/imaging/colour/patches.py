"""Sampling a picture's colours on a grid that follows the body."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy import ndimage
from skimage.color import rgb2lab
from skimage.measure import find_contours

from bcct_app.clinical import landmarks
from bcct_app.clinical.landmarks import SIDES, Marking
from bcct_app.imaging.pixels import Pixels

Array = NDArray[np.floating]
Mask = NDArray[np.bool_]
Ring = list[list[float]]  # A closed line of points.
Comparison = tuple[dict[str, float], dict[str, list[Ring]]]  # Measures, and the regions used.

# The usual side of the triangle between the notch and the nipples.
USUAL_TRIANGLE_CM = 22
# From this level of 255 a channel is taken to be clipped, since JPEG blurs the limit.
CLIPPED = 252
# The darkest skin has an L* of about 25, and the palest a chroma of about 10.
LEAST_LIGHTNESS = 12
LEAST_CHROMA = 2

OVEREXPOSED = (
    "Colour was not measured, because the skin is overexposed. "
    "Take the photograph again with less light or without flash."
)
UNDEREXPOSED = (
    "Colour was not measured, because the photograph is too dark. Take it again with more light."
)
GREYSCALE = (
    "Colour was not measured, because the skin has no colour in this photograph. "
    "Use a colour photograph."
)


class Withheld(Exception):
    """Its message says why there is no measure, and is fit to show."""


@dataclass(frozen=True)
class Patch:
    points: Array  # (rows, columns, 2), in the whole picture's pixels.
    lab: Array  # (rows, columns, 3)
    seen: Mask  # In the picture. Elsewhere the colour means nothing.
    clipped: Mask

    @classmethod
    def sample(cls, pixels: Pixels, points: Array, spacing: float) -> Self:
        """The colours at these points, each a mean over about `spacing` of the picture's pixels."""
        size = np.array(pixels.image.size)
        shrink = size / pixels.size
        at = points * shrink
        seen = ((at >= 0) & (at < size)).all(axis=-1)

        step = int(np.clip(spacing * shrink[0], 1, size.min()))
        low = np.clip(at.min(axis=(0, 1)) - 2 * step, 0, size - 1).astype(int)
        high = np.clip(at.max(axis=(0, 1)) + 2 * step, low + 1, size).astype(int)
        crop = np.asarray(pixels.image.reduce(step, (*low, *high)), np.float32)
        rgb = _interpolate(crop, (at - low)[..., ::-1] / step - 0.5, order=3).clip(0, 255)
        return cls(points, rgb2lab(rgb / 255), seen, rgb.max(axis=-1) >= CLIPPED)

    def check_exposure(self, skin: Mask) -> None:
        lightness, a, b = np.median(self.lab[skin], axis=0)
        if self.clipped[skin].mean() > 0.5:
            raise Withheld(OVEREXPOSED)
        if lightness < LEAST_LIGHTNESS:
            raise Withheld(UNDEREXPOSED)
        if math.hypot(a, b) < LEAST_CHROMA:
            raise Withheld(GREYSCALE)

    def rings(self, used: Mask, tolerance: float) -> list[Ring]:
        """The edges of a part of the patch, in the picture, to within `tolerance` pixels."""
        rings = []
        for edge in find_contours(np.pad(used, 1), 0.5):
            line = shapely.LineString(_interpolate(self.points, edge - 1, order=1))
            corners = shapely.get_coordinates(line.simplify(tolerance))
            rings.append(corners[:-1].round(1).tolist())
        return [ring for ring in rings if len(ring) >= 3]


def pixels_per_cm(marking: Marking) -> float:
    """The marking's own scale, or one guessed from the body if it has none that can be believed."""
    notch = marking["notch"]
    left, right = (marking[f"{side}_nipple"] for side in SIDES)
    perimeter = math.dist(notch, left) + math.dist(left, right) + math.dist(right, notch)
    guess = perimeter / 3 / USUAL_TRIANGLE_CM
    try:
        cm_per_pixel = landmarks.cm_per_pixel(marking)
    except ValueError:
        return guess
    if cm_per_pixel and 0.5 < guess * cm_per_pixel < 2:
        return 1 / cm_per_pixel
    return guess


def delta_e(difference: Array) -> Array:
    return np.linalg.norm(difference, axis=-1)


def tint(lab: Array) -> Array:
    """a* and b* as shares of L* + 16, which more or less light leaves as they are."""
    return lab[..., 1:] / (lab[..., :1] + 16)


def _interpolate(grid: Array, at: Array, order: int) -> Array:
    """A grid of vectors, at fractional (row, column) positions."""
    positions = np.moveaxis(at, -1, 0)
    channels = [
        ndimage.map_coordinates(channel, positions, order=order, mode="nearest")
        for channel in np.moveaxis(grid, -1, 0)
    ]
    return np.stack(channels, axis=-1)
