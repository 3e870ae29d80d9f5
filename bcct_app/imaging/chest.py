"""The frame of reference that the notch and nipples give."""

from typing import NamedTuple

import numpy as np

# A woman's nipples are about this far from each other, and from the notch.
USUAL_SPAN_CM = 24
OUTWARDS = {"image_left": -1, "image_right": 1}


class Chest(NamedTuple):
    """Three points, in pixels.

    The proposer's "cm" are those of a woman of the usual size, so that it needs no scale mark.
    """

    notch: np.ndarray
    left: np.ndarray
    right: np.ndarray

    @property
    def pixels_per_cm(self) -> float:
        across = np.linalg.norm(self.right - self.left)
        down = np.linalg.norm([self.left - self.notch, self.right - self.notch], axis=1).mean()
        return float(across + down) / 2 / USUAL_SPAN_CM

    def to_cm(self, points: np.ndarray, side: str) -> np.ndarray:
        """Outwards and downwards from the notch, so that one prior serves both sides."""
        return (points - self.notch) * (OUTWARDS[side], 1) / self.pixels_per_cm

    def to_pixels(self, points: np.ndarray, side: str) -> np.ndarray:
        return points * (OUTWARDS[side], 1) * self.pixels_per_cm + self.notch

    def nipples_from(self, side: str) -> np.ndarray:
        """This side's nipple and then the other, in cm: (2, 2)."""
        nipples = np.array([self.left, self.right])
        if side == "image_right":
            nipples = nipples[::-1]
        return self.to_cm(nipples, side)

    def upside_down(self) -> "Chest":
        """With the notch as far below the nipples as it is above them."""
        return Chest(self.left + self.right - self.notch, self.left, self.right)
