"""Synthetic problems, and the papers' optimisation problems written out plainly for cvxopt.

Nothing here uses the library under test.
"""

from typing import NamedTuple

import numpy as np
import pytest

poor_rules_allowed = pytest.mark.filterwarnings(
    "ignore::ordinal.NoRuleWarning",
    "ignore::ordinal.CrossedThresholdsWarning",
    "error::sklearn.exceptions.ConvergenceWarning",
    "error::RuntimeWarning",
)


def synthetic(seed, n=40, p=3, k=4, noise=0.7):
    """Features and ranks 0 to k − 1, cut from a noisy linear score at uneven quantiles."""
    generator = np.random.default_rng(seed)
    X = generator.normal(size=(n, p))
    score = X @ generator.uniform(0.5, 1.5, p) + noise * generator.normal(size=n)
    quantiles = (np.arange(1, k) + generator.uniform(-0.3, 0.3, k - 1)) / k
    return X + 2, np.digitize(score, np.quantile(score, quantiles))


def uneven_weights(seed, n):
    return np.random.default_rng(seed).uniform(0.3, 3, n)


class SoftMargin(NamedTuple):
    """Minimise ½ vᵀ quadratic v + costs · ξ subject to constraints · v ≥ 1 − ξ and ξ ≥ 0."""

    quadratic: np.ndarray
    constraints: np.ndarray
    costs: np.ndarray

    def objective(self, v):
        return v @ self.quadratic @ v / 2 + self.costs @ np.maximum(0, 1 - self.constraints @ v)

    def solve(self):
        cvxopt = pytest.importorskip("cvxopt")
        m, d = self.constraints.shape
        P = np.pad(self.quadratic, (0, m))
        G = np.block([[-self.constraints, -np.eye(m)], [np.zeros((m, d)), -np.eye(m)]])
        result = cvxopt.solvers.qp(
            cvxopt.sparse(cvxopt.matrix(P)),
            cvxopt.matrix(np.r_[np.zeros(d), self.costs]),
            cvxopt.sparse(cvxopt.matrix(G)),
            cvxopt.matrix(np.r_[-np.ones(m), np.zeros(m)]),
            options={"show_progress": False, "abstol": 1e-10, "reltol": 1e-12, "feastol": 1e-9},
        )
        assert result["relative gap"] < 1e-8
        return np.array(result["x"])[:d, 0]


def equation_11(X, y, costs, h=100, s=None):
    """The oSVM paper's problem in v = (w, b), with its numbering of classes from 1."""
    p, k = X.shape[1], y.max() + 1
    s = s or k - 1
    unit = np.eye(k - 1)
    quadratic = np.zeros((p + k - 1, p + k - 1))
    quadratic[:p, :p] = np.eye(p)
    constraints, row_costs = [], []
    for q in range(1, k):
        quadratic[p:, p:] += np.outer(unit[q - 1] - unit[0], unit[q - 1] - unit[0]) / h**2
        for j in range(max(1, q - s + 1), min(k, q + s) + 1):
            for i in np.flatnonzero(y + 1 == j):
                constraints.append((-1 if j <= q else 1) * np.r_[X[i], unit[q - 1]])
                row_costs.append(costs[i])
    return SoftMargin(quadratic, np.array(constraints), np.array(row_costs, dtype=float))


def unknowns(model):
    """A fitted linear model as the paper's (w, b)."""
    return np.r_[model.coef_, -model.thresholds_]
