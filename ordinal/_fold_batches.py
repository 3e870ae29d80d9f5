"""Every leave-one-out fold of a linear oSVM, solved exactly without refitting.

A fold is the full problem with other costs (its group's are zero, and class weights change) and,
when standardising, another penalty: scaling a feature by 1/σ is the same as weighting its w² by σ².
Its solution is near the full one, so it needs only the few rows that screening leaves free, and
hundreds of folds fit in one batch. A fold that moves a held row is tried again with more rows free.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array
from sklearn.utils import gen_batches

from ordinal._base import TIE, TrainingSet
from ordinal._labels import class_factors
from ordinal._osvm import OSVM
from ordinal._replication import best_shifts, column_scale, constraint_rows, penalty
from ordinal._screening import Screen, solve_tall
from ordinal._solver import Problem
from ordinal._variations import solve_variations, try_sides

_ENTRIES_IN_A_BATCH = 400_000  # Enough to hide Python's overhead, and few enough to stay in cache.
_ROUNDING = 1e-12  # What may be left of a weight, as a share, once all of it is subtracted.
_LEAST_SHARE = 1e-4  # Subtracting more than all but this share of a sum loses too many digits.


class FoldRules(NamedTuple):
    """Some folds' rules, in the units of X."""

    folds: np.ndarray  # (B,)
    coef: np.ndarray  # (B, p)
    thresholds: np.ndarray  # (B, k − 1)
    centres: np.ndarray  # (B,): the weighted mean training score.


class FoldBatches:
    """The folds that leave out each group, given each training row's group out of `count`."""

    def __init__(self, model: OSVM, data: TrainingSet, groups: np.ndarray, count: int) -> None:
        self.data = data
        # Equal rows are merged, which keeps the free rows few on coarsely rounded data.
        distinct, merged = np.unique(
            np.column_stack([data.features, data.ranks]), axis=0, return_inverse=True
        )
        features, ranks = distinct[:, :-1], distinct[:, -1].astype(int)
        removed = csc_array((data.weights, (groups, merged.ravel())), shape=(count, len(ranks)))
        weights = removed.sum(axis=0)

        def remaining(values: np.ndarray) -> np.ndarray:
            return weights @ values - removed @ values

        membership = np.eye(len(model.classes_))[ranks]
        totals, full_totals = remaining(membership), weights @ membership
        self.regular = (totals > _LEAST_SHARE * full_totals).all(axis=1)
        totals[~self.regular] = full_totals
        self.class_costs = model.C * class_factors(model.class_weight, model.classes_, totals)

        mass = totals.sum(axis=1, keepdims=True)
        self.means = remaining(features) / mass
        variances = remaining(features**2) / mass - self.means**2
        full_variances = weights @ features**2 / weights.sum()
        self.regular &= (variances >= _LEAST_SHARE * full_variances).all(axis=1)
        ridge = np.where(model.standardize & (full_variances > 0), variances, 1)

        self.scale, self.ranges = column_scale(features), np.ptp(features, axis=0)
        self.ridge, self.h = ridge / self.scale**2, model.h
        replicas = model._replicate(ranks, features.shape[1])
        self.sign, self.ranks = replicas.sign, ranks[replicas.source]
        self.weights, self.removed = weights[replicas.source], removed[:, replicas.source]

        rows = constraint_rows(features / self.scale, replicas)
        factors = class_factors(model.class_weight, model.classes_, full_totals)
        costs = model.C * factors[self.ranks] * self.weights
        full = solve_tall(Problem(rows[None], costs[None], self._penalty(self.scale[None] ** -2)))
        self.screen = Screen(rows, full.theta[0])
        self.activity = full.multipliers[0] / costs  # 0 if satisfied and 1 if violated.

    def __iter__(self) -> Iterator[FoldRules]:
        """The rules, a batch at a time. Folds that never appear are for the caller to refit.

        They are those that lose a class or nearly all of a feature's variance, and any whose
        optimality could not be verified.
        """
        d, m = self.screen.rows.shape
        on_margin = self.screen.count_on_margin()
        pending = np.flatnonzero(self.regular)
        rounds = [(on_margin + 1, False), (on_margin + 5 * d, True)]
        while rounds[-1][0] < m:
            rounds.append((3 * rounds[-1][0], True))

        for n_free, may_change_sides in rounds:
            if not pending.size:
                return
            free, violated = self.screen.split(n_free)
            pools = self._pools(violated)
            removed_free, unsolved = self.removed[:, free].tocsr(), []
            size = max(1, _ENTRIES_IN_A_BATCH // (d * max(d, len(free))))
            for batch in gen_batches(len(pending), size):
                folds = pending[batch]
                problem = self._problem(folds, free, removed_free, pools)
                solved, theta = self._solve(problem, free, may_change_sides)
                unsolved.append(np.delete(folds, solved))
                yield self._rules(folds[solved], theta)
            pending = np.concatenate(unsolved)

    def _penalty(self, ridge: np.ndarray) -> np.ndarray:
        return penalty(ridge, self.class_costs.shape[1] - 1, self.h)

    def _pools(self, violated: np.ndarray) -> np.ndarray:
        """Σ cᵢ (aᵢ, 1) over the violated rows of each sign, of shape (folds, d + 1, 2)."""
        pools = np.zeros((len(self.regular), len(self.screen.rows) + 1, 2))
        kinds = 2 * self.ranks[violated] + (self.sign[violated] > 0)
        for kind in np.unique(kinds):
            (rank, side), members = divmod(kind, 2), violated[kinds == kind]
            values = np.column_stack([self.screen.rows[:, members].T, np.ones(len(members))])
            total = self.weights[members] @ values
            left = total - self.removed[:, members] @ values
            any_left = left[:, -1] > _ROUNDING * total[-1]
            pools[..., side] += (self.class_costs[:, rank] * any_left)[:, None] * left
        return pools

    def _problem(
        self, folds: np.ndarray, free: np.ndarray, removed_free: csr_array, pools: np.ndarray
    ) -> Problem:
        """The folds' problems on the free rows, followed by the two pooled rows."""
        weights = self.weights[free] - removed_free[folds].toarray()
        weights[weights < _ROUNDING * self.weights[free]] = 0
        pooled_rows, pooled_costs = pools[folds, :-1], pools[folds, -1]
        rows = np.empty((len(folds), len(self.screen.rows), len(free) + 2))
        rows[..., :-2] = self.screen.rows[:, free]
        rows[..., -2:] = pooled_rows / np.where(pooled_costs > 0, pooled_costs, 1)[:, None, :]
        costs = np.hstack([weights * self.class_costs[folds][:, self.ranks[free]], pooled_costs])
        return Problem(rows, costs, self._penalty(self.ridge[folds]))

    def _solve(
        self, problem: Problem, free: np.ndarray, may_change_sides: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """The positions of the folds whose optimum over all their rows was found, and their θ."""
        sign, activity = np.append(self.sign[free], [-1, 1]), np.append(self.activity[free], [1, 1])
        # A group may take all the free rows of one sign, and then nothing bounds the thresholds.
        bounded = np.flatnonzero((problem.costs @ (sign[:, None] == [-1, 1])).all(axis=1))
        problem = problem.take(bounded)
        if may_change_sides and bounded.size:
            distance = 0.2 * self.screen.reach[len(free) - 1].clip(1e-3, 1)
            theta, _, solved, _ = solve_variations(problem, self.screen.theta, activity, distance)
        else:
            theta, _, solved, _ = try_sides(problem, self.screen.theta, activity)

        low, high = best_shifts(problem.margins(theta), sign, problem.costs)
        solved &= np.isfinite(high - low)
        is_threshold = np.arange(theta.shape[1]) >= len(self.scale)
        # The midpoint is the fold's own only if the held rows allow the whole interval.
        for end, differs in ((low, True), (high, high > low)):
            which = solved & differs
            shifted = theta[which] + end[which, None] * is_threshold
            solved[which] = self.screen.holds(shifted, len(free))
        return bounded[solved], theta[solved] + (low + high)[solved, None] / 2 * is_threshold

    def _rules(self, folds: np.ndarray, theta: np.ndarray) -> FoldRules:
        w, thresholds = np.hsplit(theta, [len(self.scale)])
        w = w / self.scale
        mean_scores = np.einsum("bp,bp->b", w, self.means[folds])
        widest_span = np.abs(w) @ self.ranges
        has_rule = widest_span >= TIE
        coef = w / self.data.scale * has_rule[:, None]
        centres = coef @ self.data.centre + mean_scores * has_rule
        rules = FoldRules(folds, coef, thresholds + (centres - mean_scores)[:, None], centres)
        # Whether a very faint score is a rule depends on the fold's rows, so a refit decides.
        clear = ~has_rule | (widest_span > 1e3 * TIE)
        return FoldRules(*(part[clear] for part in rules))
