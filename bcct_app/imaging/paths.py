"""The best smooth path along a band, by dynamic programming.

A path is a chain of straight pieces. Each starts in a lane of the band and veers by some lanes.
"""

from typing import NamedTuple

import numpy as np


class Path(NamedTuple):
    lanes: np.ndarray  # Where each piece starts.
    veers: np.ndarray  # An index into the veers on offer.
    score: float


def best_path(gains: np.ndarray, veers: np.ndarray, bend_cost: float) -> Path:
    """Maximise the pieces' `gains` (pieces, veers, lanes), less bend_cost × (change of veer)²."""
    pieces, _, width = gains.shape
    bends = (bend_cost * (veers[:, None] - veers) ** 2).astype(np.float32)
    starts = np.arange(width) - veers[:, None]  # Of the piece that ends in each lane.
    is_in_band = (starts >= 0) & (starts < width)
    starts = starts.clip(0, width - 1)

    totals, arrivals = gains[0], []
    for piece in range(1, pieces):
        arriving = np.where(is_in_band, np.take_along_axis(totals, starts, axis=1), -np.inf)
        arrivals.append(arriving)
        totals = gains[piece] + (arriving - bends[..., None]).max(axis=1)

    veer, lane = np.unravel_index(totals.argmax(), totals.shape)
    steps = [(lane, veer)]
    for arriving in reversed(arrivals):
        veer = (arriving[:, lane] - bends[veer]).argmax()
        lane = starts[veer, lane]
        steps.append((lane, veer))
    lanes, chosen = np.array(steps[::-1]).T
    return Path(lanes, chosen, float(totals.max()))
