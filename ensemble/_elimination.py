"""The upper layer at every size, by recursive elimination of the members."""

import numpy as np

from ensemble._active_set import Dual
from ensemble._batches import WARM_STEPS, H, Stack, guess, has_few_free, solve_batch
from ordinal.internal import Rules, multiply_each, replicate, varies

_EQUAL_WEIGHTS = 1e-9  # Relative to the largest. Rounding error must not decide the ranking.
_FEW_MEMBERS = 5  # Losing one of so few moves the rule so far that a fresh guess is nearer.


def eliminate(stack: Stack, members: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Fuse the members, drop the one of least squared weight, and repeat until none is left.

    Of members with equal weights, the last is dropped.

    Parameters
    ----------
    stack : Stack of S training sets
    members : ndarray of shape (S, K, p)
        The members' weights.

    Returns
    -------
    ranking : ndarray of shape (S, K)
        Each member's rank: the smallest size that includes it.
    weights : ndarray of shape (S, K, K)
        For each size from 1 to K, the upper layer's weight on each member's score.
    thresholds : ndarray of shape (S, K, k − 1)
    """
    elimination = _Elimination(stack, members)
    while (sets := np.flatnonzero(elimination.remaining)).size:
        elimination.solve_one_size(sets)
        can_pivot = elimination.has_few_free & (elimination.remaining > _FEW_MEMBERS)
        if can_pivot.any():
            elimination.pivot_through_sizes(np.flatnonzero(can_pivot))
    return elimination.ranking, elimination.weights, elimination.thresholds


class _Elimination:
    """Each training set goes at its own pace, as most sizes take one step and a few take many."""

    def __init__(self, stack: Stack, members: np.ndarray) -> None:
        n_sets, count, p = members.shape
        self.features, self.costs, self.members = stack.features, stack.costs, members
        if p > count:  # A row's scores are then its shorter description.
            self.features = stack.features @ members.mT
            self.members = np.tile(np.eye(count), (n_sets, 1, 1))
        self.replicas = replicate(stack.ranks, s=None)
        # As `solve_one_size` last found them.
        self.multipliers = np.zeros((n_sets, len(self.replicas.source)))
        self.has_few_free = np.ones(n_sets, dtype=bool)

        self.remaining = np.full(n_sets, count)
        self.ranking = np.zeros((n_sets, count), dtype=int)  # Zero until a member is dropped.
        self.weights = np.zeros((n_sets, count, count))
        self.thresholds = np.empty((n_sets, count, stack.ranks.max()))

    def solve_one_size(self, sets: np.ndarray) -> None:
        """Drop one member from each of these sets, by whichever solver it takes."""
        remaining, costs = self.remaining[sets], self.costs[sets]
        # A set with fewer members left than the others is padded with dropped ones.
        left = np.argsort(self.ranking[sets], axis=1, kind="stable")[:, : remaining.max()]
        batch = np.arange(len(sets))[:, None]
        basis, inputs = _inputs(self.features[sets], self._members_left(sets)[batch, left])
        guessed = near = None
        if self.has_few_free[sets].any():
            guessed = guess(inputs, self.replicas, costs[:, None])
        if self.ranking.any():
            w = multiply_each(basis.mT, self.weights[sets, remaining][batch, left])
            converged = np.zeros(len(sets), dtype=bool)
            near = Rules(w, self.thresholds[sets, remaining], self.multipliers[sets], converged)
            if guessed is None and self.has_few_free[sets].any():
                guessed = near.multipliers
        rules = solve_batch(inputs, self.replicas, costs, guessed, near)

        self.multipliers[sets] = rules.multipliers
        rank = np.minimum(remaining, inputs.shape[2])
        self.has_few_free[sets] = has_few_free(rules.multipliers, self.replicas, costs, rank)
        weights = np.zeros(self.ranking[sets].shape)
        weights[batch, left] = multiply_each(basis, rules.w)
        self._drop_weakest(sets, weights, rules.thresholds)

    def pivot_through_sizes(self, sets: np.ndarray) -> None:
        """Follow the solution from size to size, until each set has few members or is stuck."""
        features, costs, start = self.features[sets], self.costs[sets], self.multipliers[sets]
        dual = Dual(features, self.replicas, costs, H, start, self._members_left(sets))
        steps_left = np.full(len(sets), WARM_STEPS)
        while (going := steps_left > 0).any():
            solved = dual.step() & going
            steps_left -= 1
            if solved.any():
                done = sets[solved]
                weights = (dual.w * varies(dual.scores)[:, None])[solved]
                weakest = self._drop_weakest(done, weights, dual.middle_thresholds(solved))
                dual.drop_members(solved, weakest)
                steps_left[solved] = WARM_STEPS * (self.remaining[done] > _FEW_MEMBERS)

    def _members_left(self, sets: np.ndarray) -> np.ndarray:
        """The members' weights (S, K, p), with zeros for those dropped."""
        return self.members[sets] * (self.ranking[sets] == 0)[..., None]

    def _drop_weakest(
        self, sets: np.ndarray, weights: np.ndarray, thresholds: np.ndarray
    ) -> np.ndarray:
        """Record the upper layer at each set's present size, and return the member it drops."""
        remaining, is_left = self.remaining[sets], self.ranking[sets] == 0
        weights = np.where(is_left, weights, 0)
        weakest = _weakest(weights, is_left)
        self.ranking[sets, weakest] = remaining
        remaining -= 1
        self.weights[sets, remaining], self.thresholds[sets, remaining] = weights, thresholds
        self.remaining[sets] = remaining
        return weakest


def _inputs(features: np.ndarray, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An orthonormal basis (S, K, r) for the members' scores, and each row's (S, n, r) in it."""
    _, count, p = members.shape
    if p >= count:
        return np.eye(count), features @ members.mT
    # The scores of many members span only p dimensions, so p unknowns are enough.
    basis, triangle = np.linalg.qr(members)
    return basis, features @ triangle.mT


def _weakest(weights: np.ndarray, is_left: np.ndarray) -> np.ndarray:
    """The last of the smallest weights in each row of (B, K), among the members that are left."""
    sizes = np.abs(weights)
    tolerance = _EQUAL_WEIGHTS * sizes.max(axis=1, keepdims=True)
    sizes[~is_left] = np.inf
    is_least = sizes <= sizes.min(axis=1, keepdims=True) + tolerance
    return sizes.shape[1] - 1 - is_least[:, ::-1].argmax(axis=1)
