"""Training the two layers: the members, and their fusion at every size."""

from collections.abc import Sequence

import numpy as np
from sklearn.utils import gen_batches

from ensemble._batches import align, solve_batch
from ordinal.internal import TrainingSet, multiply_each, replicate

_ENTRIES_IN_A_BATCH = 600_000
_EQUAL_WEIGHTS = 1e-9  # Relative to the largest. Rounding error must not decide the ranking.


def fit_members(data: TrainingSet, samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weights (K, p) and thresholds (K, k − 1) of an oSVM on each sample (K, n) of the rows."""
    ranks, rows, _ = align(data.ranks, samples > 0)
    costs = np.take_along_axis(samples * data.costs, rows, axis=1)
    replicas = replicate(ranks, s=None)
    size = max(1, _ENTRIES_IN_A_BATCH // (len(replicas.source) * (data.features.shape[1] + 10)))
    rules = [
        solve_batch(data.features[rows[batch]], replicas, costs[batch])
        for batch in gen_batches(len(samples), size)
    ]
    return np.vstack([rule.w for rule in rules]), np.vstack([rule.thresholds for rule in rules])


def eliminate(
    sets: Sequence[TrainingSet], members: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Fuse the members, drop the one of least squared weight, and repeat until none is left.

    The training sets, which must have equally many classes, go through the steps together, and each
    step starts from the solution before it. Of members with equal weights, the last is dropped.

    Parameters
    ----------
    sets : sequence of B training sets
    members : ndarray of shape (B, K, p)
        The members' weights.

    Returns
    -------
    ranking : ndarray of shape (B, K)
        Each member's rank: the smallest size that includes it.
    weights : ndarray of shape (B, K, K)
        For each size from 1 to K, the upper layer's weight on each member's score.
    thresholds : ndarray of shape (B, K, k − 1)
    """
    size, count, p = members.shape
    owners = np.repeat(np.arange(size), [len(data.ranks) for data in sets])
    batch = np.arange(size)[:, None]
    ranks, rows, filled = align(np.concatenate([data.ranks for data in sets]), owners == batch)
    features = np.vstack([data.features for data in sets])[rows] * filled[..., None]
    costs = np.concatenate([data.costs for data in sets])[rows] * filled
    replicas = replicate(ranks, s=None)
    scores = members @ features.mT

    ranking, weights = np.empty((size, count), dtype=int), np.zeros((size, count, count))
    thresholds = np.empty((size, count, ranks.max()))
    left, rules = np.tile(np.arange(count), (size, 1)), None
    for remaining in range(count, 0, -1):
        if p < remaining:
            # The scores of many members span only p dimensions, so p unknowns are enough.
            basis, triangle = np.linalg.qr(members[batch, left])
            inputs = features @ triangle.mT
        else:
            basis, inputs = np.eye(remaining), scores[batch, left].mT
        if rules is not None:
            rules = rules._replace(w=multiply_each(basis.mT, weights[batch, remaining, left]))
        rules = solve_batch(inputs, replicas, costs, rules)
        fusion = multiply_each(basis, rules.w)
        weights[batch, remaining - 1, left], thresholds[:, remaining - 1] = fusion, rules.thresholds

        stays = np.arange(remaining) != _weakest(fusion)[:, None]
        ranking[batch[:, 0], left[~stays]] = remaining
        left = left[stays].reshape(size, -1)
    return ranking, weights, thresholds


def _weakest(weights: np.ndarray) -> np.ndarray:
    """The last of the smallest weights in each row of (B, K)."""
    sizes = np.abs(weights)
    least = sizes.min(axis=1, keepdims=True) + _EQUAL_WEIGHTS * sizes.max(axis=1, keepdims=True)
    return sizes.shape[1] - 1 - (sizes <= least)[:, ::-1].argmax(axis=1)
