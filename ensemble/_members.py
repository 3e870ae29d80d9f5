"""The lower layer: an oSVM on each bootstrap sample."""

from itertools import product

import numpy as np

from ensemble._batches import Stack, align, guess, slices, solve_batch
from ordinal.internal import Rules, multiply_each, replicate

_ENTRIES_IN_A_BATCH = 2_200_000
# The active set's w is a sum whose terms cancel, and the upper layer magnifies the rounding error.
# With Σ cᵢ‖xᵢ‖ beyond this, that error could decide between members that are equal.
_MAX_TERMS = 2_000


def fit_members(stack: Stack, samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weights (S, K, p) and thresholds (S, K, k − 1) of an oSVM on each sample (S, K, n)."""
    n_sets, count, n = samples.shape
    p, n_boundaries = stack.features.shape[2], stack.ranks.max()
    weights, thresholds = np.empty((n_sets, count, p)), np.empty((n_sets, count, n_boundaries))
    size = _ENTRIES_IN_A_BATCH // (n * n_boundaries * (p + 10))
    for sets, members in product(slices(n_sets, size // count), slices(count, size)):
        costs = samples[sets, members] * stack.costs[sets, None]
        rules = _fit_batch(stack.ranks, stack.features[sets], costs)
        weights[sets, members] = rules.w.reshape(*costs.shape[:2], -1)
        thresholds[sets, members] = rules.thresholds.reshape(*costs.shape[:2], -1)
    return weights, thresholds


def _fit_batch(ranks: np.ndarray, features: np.ndarray, costs: np.ndarray) -> Rules:
    """S × K rules, from features (S, n, p) and costs (S, K, n). Each is solved on its own rows."""
    n_sets, count, n = costs.shape
    guessed = None
    if multiply_each(costs, np.linalg.norm(features, axis=2)).max() <= _MAX_TERMS:
        guessed = guess(features, replicate(ranks, s=None), costs)
    costs = costs.reshape(-1, n)
    own_ranks, rows, _ = align(ranks, costs > 0)
    replicas = replicate(own_ranks, s=None)
    if guessed is not None:
        places = n * replicas.boundary + rows.take(replicas.source, axis=1)
        guessed = np.take_along_axis(guessed, places, axis=1)
    first_rows = np.repeat(n * np.arange(n_sets), count)[:, None]
    own_features = features.reshape(n_sets * n, -1).take(first_rows + rows, axis=0)
    return solve_batch(own_features, replicas, np.take_along_axis(costs, rows, axis=1), guessed)
