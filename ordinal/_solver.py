"""The problem behind every estimator, its certificate, and the method that suits any size.

Each problem of a batch is

    minimise over θ    ½ θᵀPθ + Σᵢ cᵢ max(0, 1 − aᵢᵀθ)

with d unknowns and m rows aᵢ. Mehrotra's interior-point method approaches the optimum; the slacks
eliminate, so that a step costs one d × d system. Once it is plain which rows lie on the margin,
those are solved as equations and the optimality conditions are checked on all the others.
"""

from typing import NamedTuple, Protocol

import numpy as np

MAX_STEPS = 200
MARGIN_TOLERANCE = 1e-9
"""How far a row may lie on the wrong side of its margin in an exact solution."""

_BALANCE_TOLERANCE = 1e-14  # Of Pθ = Σ αᵢaᵢ, relative to the size of its terms.
_COLD_DISTANCE = 2.0
_GAP_TO_APPROACH = 1.0
_GAP_TO_TRY_FINISHING = 1e-7
_GAP_TO_CONVERGE = 1e-9
_GAP_TO_STOP = 1e-17


class Hinges(Protocol):
    """What it takes to check a solution, however the rows are stored. See `Problem`."""

    @property
    def costs(self) -> np.ndarray: ...
    @property
    def penalty(self) -> np.ndarray: ...
    def margins(self, theta: np.ndarray) -> np.ndarray: ...
    def imbalance(self, theta: np.ndarray, multipliers: np.ndarray) -> np.ndarray: ...


class Problem(NamedTuple):
    """B problems of one size. Columns should be scaled so that no entry is far above 1."""

    rows: np.ndarray  # (B, d, m): the aᵢ, as columns.
    costs: np.ndarray  # (B, m): the cᵢ. A row of cost zero is absent, which pads a batch.
    penalty: np.ndarray  # (B, d, d): P, positive semi-definite.

    def take(self, which: np.ndarray) -> "Problem":
        return Problem(*(part[which] for part in self))

    def margins(self, theta: np.ndarray) -> np.ndarray:
        """aᵢᵀθ, of shape (B, m)."""
        return (theta[:, None, :] @ self.rows)[:, 0]

    def imbalance(self, theta: np.ndarray, multipliers: np.ndarray) -> np.ndarray:
        """Σ αᵢaᵢ − Pθ, of shape (B, d), which is zero at the optimum."""
        return multiply_each(self.rows, multipliers) - multiply_each(self.penalty, theta)

    def curvature(self, stiffness: np.ndarray) -> np.ndarray:
        """P + Σ Dᵢaᵢaᵢᵀ, of shape (B, d, d), kept from singularity by a rounding error's worth."""
        matrix = self.penalty + (self.rows * stiffness[:, None, :]) @ self.rows.mT
        diagonal = np.einsum("bii->bi", matrix)
        diagonal *= 1 + 1e-15
        diagonal += 1e-100
        return matrix


class Solution(NamedTuple):
    theta: np.ndarray  # (B, d)
    multipliers: np.ndarray  # (B, m): the αᵢ, between 0 and cᵢ.
    exact: np.ndarray  # (B,): the optimality conditions hold to rounding error.
    converged: np.ndarray  # (B,): exact, or else within a relative duality gap of 1e-9.


class Guess(NamedTuple):
    """A point near the optimum, with each row's supposed side of its margin."""

    theta: np.ndarray  # (B, d)
    multipliers: np.ndarray  # (B, m)
    on_margin: np.ndarray  # (B, m)
    violated: np.ndarray  # (B, m): short of the margin, so that αᵢ = cᵢ.


def solve(problem: Problem, start: np.ndarray | None = None, distance: float = 1.0) -> Solution:
    """Solve a batch of problems, each to its own convergence.

    Parameters
    ----------
    problem : Problem
    start : ndarray of shape (B, d), optional
        A warm start, such as the solution of a similar problem.
    distance : float
        Roughly how far the margins at `start` are from the optimal ones. It affects only speed.
    """
    size, unknowns, _ = problem.rows.shape
    solution = Solution(
        np.zeros((size, unknowns)),
        np.zeros(problem.costs.shape),
        exact=np.zeros(size, dtype=bool),
        converged=np.zeros(size, dtype=bool),
    )
    if start is None:
        start, distance = solution.theta, _COLD_DISTANCE
    path = _CentralPath(problem, start, distance)
    best_error = np.full(size, np.inf)
    pending = np.arange(size)

    for _ in range(MAX_STEPS):
        path.step()
        gap = path.relative_gap()
        near = np.flatnonzero(gap < _GAP_TO_TRY_FINISHING)
        if not near.size:
            continue
        which = pending[near]
        subset, guess = path.guess(near)
        finished = finish(subset, guess)
        exact = finished.exact

        # Until it is exact, a problem keeps its best iterate, for late steps can lose precision.
        error = np.where(exact, 0, np.inf)
        if (late := ~exact & (gap[near] < _GAP_TO_CONVERGE)).any():
            imbalance = _relative_imbalance(subset, guess.theta, guess.multipliers)
            error[late] = np.maximum(gap[near], imbalance)[late]
        better = error < best_error[which]
        best_error[which[better]] = error[better]
        for source, chosen in ((guess, better), (finished, exact)):
            solution.theta[which[chosen]] = source.theta[chosen]
            solution.multipliers[which[chosen]] = source.multipliers[chosen]
        solution.exact[which] = exact

        going = ~solution.exact[pending] & (gap > _GAP_TO_STOP)
        if not going.all():
            pending = pending[going]
            path.keep(going)
        if not pending.size:
            break

    unfinished = np.isinf(best_error[pending])
    solution.theta[pending[unfinished]] = path.theta[unfinished]
    solution.multipliers[pending[unfinished]] = path.dual[0, unfinished]
    solution.multipliers[problem.costs == 0] = 0
    solution.converged[:] = best_error < _GAP_TO_CONVERGE
    return solution


def approach(problem: Problem) -> np.ndarray:
    """A rough θ, of shape (B, d), in a third of the steps that `solve` takes."""
    path = _CentralPath(problem, np.zeros(problem.rows.shape[:2]), _COLD_DISTANCE)
    for _ in range(MAX_STEPS):
        path.step()
        if (path.relative_gap() < _GAP_TO_APPROACH).all():
            break
    return path.theta


def finish(problem: Problem, guess: Guess) -> Solution:
    """Solve the rows supposed on the margin as equations, and check the supposition.

    The method of multipliers does it, because tied rows make the equations redundant. A row's
    stiffness follows the room that its multiplier has to move. A trace of damping keeps rounding
    errors from moving θ where the objective is flat.
    """
    room = np.minimum(guess.multipliers, problem.costs - guess.multipliers).clip(0)
    stiffness = 1e8 * room * guess.on_margin
    damping = 1e-12 * guess.multipliers.sum(axis=1)[:, None, None] * np.eye(guess.theta.shape[1])
    curvature = problem.curvature(stiffness) + damping
    theta = guess.theta
    multipliers = np.where(guess.on_margin, guess.multipliers, problem.costs * guess.violated)
    for _ in range(3):
        multipliers = multipliers + stiffness * (1 - problem.margins(theta))
        move = solve_each(curvature, problem.imbalance(theta, multipliers))
        multipliers -= stiffness * problem.margins(move)
        theta = theta + move
    return certify(problem, theta, multipliers)


def certify(problem: Hinges, theta: np.ndarray, multipliers: np.ndarray) -> Solution:
    """Check the optimality conditions. Whatever method found it, only this calls a point exact."""
    multipliers = np.minimum(np.maximum(multipliers, 0), problem.costs)
    shortfall = 1 - problem.margins(theta)
    misplaced = (shortfall > MARGIN_TOLERANCE) & (multipliers < problem.costs)
    misplaced |= (shortfall < -MARGIN_TOLERANCE) & (multipliers > 0)
    exact = ~misplaced.any(axis=1)
    exact &= _relative_imbalance(problem, theta, multipliers) < _BALANCE_TOLERANCE
    return Solution(theta, multipliers, exact, converged=exact.copy())


class _CentralPath:
    """The interior-point iterates of a batch.

    `dual` stacks each row's α and c − α, and `primal` its surplus over the margin and its slack.
    All are positive, and the products `dual * primal` fall to zero together.
    """

    def __init__(self, problem: Problem, theta: np.ndarray, distance: float) -> None:
        self.present = problem.costs > 0
        typical = problem.costs.sum(axis=1, keepdims=True) / self.present.sum(axis=1, keepdims=True)
        if not self.present.all():
            problem = problem._replace(rows=problem.rows * self.present[:, None, :])
        self.problem = problem
        # An absent row becomes 0ᵀθ ≥ −1, which holds whatever θ is.
        self.targets = np.where(self.present, 1.0, -1.0)
        costs = np.where(self.present, problem.costs, typical)

        # Start with every product equal, which leaves only the imbalance to be mended.
        product = distance * typical
        pull = costs * (self.targets - problem.margins(theta)) / (2 * product)
        tilt = np.clip(pull / (1 + np.sqrt(1 + pull**2)), -1 + 1e-12, 1 - 1e-12)
        self.theta = theta.copy()
        self.dual = costs / 2 * np.stack([1 + tilt, 1 - tilt])
        self.primal = product / self.dual
        self.vanishing = np.zeros(self.dual.shape, dtype=bool)

    def step(self) -> None:
        """Take one predictor-corrector step. Changes are relative to the current values."""
        problem, dual, primal = self.problem, self.dual, self.primal
        products = dual * primal
        gap = _total(products)
        reciprocal = 1 / dual
        stiffness = 1 / np.einsum("sbm,sbm->bm", primal, reciprocal)
        curvature = problem.curvature(stiffness)
        shortfall = self.targets - problem.margins(self.theta)
        reciprocal[1] *= -1  # c − α moves against α.

        def newton(residual: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            move = solve_each(
                curvature, problem.imbalance(self.theta, dual[0] + stiffness * residual)
            )
            return move, reciprocal * (stiffness * (residual - problem.margins(move)))

        _, dual_change = newton(shortfall)
        primal_change = -1 - dual_change
        length = _longest_step(dual_change, primal_change)
        second_order = products * dual_change * primal_change
        shrinkage = 1 - length + length**2 * _total(second_order) / gap
        centre = shrinkage**3 * gap / (2 * dual.shape[2])
        # After a short predictor the full second-order term would overshoot.
        aim = centre[:, None] - np.sqrt(length)[:, None] * second_order

        move, dual_change = newton(shortfall + np.einsum("sbm,sbm->bm", aim, reciprocal))
        primal_change = aim / products - 1 - dual_change
        length = 0.995 * _longest_step(dual_change, primal_change)[:, None]
        self.theta += length * move
        dual *= 1 + length * dual_change
        primal *= 1 + length * primal_change
        # Which of a pair falls faster tells which is bound for zero, at any scale (Tapia's test).
        self.vanishing = primal_change < dual_change

    def relative_gap(self) -> np.ndarray:
        """The duality gap over Σ αᵢ, which is between the objective and twice the objective."""
        return np.einsum("sbm,sbm->b", self.dual, self.primal) / self.dual[0].sum(axis=1)

    def guess(self, which: np.ndarray) -> tuple[Problem, Guess]:
        present = self.present[which]
        no_surplus, no_slack = self.vanishing[:, which]
        return self.problem.take(which), Guess(
            self.theta[which],
            multipliers=self.dual[0, which] * present,
            on_margin=no_surplus & no_slack & present,
            violated=no_surplus & ~no_slack,
        )

    def keep(self, which: np.ndarray) -> None:
        self.problem = self.problem.take(which)
        self.present, self.targets = self.present[which], self.targets[which]
        self.theta = self.theta[which]
        self.dual, self.primal = self.dual[:, which], self.primal[:, which]


def _relative_imbalance(problem: Hinges, theta: np.ndarray, multipliers: np.ndarray) -> np.ndarray:
    size = multipliers.sum(axis=1) + multiply_each(np.abs(problem.penalty), np.abs(theta)).max(
        axis=1
    )
    return np.abs(problem.imbalance(theta, multipliers)).max(axis=1) / np.maximum(size, 1e-300)


def _longest_step(dual_change: np.ndarray, primal_change: np.ndarray) -> np.ndarray:
    """The longest step, up to 1, that leaves every variable positive."""
    steepest = np.minimum(dual_change, primal_change).min(axis=(0, 2))
    return 1 / np.maximum(-steepest, 1)


def _total(values: np.ndarray) -> np.ndarray:
    return np.einsum("sbm->b", values)


def multiply_each(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Each matrix (B, m, d) times its own vector (B, d), of shape (B, m)."""
    return (matrices @ vectors[..., None])[..., 0]


def solve_each(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """The x (B, d) with `matrix @ x = vector`, for symmetric matrices (B, d, d)."""
    try:
        return np.linalg.solve(matrices, vectors[..., None])[..., 0]
    except np.linalg.LinAlgError:  # Rounding left a pivot of exactly zero.
        return multiply_each(np.linalg.pinv(matrices, hermitian=True), vectors)
