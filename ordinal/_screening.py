"""Solving with only the rows that can matter.

Near a known point, most rows are far from their margins and stay on their side. Those that are
satisfied can be dropped, and those that are violated can be pooled into their weighted mean, as
Portnoy and Koenker (1997) do for quantile regression. The hinge of a mean is at most the mean of
the hinges, so the small problem is a relaxation: if its solution moves no held row across its
margin, it solves the whole problem.
"""

import numpy as np

from ordinal._simplex import lowest_vertex, solve_one, suits_pivoting
from ordinal._solver import MARGIN_TOLERANCE, Problem, Solution, approach


class Screen:
    """Rows (d, m), ranked by how far θ must move before they change sides."""

    def __init__(self, rows: np.ndarray, theta: np.ndarray) -> None:
        self.rows, self.theta = rows, theta
        self.shortfall = 1 - theta @ rows
        # Moves are measured by their root-mean-square effect on the margins.
        moments = rows @ rows.T / rows.shape[1]
        self.metric = np.linalg.cholesky(moments + 1e-9 * moments.trace() * np.eye(len(rows)))
        whitened = np.linalg.inv(self.metric) @ rows
        leverage = np.sqrt(np.einsum("dm,dm->m", whitened, whitened))
        reach = np.abs(self.shortfall) / np.maximum(leverage, 1e-100)
        self.order = np.argsort(reach)
        self.reach = reach[self.order]

    def split(self, n_free: int) -> tuple[np.ndarray, np.ndarray]:
        """The indices of the `n_free` nearest rows, and of the other rows that are violated."""
        violated = self.shortfall > 0
        violated[self.order[:n_free]] = False
        return self.order[:n_free], np.flatnonzero(violated)

    def holds(self, thetas: np.ndarray, n_free: int) -> np.ndarray:
        """Whether each of `thetas` (B, d) leaves all but the nearest rows on their sides."""
        moves = np.linalg.norm((thetas - self.theta) @ self.metric, axis=1)
        in_reach = self.reach.searchsorted(moves)  # By Cauchy-Schwarz, no further row can cross.
        holds = in_reach <= n_free
        doubtful = np.flatnonzero(~holds)
        if doubtful.size:
            doubtful = doubtful[np.argsort(moves[doubtful])]
            for first in range(0, len(doubtful), 64):
                which = doubtful[first : first + 64]
                held = self.order[n_free : in_reach[which[-1]]]
                kept = (1 - thetas[which] @ self.rows[:, held]) * np.sign(self.shortfall[held])
                holds[which] = kept.min(axis=1) > 0
        return holds

    def count_on_margin(self) -> int:
        return int((np.abs(self.shortfall) <= MARGIN_TOLERANCE).sum())


def solve_tall(problem: Problem) -> Solution:
    """`solve` for one problem, faster when rows far outnumber unknowns.

    A sample of the rows gives a point to screen around. The sample affects only the speed.
    """
    (rows,), (costs,) = problem.rows, problem.costs
    d, m = rows.shape
    n_free = int((d * m) ** (2 / 3))
    if 4 * n_free > m:
        return solve_one(problem)
    rough = _optimum_of_sample(problem, n_free)
    screen = Screen(rows, rough[0])

    n_free += screen.count_on_margin()
    while 2 * n_free < m:
        free, violated = screen.split(n_free)
        pooled_costs = np.zeros(m)
        pooled_costs[violated] = costs[violated]
        total = pooled_costs.sum()
        shares = pooled_costs / (total or 1)
        small = Problem(
            np.column_stack([rows.take(free, axis=1), rows @ shares])[None],
            np.append(costs[free], total)[None],
            problem.penalty,
        )
        solution = solve_one(small, rough, distance=0.3)
        if solution.exact[0] and screen.holds(solution.theta, n_free)[0]:
            multipliers = shares * solution.multipliers[0, -1]
            multipliers[free] = solution.multipliers[0, :-1]
            return solution._replace(multipliers=multipliers[None])
        n_free *= 2
    return solve_one(problem)


def _optimum_of_sample(problem: Problem, size: int) -> np.ndarray:
    """The θ (1, d) of a sample that has one row from each equal share of the cost."""
    running_cost = problem.costs[0].cumsum()
    share = running_cost[-1] / size
    draws = share * (np.arange(size) + np.random.default_rng(0).random(size))
    rows = problem.rows.take(running_cost.searchsorted(draws), axis=2)
    sample = Problem(rows, np.full((1, size), share), problem.penalty)
    return lowest_vertex(sample).theta if suits_pivoting(sample) else approach(sample)
