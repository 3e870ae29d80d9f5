"""Part of a picture, in colours that shading leaves alone."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from PIL import Image
from scipy import ndimage

from bcct_app.imaging.pixels import Pixels

# Light multiplies red, green and blue alike, so in logarithms it moves only the first channel, and
# an edge has the same height on dark skin as on light.
SHADE, RED, YELLOW = range(3)
_FROM_LOG_RGB = np.array([[0.3, 0.59, 0.11], [1, -1, 0], [0.5, 0.5, -1]], np.float32)
_NOISE_LEVELS = 12  # Added before the logarithm, which would blow up the noise in the blacks.
_LOG = np.log((np.arange(256, dtype=np.float32) + _NOISE_LEVELS) / (255 + _NOISE_LEVELS))


@dataclass(frozen=True)
class Patch:
    colours: np.ndarray  # (3, rows, columns): shade, red and yellow.
    origin: np.ndarray  # These two are in the whole picture's pixels, as all points are.
    step: float

    @classmethod
    def whole(cls, pixels: Pixels, longest_side: int) -> Self:
        return cls.around(pixels, np.array([(0, 0), pixels.size]), max(pixels.size) / longest_side)

    @classmethod
    def around(cls, pixels: Pixels, points: np.ndarray, step: float) -> Self:
        """The box that holds these points, as far as it is in the picture."""
        size = np.array(pixels.size)
        step = min(step, size.min())
        start = np.clip(points.min(axis=0), 0, size - step)
        counts = np.maximum((np.minimum(points.max(axis=0), size) - start) // step, 1)
        corners = np.array([start, start + counts * step]) * pixels.image.size / size
        left, top, right, bottom = np.minimum(corners, pixels.image.size).ravel()
        image = pixels.image.resize(
            (int(counts[0]), int(counts[1])), Image.Resampling.HAMMING, (left, top, right, bottom)
        )
        colours = np.tensordot(_FROM_LOG_RGB, _LOG[np.asarray(image)], axes=(1, 2))
        return cls(colours, start, step)

    def at(self, points: np.ndarray) -> np.ndarray:
        """The colours (3, ...) at points (..., 2). Beyond the patch, its border goes on."""
        x, y = np.moveaxis((points - self.origin) / self.step - 0.5, -1, 0)
        return np.array(
            [ndimage.map_coordinates(c, [y, x], order=1, mode="nearest") for c in self.colours]
        )

    def holds(self, points: np.ndarray) -> np.ndarray:
        end = self.origin + self.step * np.array(self.colours.shape[:0:-1])
        return ((points >= self.origin) & (points <= end)).all(axis=-1)


def is_in_picture(pixels: Pixels, points: np.ndarray) -> bool:
    return bool(((points >= 0) & (points <= pixels.size)).all())


def could_be_skin(colours: np.ndarray) -> np.ndarray:
    """Warm, as all skin is. The limits are wide, to allow for a poor white balance."""
    red, yellow = colours[RED], colours[YELLOW]
    return (red > 0.01) & (red < 1.3) & (yellow > -0.08) & (yellow < 0.25 + 3 * red)
