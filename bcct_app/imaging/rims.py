"""Circles along which the skin turns darker or redder: a Hough transform, and a robust fit.

Going by the rim finds an areola that the breast's edge cuts, or whose far side is in shadow.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from bcct_app.imaging import spots
from bcct_app.imaging.patch import Patch

PIGMENT = np.array([-1, 2.5, 0], np.float32)  # Shading moves the shade far more than the hue.
FINEST_RADII = (3.6, 4.6)  # In pixels. The rest are searched in each of the OCTAVES.
RADII = (5.8, 7.3, 9.2)
OCTAVES = 4
FAINTEST_SLOPE = 0.002
LEAST_VOTES = 0.02
MOST_PER_SIZE, MOST_SMALL, MOST_LARGE = 20, 24, 50

RAYS = 32
SHARES = np.linspace(0.4, 1.7, 14)  # Of the radius: where each ray is sampled.
# The least unevenness of skin, in shade, red and yellow.
GRAIN = np.array([0.012, 0.006, 0.012])


class Circles(NamedTuple):
    centres: np.ndarray  # (n, 2)
    radii: np.ndarray


class Rays(NamedTuple):
    """What the rays of some circles cross."""

    colours: np.ndarray  # (3, circles, RAYS, SHARES)
    contrasts: np.ndarray  # (circles, 3): the usual colour inside, less that outside.
    likeness: np.ndarray  # (circles, RAYS, SHARES): falls by 1 across a usual part of the rim.
    grain: np.ndarray  # (circles,): GRAIN, in the units of likeness.

    @classmethod
    def of(cls, patch: Patch, circles: Circles) -> "Rays":
        colours = patch.at(spots.rings(*circles, SHARES, RAYS))
        inside, outside, beyond = (at_share(colours, share) for share in (0.8, 1.2, 1.6))
        contrasts = np.median(inside - outside, axis=-1).T
        # Each colour counts by how even it is around the circle, as in Fisher's discriminant.
        clutter = np.median(np.abs(outside - beyond), axis=-1).T + GRAIN
        weights = contrasts / clutter**2
        weights /= (weights * contrasts).sum(axis=1, keepdims=True) + 1e-9
        likeness = np.einsum("csrd,sc->srd", colours, weights)
        return cls(colours, contrasts, likeness, np.linalg.norm(weights * GRAIN, axis=1))


def at_share(values: np.ndarray, share: float) -> np.ndarray:
    """The mean of the three samples of each ray that are nearest to this share of the radius."""
    index = int(np.abs(SHARES - share).argmin())
    return values[..., index - 1 : index + 2].mean(axis=-1)


def find_circles(patch: Patch) -> Circles:
    found = [np.empty((0, 4))]
    for pigment, zoom in _octaves(np.tensordot(PIGMENT, patch.colours, axes=1)):
        places, inwards, weights = _edge_pixels(pigment)
        for radius in FINEST_RADII + RADII if zoom == 1 else RADII:
            votes = _tally(places + radius * inwards, weights, pigment.shape) / radius
            peaks, heights = spots.peaks(votes, LEAST_VOTES, MOST_PER_SIZE)
            centres = patch.origin + patch.step * (zoom * peaks + 0.5)
            radii = np.full(len(peaks), radius * zoom * patch.step)
            found.append(np.column_stack([centres, radii, heights]))
    table = np.vstack(found)
    centres, radii, heights = table[:, :2], table[:, 2], table[:, 3]
    order = np.array(spots.best_apart(centres, radii, heights, reach=0.3), int)
    # Moles and nipples are many and round, and would crowd the areolae out of a single list.
    is_small = radii[order] < RADII[1] * patch.step
    kept = np.concatenate([order[is_small][:MOST_SMALL], order[~is_small][:MOST_LARGE]])
    return Circles(centres[kept], radii[kept])


def fitted(patch: Patch, circles: Circles) -> Circles:
    """Move each circle to where its rays leave the disc, ignoring the rays that disagree."""
    likeness = Rays.of(patch, circles).likeness
    falls = likeness[..., :-2] - likeness[..., 2:]
    falls -= np.median(falls, axis=-1, keepdims=True)  # An even slope of the light.
    shares = SHARES[1:-1]
    falls *= np.exp(-((shares - 1) ** 2) / (2 * 0.35**2))
    rims = shares[falls.argmax(axis=-1)]
    # A fall far from 1 is some other edge, such as the breast's.
    trust = np.exp(-(np.log(np.maximum(falls.max(axis=-1), 0.05) / 0.8) ** 2)) + 1e-3

    design = np.column_stack([spots.circle(RAYS), np.ones(RAYS)])
    misses = rims - 1
    for tolerance in (0.4, 0.2, 0.12):
        weights = trust / (1 + (misses / tolerance) ** 2) ** 2
        weighted = design.T * weights[:, None]
        fits = np.linalg.solve(weighted @ design, weighted @ rims[..., None])[..., 0]
        misses = rims - fits @ design.T
    centres = circles.centres + circles.radii[:, None] * fits[:, :2].clip(-0.5, 0.5)
    return Circles(centres, circles.radii * fits[:, 2].clip(0.6, 1.5))


def _octaves(layer: np.ndarray) -> Iterator[tuple[np.ndarray, int]]:
    for octave in range(OCTAVES):
        if min(layer.shape) < spots.SMALLEST_LAYER:
            return
        layer = ndimage.gaussian_filter(layer, 1, truncate=3)
        yield layer, 2**octave
        layer = layer[::2, ::2]


def _edge_pixels(pigment: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Their places, unit vectors towards more pigment, and weights that level off at 1."""
    dy, dx = np.gradient(pigment - ndimage.uniform_filter(pigment, 7))
    slope = np.sqrt(dx**2 + dy**2)
    faint = 0.8 * np.median(slope[::3, ::3]) + FAINTEST_SLOPE
    rows, columns = np.nonzero(slope > faint)
    slopes = slope[rows, columns]
    inwards = np.column_stack([dx[rows, columns], dy[rows, columns]]) / slopes[:, None]
    return np.column_stack([columns, rows]), inwards, 1 - faint / slopes


def _tally(places: np.ndarray, weights: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    x, y = np.rint(places).astype(int).T
    cells = np.ravel_multi_index((y, x), shape, mode="clip")
    votes = np.bincount(cells, weights, shape[0] * shape[1]).reshape(shape)
    return ndimage.gaussian_filter(votes.astype(np.float32), 1.2, truncate=2)
