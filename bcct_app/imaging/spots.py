"""Places that are darker or lighter than their surroundings in every direction, at any size."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.spatial.distance import cdist

from bcct_app.imaging.patch import Patch

SIGMAS = (1.4, 2.0)  # In each octave.
SMALLEST_LAYER = 8
FAINTEST = 0.004
SAME_SIZE = 2.1  # A nipple does not repeat the areola around it.


class Spots(NamedTuple):
    centres: np.ndarray  # (n, 2)
    radii: np.ndarray
    strengths: np.ndarray


def find_spots(patch: Patch, mixes: np.ndarray, octaves: int, most_per_size: int) -> Spots:
    """Peaks in any of `mixes` (n, 3) of the colours. One spot may be found at several sizes."""
    layers = np.tensordot(mixes.astype(np.float32), patch.colours, axes=1)
    found = [np.empty((0, 4))]
    for smooth, sigma, zoom in _pyramid(layers, octaves):
        response = sigma**2 * _least_curvature(smooth).max(axis=0)
        places, strengths = peaks(response, FAINTEST, most_per_size)
        centres = patch.origin + patch.step * (zoom * (places + 1) + 0.5)
        radius = np.sqrt(2) * sigma * zoom * patch.step
        found.append(np.column_stack([centres, np.full(len(centres), radius), strengths]))
    table = np.vstack(found)
    return Spots(table[:, :2], table[:, 2], table[:, 3])


def circle(count: int) -> np.ndarray:
    """Unit vectors, (count, 2)."""
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return np.column_stack([np.cos(angles), np.sin(angles)])


def rings(centres: np.ndarray, radii: np.ndarray, shares: np.ndarray, rays: int) -> np.ndarray:
    """Points (spots, rays, shares, 2) about each centre, at these shares of its radius."""
    pattern = circle(rays)[:, None] * shares[:, None]
    return centres[:, None, None] + radii[:, None, None, None] * pattern


def best_apart(
    centres: np.ndarray, radii: np.ndarray, scores: np.ndarray, reach: float
) -> list[int]:
    """From best to worst, without those that repeat a better one of much the same size."""
    is_near = cdist(centres, centres) < reach * np.maximum.outer(radii, radii)
    repeats = is_near & (
        np.maximum.outer(radii, radii) < SAME_SIZE * np.minimum.outer(radii, radii)
    )
    kept: list[int] = []
    is_free = np.ones(len(scores), bool)
    for index in np.argsort(-scores, kind="stable"):
        if is_free[index]:
            kept.append(int(index))
            is_free &= ~repeats[index]
    return kept


def peaks(response: np.ndarray, lowest: float, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The highest local maxima, as (x, y) to a fraction of a pixel, and their heights."""
    # scikit-image's peak_local_max takes ten times as long.
    middle = response[1:-1, 1:-1]
    left, right, above, below = (
        response[1:-1, :-2],
        response[1:-1, 2:],
        response[:-2, 1:-1],
        response[2:, 1:-1],
    )
    is_peak = (middle > lowest) & (middle > left) & (middle >= right)
    rows, columns = np.nonzero(is_peak & (middle > above) & (middle >= below))
    highest = np.argsort(-middle[rows, columns], kind="stable")[:most]
    at = rows[highest], columns[highest]
    x = at[1] + 1 + _vertex(left[at], middle[at], right[at])
    y = at[0] + 1 + _vertex(above[at], middle[at], below[at])
    return np.column_stack([x, y]), middle[at]


def _pyramid(layers: np.ndarray, octaves: int) -> Iterator[tuple[np.ndarray, float, int]]:
    blur = 0.0
    for octave in range(octaves):
        if min(layers.shape[1:]) < SMALLEST_LAYER:
            return
        for sigma in SIGMAS:
            further = np.sqrt(sigma**2 - blur**2)
            layers = ndimage.gaussian_filter(layers, further, axes=(1, 2), truncate=3)
            blur = sigma
            yield layers, sigma, 2**octave
        layers, blur = layers[:, ::2, ::2], blur / 2


def _least_curvature(layers: np.ndarray) -> np.ndarray:
    """The Hessian's smaller eigenvalue where both agree in sign. An edge or a line has none."""
    middle = layers[:, 1:-1, 1:-1]
    xx = layers[:, 1:-1, 2:] + layers[:, 1:-1, :-2] - 2 * middle
    yy = layers[:, 2:, 1:-1] + layers[:, :-2, 1:-1] - 2 * middle
    xy = (layers[:, 2:, 2:] + layers[:, :-2, :-2] - layers[:, 2:, :-2] - layers[:, :-2, 2:]) / 4
    return np.abs(xx + yy) / 2 - np.sqrt((xx - yy) ** 2 / 4 + xy**2)


def _vertex(before: np.ndarray, peak: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Where the parabola through three values peaks, from the middle one."""
    return (after - before) / (2 * (2 * peak - before - after) + 1e-9)
