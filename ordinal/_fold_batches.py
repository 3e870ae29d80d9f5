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

from ordinal._base import TIE, TrainingSet
from ordinal._distinct import distinct_rows
from ordinal._labels import class_factors
from ordinal._osvm import OSVM
from ordinal._replication import best_shifts, column_scale, constraint_rows, penalty
from ordinal._screening import Screen, solve_tall
from ordinal._solver import Problem
from ordinal._variations import Variations, solve_variations

_ENTRIES_IN_A_BATCH = 200_000  # Enough to hide Python's overhead, and few enough to stay in cache.
_FREE_PER_UNKNOWN = 6  # Rows in the first round. Most folds need no more.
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
        distinct, merged = distinct_rows(np.column_stack([data.features, data.ranks]))
        features, ranks = distinct[:, :-1], distinct[:, -1].astype(int)
        removed = csc_array((data.weights, (groups, merged)), shape=(count, len(ranks)))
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
        # Each group's weights again, with a row for each of its classes and signs.
        cells, kinds = self.removed.tocoo(), 2 * self.ranks + (self.sign > 0)
        n_kinds = 2 * len(model.classes_)
        self.removed_by_kind = csr_array(
            (cells.data, (cells.row * n_kinds + kinds[cells.col], cells.col)),
            shape=(count * n_kinds, len(kinds)),
        )

        rows = constraint_rows(features / self.scale, replicas)
        factors = class_factors(model.class_weight, model.classes_, full_totals)
        costs = model.C * factors[self.ranks] * self.weights
        full = solve_tall(Problem(rows[None], costs[None], self._penalty(self.scale[None] ** -2)))
        self.screen = Screen(rows, full.theta[0])

    def __iter__(self) -> Iterator[FoldRules]:
        """The rules, a batch at a time. Folds that never appear are for the caller to refit.

        They are those that lose a class or nearly all of a feature's variance, and any whose
        optimality could not be verified.
        """
        d, m = self.screen.rows.shape
        on_margin = self.screen.count_on_margin()
        pending = np.flatnonzero(self.regular)
        rounds = [on_margin + _FREE_PER_UNKNOWN * d]
        while rounds[-1] < m:
            rounds.append(3 * rounds[-1])

        for n_free in rounds:
            if not pending.size:
                return
            free, violated = self.screen.split(n_free)
            pools = self._pools(violated)
            removed_free, unsolved = self.removed[:, free].tocsr(), []
            entries = len(pending) * (len(free) + d * d)
            n_batches = min(len(pending), 1 + entries // _ENTRIES_IN_A_BATCH)
            for folds in np.array_split(pending, n_batches):
                problem = self._problem(folds, free, removed_free, pools)
                solved, theta = self._solve(problem, free)
                unsolved.append(np.delete(folds, solved))
                yield self._rules(folds[solved], theta)
            pending = np.concatenate(unsolved)

    def _penalty(self, ridge: np.ndarray) -> np.ndarray:
        return penalty(ridge, self.class_costs.shape[1] - 1, self.h)

    def _pools(self, violated: np.ndarray) -> np.ndarray:
        """Σ cᵢ (aᵢ, 1) over the violated rows of each sign, of shape (folds, d + 1, 2)."""
        d, m = self.screen.rows.shape
        values = np.zeros((m, d + 1))
        values[violated, :-1], values[violated, -1] = self.screen.rows.T[violated], 1
        removed = (self.removed_by_kind @ values).reshape(*self.class_costs.shape, 2, d + 1)
        total = removed.sum(axis=0)
        left = np.subtract(total, removed, out=removed)  # In place, as it is the largest array.
        any_left = left[..., -1] > _ROUNDING * total[..., -1]
        return np.einsum("fks,fksd->fds", self.class_costs[..., None] * any_left, left)

    def _problem(
        self, folds: np.ndarray, free: np.ndarray, removed_free: csr_array, pools: np.ndarray
    ) -> Variations:
        """The folds' problems on the free rows, followed by the two pooled rows."""
        weights = self.weights[free] - removed_free[folds].toarray()
        weights[weights < _ROUNDING * self.weights[free]] = 0
        pooled_rows, pooled_costs = pools[folds, :-1], pools[folds, -1]
        pooled_rows = pooled_rows / np.where(pooled_costs > 0, pooled_costs, 1)[:, None, :]
        costs = np.hstack([weights * self.class_costs[folds][:, self.ranks[free]], pooled_costs])
        penalties = self._penalty(self.ridge[folds])
        shared = np.hstack([self.screen.rows[:, free], np.zeros(pooled_rows.shape[1:])])
        return Variations(shared, pooled_rows, costs, penalties)

    def _solve(self, problem: Variations, free: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The positions of the folds whose optimum over all their rows was found, and their θ."""
        sign = np.append(self.sign[free], [-1, 1])
        # A group may take all the free rows of one sign, and then nothing bounds the thresholds.
        bounded = np.flatnonzero((problem.costs @ (sign[:, None] == [-1, 1])).all(axis=1))
        if not bounded.size:
            return bounded, np.empty((0, len(self.screen.theta)))
        problem = problem.take(bounded)
        distance = 0.2 * self.screen.reach[len(free) - 1].clip(1e-3, 1)
        theta, _, solved, _ = solve_variations(problem, self.screen.theta, distance)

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
