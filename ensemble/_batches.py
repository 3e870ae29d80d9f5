"""Many oSVMs at once: giving them one shape, and choosing the solver that suits them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ensemble._active_set import pivot_rules
from ensemble._guess import guess_multipliers
from ordinal.internal import (
    Replicas,
    Rules,
    TrainingSet,
    fit_rules,
    multiply_each,
    varies,
    warn_unless_converged,
)

H = 100
"""The distance between replicas, as in the oSVM paper."""

WARM_STEPS = 40
"""The active set's allowance after a warm start: about the cost of an interior-point solution."""

_MAX_COLD_ROWS = 200  # A cold start takes a step for each support vector.
_WARM_DISTANCE = 0.05
_MAX_GUESS_ENTRIES = 1_000_000  # A guess holds each constraint's outer product.
_GUESSES_AT_ONCE = 100  # More would not stay in the processor's cache.


class Stack(NamedTuple):
    """S training sets of equally many classes, padded to share their labels."""

    ranks: np.ndarray  # (n,)
    features: np.ndarray  # (S, n, p): zero for padding.
    costs: np.ndarray  # (S, n): zero for padding.
    rows: np.ndarray  # (S, n): each place's row, counting through the sets one after another.

    @classmethod
    def of(cls, sets: Sequence[TrainingSet]) -> "Stack":
        owners = np.repeat(np.arange(len(sets)), [len(data.ranks) for data in sets])
        included = owners == np.arange(len(sets))[:, None]
        ranks, rows, filled = align(np.concatenate([data.ranks for data in sets]), included)
        features = np.vstack([data.features for data in sets])[rows] * filled[..., None]
        costs = np.concatenate([data.costs for data in sets])[rows] * filled
        return cls(ranks, features, costs, rows)


def align(ranks: np.ndarray, included: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Lay out subsets (B, n) of the rows so that they share their labels, as a batch must.

    Each class gets as many places as its largest subset needs.

    Returns
    -------
    ranks : ndarray of shape (places,)
    rows : ndarray of shape (B, places)
    filled : ndarray of shape (B, places)
        False where a place is padding.
    """
    blocks = []
    for rank in range(ranks.max() + 1):
        rows = np.flatnonzero(ranks == rank)
        places = included[:, rows].sum(axis=1).max()
        blocks.append(rows[np.argsort(~included[:, rows], axis=1, kind="stable")[:, :places]])
    rows = np.hstack(blocks)
    return ranks[rows[0]], rows, np.take_along_axis(included, rows, axis=1)


def slices(count: int, size: int) -> list[slice]:
    """`range(count)` in pieces of `size`, or of one if that is less."""
    size = max(1, size)
    return [slice(first, first + size) for first in range(0, count, size)]


def guess(features: np.ndarray, replicas: Replicas, costs: np.ndarray) -> np.ndarray | None:
    """Multipliers (S × K, m) for features (S, n, p) and costs (S, K, n), unless wide or large."""
    n_sets, count, n = costs.shape
    m, p = len(replicas.source), features.shape[2]
    if n <= p or m * (p + replicas.boundary.max() + 1) ** 2 > _MAX_GUESS_ENTRIES:
        return None
    pieces = slices(n_sets, _GUESSES_AT_ONCE // count)
    guesses = [guess_multipliers(features[sets], replicas, costs[sets], H) for sets in pieces]
    return np.concatenate(guesses).reshape(-1, m)


def solve_batch(
    features: np.ndarray,
    replicas: Replicas,
    costs: np.ndarray,
    guessed: np.ndarray | None = None,
    near: Rules | None = None,
) -> Rules:
    """The oSVMs of features (B, n, p) and costs (B, n). One that finds no rule has w = 0 exactly.

    The active set is faster when few rows have to change sides: from `guessed` multipliers (B, m),
    or on wide data, where few rows violate their margin. The interior-point method solves whatever
    it leaves, from the `near` rules if there are any.
    """
    size, n, p = features.shape
    m, n_boundaries = len(replicas.source), replicas.boundary.max() + 1
    rules = Rules(
        np.zeros((size, p)),
        np.zeros((size, n_boundaries)),
        np.zeros((size, m)),
        np.zeros(size, bool),
    )
    if guessed is not None:
        if (few := has_few_free(guessed, replicas, costs, p)).any():
            pivoted = pivot_rules(features[few], replicas, costs[few], H, guessed[few], WARM_STEPS)
            _put(rules, few, pivoted)
    elif near is None and n <= min(p, _MAX_COLD_ROWS):
        rules = pivot_rules(features, replicas, costs, H, None, 3 * n)
    if (left := ~rules.converged).any():
        start = None if near is None else _take(near, left)
        _put(
            rules, left, fit_rules(features[left], replicas, costs[left], H, start, _WARM_DISTANCE)
        )
    if n <= _MAX_COLD_ROWS and (left := np.flatnonzero(~rules.converged)).size:
        # The interior-point method can stall on a few rows with large costs, which pivots solve.
        again = pivot_rules(features[left], replicas, costs[left], H, None, 3 * n)
        _put(rules, left[again.converged], _take(again, again.converged))
    warn_unless_converged(rules.converged)
    rules.w[~varies(multiply_each(features, rules.w) * (costs > 0))] = 0
    return rules


def has_few_free(
    multipliers: np.ndarray, replicas: Replicas, costs: np.ndarray, p: int | np.ndarray
) -> np.ndarray:
    """Ties can put most rows on a margin, and the active set's equations would be as many."""
    free = (multipliers > 0) & (multipliers < costs.take(replicas.source, axis=1))
    return free.sum(axis=1) <= 2 * (p + replicas.boundary.max() + 1) + 10


def _take(rules: Rules, which: np.ndarray) -> Rules:
    return Rules(*(part[which] for part in rules))


def _put(rules: Rules, which: np.ndarray, some: Rules) -> None:
    for whole, part in zip(rules, some, strict=True):
        whole[which] = part
