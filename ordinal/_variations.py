"""Solving slight variations on a problem whose solution is known.

A solution is described by θ and each row's activity α / c: 0 beyond the margin, 1 short of it, and
in between on it. If a variation leaves every row on its side, it takes no search to solve.
"""

import numpy as np
from scipy.spatial.distance import cdist

from ordinal._solver import Guess, Problem, Solution, finish, solve

_VARIATIONS_PER_PILOT = 25


def try_sides(problem: Problem, theta: np.ndarray, activity: np.ndarray) -> Solution:
    """The solutions if the rows keep their sides. Only those marked exact are right."""
    theta = np.broadcast_to(theta, problem.rows.shape[:2])
    on_margin = (activity > 0) & (activity < 1) & (problem.costs > 0)
    return finish(problem, Guess(theta, activity * problem.costs, on_margin, activity >= 1))


def solve_variations(
    problem: Problem, theta: np.ndarray, activity: np.ndarray, distance: float
) -> Solution:
    """`solve` for variations on one problem, given its `theta` (d,) and `activity` (m,).

    Variations that pull θ alike tend to put the rows on the same sides. So a few pilots are solved
    first, and each of the others tries the sides that its nearest pilot found.
    """
    start = np.tile(theta, (len(problem.costs), 1))
    if len(start) < 12 * _VARIATIONS_PER_PILOT:  # Too few to repay a second search.
        return solve(problem, start, distance)
    pilots = np.arange(0, len(start), _VARIATIONS_PER_PILOT)
    piloted, costs = solve(problem.take(pilots), start[pilots], distance), problem.costs[pilots]
    found = np.where(costs > 0, piloted.multipliers / np.where(costs > 0, costs, 1), activity)
    pull = problem.imbalance(start, activity * problem.costs)
    nearest = cdist(pull, pull[pilots]).argmin(axis=1)

    solution = try_sides(problem, piloted.theta[nearest], found[nearest])
    if (rest := np.flatnonzero(~solution.exact)).size:
        searched = solve(problem.take(rest), start[rest], distance)
        for whole, part in zip(solution, searched, strict=True):
            whole[rest] = part
    return solution
