"""Beale's simplex method, for one of `_solver`'s problems with few unknowns.

The objective is piecewise quadratic, with a kink at each row's margin. A basis of d equations holds
θ in place. A pivot releases one, and follows the edge that the others leave to its lowest point,
across any number of kinks. If that point is a kink, its row joins the basis. If not, an artificial
equation does, which keeps later edges from undoing the gain.

At a vertex, each row outside the basis has αᵢ = cᵢ if it is short of its margin, and 0 if not. With
the edges as the rows of E, the multipliers that the basis needs to make Pθ = Σ αᵢaᵢ are

    λ = E (Pθ − Σ αᵢaᵢ),   summed over the rows outside it.

The vertex is the optimum if 0 ≤ λⱼ ≤ cⱼ for every equation j, where an artificial one has cⱼ = 0.

A pivot solves no linear system, so it costs a fraction of an interior-point step. But pivots grow
in number with the unknowns, and gather rounding errors. Their answer counts only once certified.

E. M. L. Beale, "On quadratic programming", Naval Research Logistics Quarterly 6, 1959.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg.blas import dasum, daxpy, dger
from scipy.linalg.lapack import dposv

from ordinal._solver import Hinges, Problem, Solution, certify, multiply_each, solve

PIVOTS_PER_UNKNOWN = 12
"""Several times as many as a problem usually needs."""

LEVEL = 3e-16
"""A slope that is only rounding error, relative to Σ αᵢ."""

ARTIFICIAL = -1
"""Stands for the row of an artificial equation."""

IN_BASIS = -np.inf
"""Stands for the shortfall of a row in the basis, which then neither pulls nor is ever reached."""

_MAX_UNKNOWNS, _MAX_ROWS = 12, 5_000  # Beyond either, the interior-point method is quicker.
_JITTER = 1e-11  # Well above rounding error, and well below the certificate's `MARGIN_TOLERANCE`.

# These shape the start, and so affect only the speed.
_REWEIGHTINGS = 3
_LEAST_DISTANCE = 0.03  # Keeps a row on its margin from taking all the weight.
_STRIDES = np.array([[1.0], [2.0], [3.0], [5.0]])


class Vertex(NamedTuple):
    """Where each problem of a batch stands between pivots."""

    theta: np.ndarray  # (B, d)
    shortfall: np.ndarray  # (B, m): 1 − aᵢᵀθ, jittered.
    basis: np.ndarray  # (B, d): each equation's row.
    edges: np.ndarray  # (B, d, d): edge j changes equation j by 1, and no other.

    def take(self, which: np.ndarray) -> "Vertex":
        return Vertex(*(part[which] for part in self))


def solve_one(problem: Problem, start: np.ndarray | None = None, distance: float = 1.0) -> Solution:
    """`solve` for a batch of one, by pivoting where that is quicker."""
    if suits_pivoting(problem):
        solution = solution_at(problem, lowest_vertex(problem, start))
        if solution.exact[0]:
            return solution
    return solve(problem, start, distance)


def suits_pivoting(problem: Problem) -> bool:
    _, d, m = problem.rows.shape
    return d <= _MAX_UNKNOWNS and m <= _MAX_ROWS


@np.errstate(all="ignore")  # Pivots that break down leave a point that is not certified.
def lowest_vertex(problem: Problem, start: np.ndarray | None = None) -> Vertex:
    """Where pivoting from `start` (1, d) ends for a batch of one: as a rule, at the optimum."""
    (rows,), (costs,), (penalty,) = problem
    theta = _rough_optimum(rows, costs, penalty) if start is None else start[0]
    simplex = _Simplex(rows, costs, penalty, theta)
    for _ in range(PIVOTS_PER_UNKNOWN * len(theta)):
        if not simplex.pivot():
            break
    return simplex.vertex()


@np.errstate(all="ignore")
def solution_at(problem: Hinges, vertex: Vertex) -> Solution:
    """Take the jitter out of a batch of vertices, find their multipliers λ, and certify them."""
    batch, slots = np.nonzero(vertex.basis != ARTIFICIAL)
    on_margin = batch, vertex.basis[batch, slots]
    errors = np.zeros(vertex.theta.shape)
    errors[batch, slots] = 1 - problem.margins(vertex.theta)[on_margin]
    theta = vertex.theta + multiply_each(vertex.edges.mT, errors)

    multipliers = problem.costs * (vertex.shortfall > 0)
    needed = multiply_each(vertex.edges, -problem.imbalance(theta, multipliers))
    multipliers[on_margin] = needed[batch, slots]
    return certify(problem, theta, multipliers)


class _Simplex:
    """The vertex of one problem, with rows (d, m), costs (m,) and penalty (d, d).

    On arrays this small, `dot` and BLAS take half the operators' time.
    """

    def __init__(
        self, rows: np.ndarray, costs: np.ndarray, penalty: np.ndarray, theta: np.ndarray
    ) -> None:
        self.rows, self.costs, self.penalty = rows, costs, penalty
        self.theta = theta.copy()
        # Unequal margins break the ties of rounded data, among which pivots could circle.
        self.shortfall = 1 - theta.dot(rows) + _JITTER * np.sin(np.arange(1, len(costs) + 1))
        self.basis = np.full(len(theta), ARTIFICIAL)
        self.basis_costs = np.zeros(len(theta))
        self.edges = np.eye(len(theta))

    def vertex(self) -> Vertex:
        return Vertex(self.theta[None], self.shortfall[None], self.basis[None], self.edges[None])

    def pivot(self) -> bool:
        """Follow the edge that falls fastest, and return whether any went downhill."""
        multipliers = self.costs * (self.shortfall > 0)
        restoring = self.penalty.dot(self.theta)
        # These are the λ. One that is out of its bounds marks a way down.
        needed = self.edges.dot(restoring - self.rows.dot(multipliers))
        descents = np.maximum(-needed, needed - self.basis_costs)
        slot = descents.argmax()
        edge = self.edges[slot] if needed[slot] < 0 else -self.edges[slot]
        total = dasum(multipliers) + self.theta.dot(restoring)
        if descents[slot] <= LEVEL * total * edge.dot(edge) ** 0.5:
            return False

        rates, bend = edge.dot(self.rows), self.penalty.dot(edge)
        length, row = self._lowest_point(descents[slot], max(edge.dot(bend), 0), rates)
        if not length > 0:
            return False
        if self.basis[slot] != ARTIFICIAL:
            self.shortfall[self.basis[slot]] = 0
        self.theta = daxpy(edge, self.theta, a=length)
        self.shortfall = daxpy(rates, self.shortfall, a=-length)
        if row == ARTIFICIAL:
            self._exchange(slot, row, bend / bend.dot(bend) ** 0.5, cost=0)
        else:
            self._exchange(slot, row, self.rows[:, row], self.costs[row])
            self.shortfall[row] = IN_BASIS
        return True

    def _lowest_point(
        self, descent: float, curvature: float, rates: np.ndarray
    ) -> tuple[float, int]:
        """How far an edge goes downhill, and the row whose kink ends the descent, if one does.

        The slope starts at −`descent`. It rises by `curvature` for each unit of length, and at each
        kink by the row's cost times the rate at which its margin changes.
        """
        nearness = rates / self.shortfall  # 1 / the distance to a kink, and negative behind us.
        row = nearness.argmax()
        while descent * nearness[row] > curvature:
            descent -= self.costs[row] * abs(rates[row])
            if descent * nearness[row] <= curvature:
                return 1 / nearness[row], row
            nearness[row] = 0
            row = nearness.argmax()
        return descent / curvature if curvature > 0 else 0, ARTIFICIAL

    def _exchange(self, slot: np.intp, row: int, equation: np.ndarray, cost: float) -> None:
        """Put an equation in the basis, and turn the other edges so that they leave it alone."""
        self.basis[slot], self.basis_costs[slot] = row, cost
        changes = self.edges.dot(equation)
        edge = self.edges[slot] / changes[slot]
        self.edges = dger(-1, edge, changes, a=self.edges.T).T  # Less outer(changes, edge).
        self.edges[slot] = edge


def _rough_optimum(rows: np.ndarray, costs: np.ndarray, penalty: np.ndarray) -> np.ndarray:
    """A start (d,) that saves many pivots, by iteratively reweighted least squares.

    Each round replaces every hinge by the parabola that touches it at the last round's shortfall.
    The parabolas are too cautious, so the round takes the best of several multiples of their move.
    """
    theta = np.zeros(len(rows))
    for _ in range(_REWEIGHTINGS):
        distances = np.abs(1 - theta.dot(rows)) + _LEAST_DISTANCE
        weighted = rows * (costs / distances)
        _, lowest, failed = dposv(2 * penalty + weighted.dot(rows.T), weighted.dot(1 + distances))
        if failed:
            break
        trials = theta + _STRIDES * (lowest - theta)
        losses = np.maximum(1 - trials.dot(rows), 0).dot(costs)
        theta = trials[(losses + np.vecdot(trials.dot(penalty), trials) / 2).argmin()]
    return theta
