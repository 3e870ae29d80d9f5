"""Places that are darker or lighter than their surroundings in every direction, at any size."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from bcct_app.imaging.patch import Patch

SIGMAS = (1.4, 2.0)  # In each octave.
SMALLEST_LAYER = 8
FAINTEST = 0.004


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
        places, strengths = _peaks(response, most_per_size)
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


def best_apart(centres: np.ndarray, reaches: np.ndarray, scores: np.ndarray) -> list[int]:
    """The spots from best to worst, without those within the reach of a better one."""
    kept: list[int] = []
    for index in np.argsort(-scores, kind="stable"):
        distances = np.linalg.norm(centres[kept] - centres[index], axis=1)
        if (distances > reaches[kept]).all():
            kept.append(int(index))
    return kept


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


def _peaks(response: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The highest local maxima, as (x, y) to a fraction of a pixel, and their heights."""
    rows, columns = np.nonzero(response[1:-1, 1:-1] > FAINTEST)
    around = np.arange(3)
    blocks = response[rows[:, None, None] + around[:, None], columns[:, None, None] + around]
    heights = blocks[:, 1, 1]
    peaks = np.flatnonzero(heights == blocks.max(axis=(1, 2)))
    peaks = peaks[np.argsort(-heights[peaks], kind="stable")[:most]]
    x = columns[peaks] + 1 + _vertex(*blocks[peaks, 1, :].T)
    y = rows[peaks] + 1 + _vertex(*blocks[peaks, :, 1].T)
    return np.column_stack([x, y]), heights[peaks]


def _vertex(before: np.ndarray, peak: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Where the parabola through three values peaks, from the middle one."""
    return (after - before) / (2 * (2 * peak - before - after) + 1e-9)
