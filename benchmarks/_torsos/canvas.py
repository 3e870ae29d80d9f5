"""A grid of pixels that is drawn on in centimetres from the sternal notch."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray
from PIL import Image
from scipy import ndimage
from skimage.color import lab2xyz
from skimage.color.colorconv import rgb_from_xyz

Field = NDArray[np.floating]  # A value, or a colour, for each pixel.
Window = tuple[slice, slice]

_COARSE_CM = 0.5


@dataclass(frozen=True)
class Canvas:
    shape: tuple[int, int]  # Rows and columns.
    notch: tuple[float, float]  # In pixels, where the first pixel runs from 0 to 1.
    per_cm: float
    tilt: float  # In radians.

    @cached_property
    def x(self) -> Field:
        return self._along(self._axes[0])

    @cached_property
    def y(self) -> Field:
        return self._along(self._axes[1])

    @cached_property
    def coarse(self) -> Self:
        """The same view in fewer pixels, for what varies slowly. `stretch` brings it back."""
        rows, columns = (max(2, each // 4) for each in self.shape)
        notch = (self.notch[0] / 4, self.notch[1] / 4)
        return replace(self, shape=(rows, columns), notch=notch, per_cm=self.per_cm / 4)

    def pixels(self, points: ArrayLike) -> NDArray[np.float64]:
        return np.asarray(points) @ self._axes * self.per_cm + self.notch

    def around(self, points: ArrayLike, margin_cm: float) -> tuple[Self, Window]:
        """The part of the canvas that holds these points, and where it lies in the whole."""
        corners = np.atleast_2d(self.pixels(points))
        margin = margin_cm * self.per_cm + 2
        size = np.array(self.shape[::-1])
        # Never under two pixels wide, even off the canvas, so that it has a gradient.
        left, top = np.clip(corners.min(axis=0) - margin, 0, size - 2).astype(int)
        right, bottom = np.clip(corners.max(axis=0) + margin, 2, size).astype(int)
        notch = (self.notch[0] - left, self.notch[1] - top)
        part = replace(self, shape=(bottom - top, right - left), notch=notch)
        return part, (slice(top, bottom), slice(left, right))

    def distance_to(self, line: ArrayLike) -> Field:
        """The distance from a point, or from the straight pieces that join several."""
        points = np.atleast_2d(np.asarray(line, np.float32))
        nearest = (self.x - points[0, 0]) ** 2 + (self.y - points[0, 1]) ** 2
        for start, (across, down) in zip(points, np.diff(points, axis=0), strict=False):
            x, y = self.x - start[0], self.y - start[1]
            share = np.clip((x * across + y * down) / (across**2 + down**2), 0, 1)
            nearest = np.minimum(nearest, (x - share * across) ** 2 + (y - share * down) ** 2)
        return np.sqrt(nearest)

    def depth_in(self, outline: ArrayLike) -> Field:
        """How far each pixel is inside an outline, in cm. It is negative outside."""
        # Distance varies smoothly, so a coarse grid gives the edge to well within a pixel.
        rows, columns = (max(2, round(each / self.per_cm / _COARSE_CM)) for each in self.shape)
        x = (np.arange(columns) + 0.5) * self.shape[1] / columns
        y = (np.arange(rows) + 0.5) * self.shape[0] / rows
        grid = np.meshgrid(x, y)
        region = shapely.Polygon(self.pixels(outline)).simplify(0.01 * self.per_cm)
        distance = shapely.distance(region.exterior, shapely.points(*grid)) / self.per_cm
        return self.stretch(np.where(shapely.contains_xy(region, *grid), distance, -distance))

    def cover(self, depth: Field) -> Field:
        """The share of each pixel that a shape covers, from the depth inside it."""
        return np.clip(depth * self.per_cm + 0.5, 0, 1)

    def blur(self, field: Field, sigma_cm: float) -> Field:
        """A wide blur, done on a coarse grid for speed."""
        step = max(1, int(sigma_cm * self.per_cm / 3))
        coarse = np.asarray(Image.fromarray(field).reduce(step))
        sigma = sigma_cm * self.per_cm / step
        return self.stretch(ndimage.gaussian_filter(coarse, sigma, mode="nearest"))

    def noise(self, random: np.random.Generator, grain_cm: float) -> Field:
        """Smooth blotches, with a standard deviation near 1."""
        shape = [2 + int(each / self.per_cm / grain_cm) for each in self.shape]
        return self.stretch(random.normal(0, 1.2, shape))

    def stretch(self, coarse: ArrayLike) -> Field:
        image = Image.fromarray(np.asarray(coarse, np.float32))
        return np.array(image.resize(self.shape[::-1], Image.Resampling.BICUBIC))

    @property
    def _axes(self) -> NDArray[np.float64]:
        cos, sin = np.cos(self.tilt), np.sin(self.tilt)
        return np.array([[cos, sin], [-sin, cos]])

    def _along(self, axis: NDArray[np.float64]) -> Field:
        across = (np.arange(self.shape[1]) + 0.5 - self.notch[0]) * axis[0] / self.per_cm
        down = (np.arange(self.shape[0]) + 0.5 - self.notch[1]) * axis[1] / self.per_cm
        return np.add.outer(down.astype(np.float32), across.astype(np.float32))


def ramp(value: Field, start: float, end: float) -> Field:
    """Rises smoothly from 0 at `start` to 1 at `end`."""
    share = np.clip((value - float(start)) / float(end - start), 0, 1)
    return share * share * (3 - 2 * share)


def linear_rgb(lab: ArrayLike) -> Field:
    return (rgb_from_xyz @ lab2xyz(np.asarray(lab, float))).clip(0.002, 1).astype(np.float32)
