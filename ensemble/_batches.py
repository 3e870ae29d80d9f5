"""Many oSVMs at once: giving them one shape, and choosing the solver that suits them."""

import numpy as np

from ensemble._active_set import pivot_rules
from ordinal.internal import (
    Replicas,
    Rules,
    fit_rules,
    multiply_each,
    varies,
    warn_unless_converged,
)

H = 100
"""The distance between replicas, as in the oSVM paper."""

_MAX_COLD_ROWS = 200  # A cold start takes a step for each support vector.
_WARM_STEPS = 40  # They cost about as much as one interior-point solution.
_WARM_DISTANCE = 0.05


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


def solve_batch(
    features: np.ndarray, replicas: Replicas, costs: np.ndarray, start: Rules | None = None
) -> Rules:
    """The oSVMs of features (B, n, p) and costs (B, n). One that finds no rule has w = 0 exactly.

    The active set is faster when few rows have to change sides: from a warm start, or on wide data,
    where few rows violate their margin. The interior-point method solves whatever it leaves.
    """
    _, n, p = features.shape
    small_and_wide = n <= min(p, _MAX_COLD_ROWS)
    if small_and_wide if start is None else _has_few_free(start, replicas, costs):
        steps = 3 * n if start is None else _WARM_STEPS
        rules = pivot_rules(features, replicas, costs, H, start, steps)
        if (left := ~rules.converged).any():
            near = None if start is None else Rules(*(part[left] for part in start))
            rest = fit_rules(features[left], replicas, costs[left], H, near, _WARM_DISTANCE)
            for whole, part in zip(rules, rest, strict=True):
                whole[left] = part
    else:
        rules = fit_rules(features, replicas, costs, H, start, _WARM_DISTANCE)
    warn_unless_converged(rules.converged)
    rules.w[~varies(multiply_each(features, rules.w) * (costs > 0))] = 0
    return rules


def _has_few_free(start: Rules, replicas: Replicas, costs: np.ndarray) -> bool:
    """Ties can put most rows on a margin, and the active set's equations would be as many."""
    free = (start.multipliers > 0) & (start.multipliers < costs[:, replicas.source])
    return free.sum(axis=1).max() <= 2 * (start.w.shape[1] + start.thresholds.shape[1]) + 10
