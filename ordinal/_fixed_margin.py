"""Shashua and Levin's fixed-margin model."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ordinal._base import ThresholdClassifier, TrainingSet
from ordinal._limits import check_constraints
from ordinal._replication import column_scale, constraint_rows, penalty, replicate
from ordinal._solver import Guess, Problem, Solution, finish, solve
from ordinal._thresholds import hinge_thresholds
from ordinal._warnings import warn_unless_converged

try:
    import cvxopt
except ModuleNotFoundError:  # It has no wheels for Python 3.15.
    cvxopt = None

_OPTIONS = {"show_progress": False, "abstol": 1e-10, "reltol": 1e-10, "feastol": 1e-9}


class FixedMarginSVM(ThresholdClassifier):
    """Parallel boundaries, each constrained by its two neighbouring classes alone [1]_.

    Solves, with cvxopt::

        minimise    ½ ‖w‖² + Σ_q Σᵢ Cᵢ ξᵢq
        subject to  wᵀxᵢ − t_q ≤ −1 + ξᵢq   for xᵢ in class q
                    wᵀxᵢ − t_q ≥ +1 − ξᵢq   for xᵢ in class q + 1,   ξᵢq ≥ 0

    A threshold that this leaves free over an interval takes its midpoint. Nothing keeps the
    thresholds in order. The parameters and attributes are as in linear `OSVM`.

    References
    ----------
    .. [1] A. Shashua and A. Levin, "Ranking with large margin principle: two approaches",
       NIPS 15, 2002.
    """

    def _fit(self, data: TrainingSet) -> None:
        replicas, p = replicate(data.ranks, s=1), data.features.shape[1]
        check_constraints(
            "The fixed-margin model", len(replicas.source), p + len(self.classes_) - 1
        )
        scale = column_scale(data.features)
        problem = Problem(
            constraint_rows(data.features / scale, replicas)[None],
            data.costs[None, replicas.source],
            penalty(scale[None] ** -2, len(self.classes_) - 1, h=np.inf),
        )
        solution = _solve_with_cvxopt(problem) if cvxopt else solve(problem)
        warn_unless_converged(solution.converged)
        w = solution.theta[0, :p] / scale
        self._set_linear_rule(data, w, hinge_thresholds(data.features @ w, replicas, data.costs))


def _solve_with_cvxopt(problem: Problem) -> Solution:
    """Solve the primal in (θ, ξ), whose inequalities are −aᵢᵀθ − ξᵢ ≤ −1 and −ξᵢ ≤ 0."""
    (rows,), (costs,), (ridge,) = problem
    d, m = rows.shape
    minus_identity = cvxopt.spmatrix(-1.0, range(m), range(m))
    nothing = cvxopt.spmatrix([], [], [], (m, d))
    try:
        result = cvxopt.solvers.qp(
            cvxopt.spdiag(cvxopt.matrix(np.r_[ridge.diagonal(), np.zeros(m)])),
            cvxopt.matrix(np.r_[np.zeros(d), costs]),
            cvxopt.sparse([[cvxopt.matrix(-rows.T), nothing], [minus_identity, minus_identity]]),
            cvxopt.matrix(np.r_[-np.ones(m), np.zeros(m)]),
            kktsolver=partial(_newton_solver, problem),
            options=_OPTIONS,
        )
    except (ValueError, ArithmeticError):  # Rounding can push cvxopt's iterate out of bounds.
        return solve(problem)
    theta = np.array(result["x"][:d]).T
    primal, dual = (np.array(result[name]).reshape(2, 1, m) for name in "sz")

    # Ties are decided at 1e-6, which an interior point does not always reach on its own.
    no_surplus, no_slack = primal < dual / np.minimum(costs, dual[0].max())
    exact = finish(problem, Guess(theta, dual[0], no_surplus & no_slack, no_surplus & ~no_slack))
    # On very ill-scaled problems cvxopt stalls short of the optimum.
    return exact if exact.exact[0] else solve(problem)


def _newton_solver(problem: Problem, scaling: dict) -> Callable[..., None]:
    """cvxopt's `kktsolver`: its own takes quadratic time, where eliminating ξ takes linear."""
    rows = problem.rows[0]
    root = np.array(scaling["di"]).reshape(2, -1)
    of_margin, of_slack = weights = root**2
    both = of_margin + of_slack
    curvature = problem.curvature((of_margin * of_slack / both)[None])[0]

    def solve_in_place(x: cvxopt.matrix, _: cvxopt.matrix, z: cvxopt.matrix) -> None:
        theta, slack = np.split(np.asarray(x)[:, 0], [len(rows)])
        bounds = np.asarray(z).reshape(2, -1)
        slack -= (weights * bounds).sum(axis=0)
        theta[:] = np.linalg.solve(
            curvature, theta - rows @ (of_margin * (bounds[0] + slack / both))
        )
        margins = theta @ rows
        slack[:] = (slack - of_margin * margins) / both
        bounds[:] = -root * (np.stack([margins + slack, slack]) + bounds)

    return solve_in_place
