"""The frame of reference that the notch and nipples give."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from bcct_app.imaging import prior

LEFT, RIGHT = "image_left_nipple", "image_right_nipple"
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

    @classmethod
    def completing(cls, points: Mapping[str, np.ndarray]) -> "Chest":
        """From at least two of the three, with a guess at the other."""
        if "notch" not in points:
            return cls(prior.usual_notch(points[LEFT], points[RIGHT]), points[LEFT], points[RIGHT])
        notch = points["notch"]
        x, y = points[LEFT] if LEFT in points else points[RIGHT]
        mirrored = np.array([2 * notch[0] - x, y])
        return cls(notch, points.get(LEFT, mirrored), points.get(RIGHT, mirrored))

    @property
    def pixels_per_cm(self) -> float:
        across = math.dist(self.left, self.right)
        down = (math.dist(self.notch, self.left) + math.dist(self.notch, self.right)) / 2
        return max((across + down) / 2 / USUAL_SPAN_CM, 1)  # Even if the points coincide.

    def oddness(self, scale_mark: np.ndarray | None = None) -> float:
        """By the prior. It is infinite if the nipples are crossed or the notch is not on top."""
        notch, left, right = self
        below = [left, right] if scale_mark is None else [left, right, scale_mark]
        if right[0] - left[0] < 1 or any(y - notch[1] < 1 for _, y in below):
            return math.inf
        return prior.oddness(prior.proportions(left, right, notch, scale_mark))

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
