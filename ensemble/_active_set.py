"""An active-set method for a batch of small oSVMs, on the dual problem.

Row i has a signed multiplier β at each boundary q, between 0 and ±Cᵢ. With G the Gram matrix and P
the thresholds' penalty, the scores are G Σ_q β_q, and the optimum is where

    P t + Σᵢ βᵢ = 0,   and each   sign − (score − t)   is zero or pushes its β against a bound.

A step solves these equations for the free multipliers and goes as far as the bounds allow. It then
holds the multiplier that stopped it, if one did, and frees the one that is pushed hardest. The
equations have only as many unknowns as there are rows on a margin, and a problem that starts from
a good guess or from its neighbour's solution needs only a few steps.
"""

import numpy as np

from ordinal.internal import (
    MARGIN_TOLERANCE,
    Replicas,
    Rules,
    best_shifts,
    multiply_each,
    penalty,
    solve_each,
)

_DAMPING = 1e-14  # Turns dependent equations into a long step, which a bound then stops.
_ROUNDING = 1e-13  # Of a sum of multipliers, relative to the size of its terms.
_TRACE = 1e-10  # A negligible error in a margin, times the costs that may magnify it.
_WELL_INSIDE = 1e-9  # A multiplier's distance from its bounds, relative to the sum of the costs.


def pivot_rules(
    features: np.ndarray,
    replicas: Replicas,
    costs: np.ndarray,
    h: float,
    start: np.ndarray | None,
    max_steps: int,
) -> Rules:
    """As `fit_rules` with every row replicated at every boundary, in at most `max_steps` steps.

    `start` holds multipliers (B, m) within their bounds. A rule is marked as converged only if it
    meets the optimality conditions, and is otherwise zero.
    """
    size, _, p = features.shape
    dual = Dual(features, replicas, costs, h, start)
    w, thresholds = np.zeros((size, p)), np.zeros(dual.thresholds.shape)
    multipliers = np.zeros(dual.beta.shape)
    converged, pending = np.zeros(size, dtype=bool), np.arange(size)
    solved = np.zeros(size, dtype=bool)

    for steps_left in reversed(range(max_steps)):
        # The damping leaves a trace of a long step, and one more step removes it.
        solved_before, solved = solved, dual.step()
        optimal = solved & (solved_before | (dual.force * dual.total_cost <= _TRACE))
        # Dropping the solved problems copies the rest, so it waits until it is worth that.
        if 3 * optimal.sum() >= len(pending) or not steps_left:
            done = pending[optimal]
            w[done], thresholds[done] = dual.w[optimal], dual.middle_thresholds(optimal)
            multipliers[done] = np.abs(dual.beta[optimal])
            converged[done], pending = True, pending[~optimal]
            if not pending.size:
                break
            dual.keep(~optimal)
            solved = solved[~optimal]
    return Rules(w, thresholds, multipliers, converged)


class Dual:
    """The multipliers (B, m) and thresholds (B, k − 1) of a batch, always within their bounds.

    With `members` (B, K, p), a problem's inputs are its members' scores, which are never formed.
    Every row must be replicated at every boundary.
    """

    # These are found anew in each step.
    w: np.ndarray  # (B, p), or (B, K) with members.
    scores: np.ndarray  # (B, n)
    pull: np.ndarray  # (B, p): Σ βᵢxᵢ.
    push: np.ndarray  # (B, m): sign − (score − t).
    force: np.ndarray  # (B,): the greatest push that no bound resists.
    imbalance: np.ndarray  # (B, k − 1): P t + Σ βᵢ.
    rounding: np.ndarray  # (B, 1): the imbalance that rounding error explains.
    room: np.ndarray  # (B,): the furthest that any multiplier lies inside its bounds.

    def __init__(
        self,
        features: np.ndarray,
        replicas: Replicas,
        costs: np.ndarray,
        h: float,
        start: np.ndarray | None,
        members: np.ndarray | None = None,
    ) -> None:
        self.features, self.sign, self.members = features, replicas.sign, members
        size, n_boundaries = len(features), replicas.boundary.max() + 1
        self.penalty = penalty(np.empty((1, 0)), n_boundaries, h)[0]
        self.marks = -np.eye(n_boundaries + 1, n_boundaries)  # The last row is for padding.
        self.total_cost = costs.sum(axis=1)
        costs = np.tile(costs, n_boundaries)
        alpha = np.zeros(costs.shape) if start is None else start
        self.beta, self.limit = alpha * self.sign, costs * self.sign
        self.thresholds = np.zeros((size, n_boundaries))
        self.free = (alpha > 0) & (alpha < costs)
        # The one way, +1 or −1, in which a held multiplier can go. An absent row has none.
        self.way_out = self.sign * ((alpha < costs).astype(np.int8) - (alpha > 0))
        self._measure()

    def step(self) -> np.ndarray:
        """Take one step in every problem, and return which (B,) meet the optimality conditions."""
        moved = self._move_the_free()
        self._measure()
        force = self.push * self.way_out
        np.abs(self.push, out=force, where=self.free)
        most_pushed = force.argmax(axis=1) + np.arange(0, force.size, force.shape[1])
        self.force = force.take(most_pushed)
        balanced = self.force <= MARGIN_TOLERANCE
        # Freeing another after a step of no length could go round in circles.
        self.free.put(most_pushed[moved & ~balanced], True)
        return balanced & (np.abs(self.imbalance) <= self.rounding).all(axis=1)

    def drop_members(self, problems: np.ndarray, which: np.ndarray) -> None:
        """Take one member's score from the inputs of each problem in a mask (B,)."""
        assert self.members is not None
        self.members[problems, which] = 0
        self._measure_push()

    def middle_thresholds(self, solved: np.ndarray) -> np.ndarray:
        """The thresholds of the problems in a mask, at the middle of their optimal shifts."""
        thresholds = self.thresholds[solved]
        # A multiplier inside its bounds keeps its row on the margin, which leaves only one shift.
        loose = solved & (self.room <= _WELL_INSIDE * self.total_cost)
        if loose.any():
            margins = 1 - self.sign * self.push[loose]
            low, high = best_shifts(margins, self.sign, np.abs(self.limit[loose]))
            thresholds[loose[solved]] += (low + high)[:, None] / 2
        return thresholds

    def keep(self, which: np.ndarray) -> None:
        """Go on with only some problems, of a batch that has no `members`."""
        self.features, self.total_cost = self.features[which], self.total_cost[which]
        self.beta, self.limit = self.beta[which], self.limit[which]
        self.free, self.way_out = self.free[which], self.way_out[which]
        self.thresholds, self.push = self.thresholds[which], self.push[which]
        self.imbalance, self.rounding = self.imbalance[which], self.rounding[which]

    def _measure(self) -> None:
        """Find by how much each optimality condition is missed."""
        beta = self.beta.reshape(*self.thresholds.shape, -1)
        self.imbalance = self.thresholds @ self.penalty + np.einsum("bqn->bq", beta)
        self.rounding = _ROUNDING * (self.beta @ self.sign)[:, None]
        self.pull = multiply_each(self.features.mT, np.einsum("bqn->bn", beta))
        self._measure_push()

    def _measure_push(self) -> None:
        self.w = on_features = self.pull
        if self.members is not None:
            self.w = multiply_each(self.members, self.pull)
            on_features = multiply_each(self.members.mT, self.w)
        self.scores = multiply_each(self.features, on_features)
        push = self.thresholds[:, :, None] - self.scores[:, None, :]
        self.push = push.reshape(self.beta.shape)
        self.push += self.sign

    def _move_the_free(self) -> np.ndarray:
        """Move them towards their optimum until one meets a bound. Return where they could move."""
        size, m = self.free.shape
        free = self.free.ravel().nonzero()[0]
        n_free = np.bincount(free // m, minlength=size)[:, None]
        width = max(1, n_free.max())
        # Each problem's free multipliers, as positions in the flattened batch, and then padding.
        used, slots = np.arange(width) < n_free, np.zeros((size, width), dtype=int)
        slots[used] = free
        targets = np.concatenate([self.push.take(slots) * used, self.imbalance], axis=1)
        move = solve_each(self._equations(slots, used), targets)

        # The multipliers sum to zero, so a lone free one stays put whatever rounding says.
        change = move[:, :width] * (used & (n_free > 1))
        beta, limit = self.beta.take(slots), self.limit.take(slots)
        low, high = np.minimum(limit, 0), np.maximum(limit, 0)
        bound = np.where(change > 0, high, low)
        moving = np.abs(change) > self.rounding
        reach = np.divide(bound - beta, change, out=np.full(beta.shape, np.inf), where=moving)
        length = reach.min(axis=1, keepdims=True, initial=1)
        beta = np.minimum(np.maximum(beta + length * change, low), high)
        if (held := reach <= length).any():
            beta[held] = bound[held]
            self.free.put(slots[held], False)
            self.way_out.put(slots[held], -np.sign(change[held]))
        self.beta.put(free, beta[used])
        self.thresholds += length * move[:, width:]
        self.room = np.minimum(beta - low, high - beta).max(axis=1, where=used, initial=0)
        return length[:, 0] > 0

    def _equations(self, slots: np.ndarray, used: np.ndarray) -> np.ndarray:
        """The matrices [[G, −E], [−Eᵀ, −P]] of the free rows, where E marks each one's boundary."""
        (size, width), (_, n, p) = slots.shape, self.features.shape
        problem, boundary, row = np.unravel_index(slots, (size, len(self.penalty), n))
        rows = self.features.reshape(-1, p).take(n * problem + row, axis=0) * used[..., None]
        if self.members is not None:
            rows = rows @ self.members.mT
        marks = self.marks.take(np.where(used, boundary, -1), axis=0)
        matrix = np.empty((size, *2 * [width + len(self.penalty)]))
        matrix[:, :width, :width] = rows @ rows.mT.copy()
        squares = np.einsum("bii->bi", matrix)[:, :width]
        squares += np.where(used, _DAMPING * squares.max(axis=1, keepdims=True) + 1e-100, 1)
        matrix[:, :width, width:] = marks
        matrix[:, width:, :width] = marks.mT
        matrix[:, width:, width:] = -self.penalty
        matrix[:, -1, -1] -= ~used[:, 0]  # With no free row, nothing fixes the thresholds' shift.
        return matrix
