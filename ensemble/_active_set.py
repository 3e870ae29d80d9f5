"""An active-set method for a batch of small oSVMs, on the dual problem.

Row i has a signed multiplier β at each boundary q, between 0 and ±Cᵢ. With G the Gram matrix and P
the thresholds' penalty, the scores are G Σ_q β_q, and the optimum is where

    P t + Σᵢ βᵢ = 0,   and each   sign − (score − t)   is zero or pushes its β against a bound.

A step solves these equations for the free multipliers and goes as far as the bounds allow. It then
holds the multiplier that stopped it or, if none did, frees the one that is pushed hardest. The
equations have only as many unknowns as there are rows on a margin, and a problem that starts from
its neighbour's solution needs only a few steps.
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

_DAMPING = 1e-13  # Turns dependent equations into a long step, which a bound then stops.
_ROUNDING = 1e-13  # Of a sum of multipliers, relative to the size of its terms.


def pivot_rules(
    features: np.ndarray,
    replicas: Replicas,
    costs: np.ndarray,
    h: float,
    start: Rules | None,
    max_steps: int,
) -> Rules:
    """As `fit_rules` with every row replicated at every boundary, in at most `max_steps` steps.

    A rule is marked as converged only if it meets the optimality conditions.
    """
    size, n, _ = features.shape
    dual = _Dual(features, replicas, costs, h, start)
    beta, thresholds = dual.beta.copy(), dual.thresholds.copy()
    converged, pending = np.zeros(size, dtype=bool), np.arange(size)

    for steps_left in reversed(range(max_steps)):
        dual.step()
        optimal = dual.free_the_most_pushed()
        # Dropping the solved problems copies the rest, so it waits until it is worth that.
        if 3 * optimal.sum() >= len(pending) or not steps_left:
            done = pending[optimal]
            beta[done], thresholds[done] = dual.beta[optimal], dual.thresholds[optimal]
            converged[done], pending = True, pending[~optimal]
            if not pending.size:
                break
            dual.keep(~optimal)

    w = multiply_each(features.mT, beta.reshape(size, -1, n).sum(axis=1))
    scores = multiply_each(features, w)
    margins = replicas.sign * (scores[:, replicas.source] - thresholds[:, replicas.boundary])
    low, high = best_shifts(margins, replicas.sign, costs[:, replicas.source])
    return Rules(w, thresholds + (low + high)[:, None] / 2, beta * replicas.sign, converged)


class _Dual:
    """The multipliers (B, m) and thresholds (B, k − 1) of a batch, always within their bounds."""

    def __init__(
        self,
        features: np.ndarray,
        replicas: Replicas,
        costs: np.ndarray,
        h: float,
        start: Rules | None,
    ) -> None:
        self.features, self.replicas = features, replicas
        self.boundaries = np.arange(replicas.boundary.max() + 1)
        self.penalty = penalty(np.empty((1, 0)), len(self.boundaries), h)[0]
        squares = np.einsum("bnp,bnp->bn", features, features)
        self.damping = _DAMPING * squares.max(axis=1, keepdims=True) + 1e-100
        bounds = costs[:, replicas.source] * replicas.sign
        self.low, self.high = np.minimum(bounds, 0), np.maximum(bounds, 0)
        if start is None:
            self.beta = np.zeros(bounds.shape)
            self.thresholds = np.zeros((len(features), len(self.boundaries)))
        else:
            self.beta, self.thresholds = start.multipliers * replicas.sign, start.thresholds.copy()
        self.free = (self.low < self.beta) & (self.beta < self.high)
        self.stopped = np.zeros(len(features), dtype=bool)
        self._measure()

    def step(self) -> None:
        """Move the free multipliers towards their optimum, and hold any that meets a bound."""
        width = max(1, self.free.sum(axis=1).max())
        slots = np.argsort(~self.free, axis=1, kind="stable")[:, :width]  # Padded with held rows.
        batch = np.arange(len(slots))[:, None]
        used = self.free[batch, slots]
        targets = np.hstack([self.push[batch, slots] * used, self.imbalance])
        move = solve_each(self._equations(slots, used), targets)

        # The multipliers sum to zero, so a lone free one stays put whatever rounding says.
        change = move[:, :width] * (used.sum(axis=1, keepdims=True) > 1)
        beta = self.beta[batch, slots]
        low, high = self.low[batch, slots], self.high[batch, slots]
        bound = np.where(change > 0, high, low)
        moving = np.abs(change) > self.rounding
        reach = np.divide(bound - beta, change, out=np.full(beta.shape, np.inf), where=moving)
        length = reach.min(axis=1, keepdims=True).clip(max=1)
        held = reach <= length
        self.beta[batch, slots] = np.where(held, bound, (beta + length * change).clip(low, high))
        self.thresholds += length * move[:, width:]
        self.free[batch, slots] = used & ~held
        self.stopped = length[:, 0] < 1
        self._measure()

    def free_the_most_pushed(self) -> np.ndarray:
        """Free a multiplier wherever the last step was whole. Return which problems are solved."""
        can_follow = np.where(self.push > 0, self.beta < self.high, self.beta > self.low)
        force = np.abs(self.push) * (can_follow | self.free)
        unsolved = force.max(axis=1) > MARGIN_TOLERANCE
        which = np.flatnonzero(unsolved & ~self.stopped)
        self.free[which, force.argmax(axis=1)[which]] = True
        return ~unsolved & (np.abs(self.imbalance) <= self.rounding).all(axis=1)

    def keep(self, which: np.ndarray) -> None:
        self.features, self.damping = self.features[which], self.damping[which]
        self.low, self.high, self.free = self.low[which], self.high[which], self.free[which]
        self.beta, self.thresholds = self.beta[which], self.thresholds[which]
        self._measure()

    def _measure(self) -> None:
        """Find by how much each optimality condition is missed."""
        beta = self.beta.reshape(*self.thresholds.shape, -1)
        scores = multiply_each(self.features, multiply_each(self.features.mT, beta.sum(axis=1)))
        excess = scores[:, None, :] - self.thresholds[:, :, None]
        self.push = self.replicas.sign - excess.reshape(self.beta.shape)
        self.imbalance = self.thresholds @ self.penalty + beta.sum(axis=2)
        self.rounding = _ROUNDING * np.abs(self.beta).sum(axis=1, keepdims=True)

    def _equations(self, slots: np.ndarray, used: np.ndarray) -> np.ndarray:
        """The matrices [[G, −E], [−Eᵀ, −P]] of the free rows, where E marks each one's boundary."""
        size, width = slots.shape
        rows = self.features[np.arange(size)[:, None], self.replicas.source[slots]]
        marks = (self.replicas.boundary[slots][..., None] == self.boundaries) & used[..., None]
        matrix = np.empty((size, *2 * [width + len(self.boundaries)]))
        matrix[:, :width, :width] = rows @ rows.mT * (used[:, :, None] & used[:, None, :])
        np.einsum("bii->bi", matrix)[:, :width] += np.where(used, self.damping, 1)
        matrix[:, :width, width:] = -1.0 * marks
        matrix[:, width:, :width] = -1.0 * marks.mT
        matrix[:, width:, width:] = -self.penalty
        matrix[:, -1, -1] -= ~used[:, 0]  # With no free row, nothing fixes the thresholds' shift.
        return matrix
