"""The data replication method: k ordered classes as one two-class problem.

A row is copied once for each boundary q within s classes of its own. With θ = (w, t), the copy's
constraint is  sign × (wᵀx − t_q) ≥ 1 − ξ,  where the sign is + above the boundary and − below it.
The thresholds t are the paper's −b.
"""

from typing import NamedTuple

import numpy as np

from ordinal._screening import solve_tall
from ordinal._solver import Problem, solve
from ordinal._warnings import warn_unless_converged


class Replicas(NamedTuple):
    source: np.ndarray  # (m,): the row that was copied.
    boundary: np.ndarray  # (m,): boundary q parts rank q from rank q + 1.
    sign: np.ndarray  # (m,)


class Rules(NamedTuple):
    """A batch of fitted rules."""

    w: np.ndarray  # (B, p)
    thresholds: np.ndarray  # (B, k − 1)
    multipliers: np.ndarray  # (B, m), in the order of the replicas.
    converged: np.ndarray  # (B,)


def replicate(ranks: np.ndarray, s: int | None) -> Replicas:
    """The constraints of equation 7, for ranks 0 to k − 1."""
    above = ranks - np.arange(ranks.max())[:, None] - 0.5
    boundary, source = np.nonzero(np.abs(above) < (s or np.inf))
    return Replicas(source, boundary, np.sign(above[boundary, source]))


def column_scale(features: np.ndarray) -> np.ndarray:
    """Divisors (..., p) that bring large columns down to the size that the solver expects.

    They change the variables and not the problem, as the penalty is divided to match.
    """
    mean_squares = np.einsum("...np,...np->...p", features, features) / features.shape[-2]
    return np.sqrt(np.maximum(mean_squares, 1))


def constraint_rows(features: np.ndarray, replicas: Replicas) -> np.ndarray:
    """The rows sign × (x, −e_q), of shape (..., p + k − 1, m), from features (..., n, p)."""
    p, m = features.shape[-1], len(replicas.source)
    rows = np.zeros((*features.shape[:-2], p + replicas.boundary.max() + 1, m))
    rows[..., :p, :] = features.mT.take(replicas.source, axis=-1) * replicas.sign
    rows[..., p + replicas.boundary, np.arange(m)] = -replicas.sign
    return rows


def penalty(ridge: np.ndarray, n_boundaries: int, h: float) -> np.ndarray:
    """The matrices (B, d, d) of  Σⱼ ridgeⱼ wⱼ² + Σ_q (t_q − t₁)² / h²,  as in equation 11."""
    size, p = ridge.shape
    units = np.eye(n_boundaries)
    differences = units[1:] - units[0]
    matrices = np.zeros((size, p + n_boundaries, p + n_boundaries))
    matrices[:, np.arange(p), np.arange(p)] = ridge
    matrices[:, p:, p:] = differences.T @ differences / h**2
    return matrices


def best_shifts(
    margins: np.ndarray, sign: np.ndarray, costs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The ends (B,) of the interval of shifts to all thresholds that minimise the hinge loss.

    Nothing penalises a common shift, so the optimum can be a whole interval, and a rule takes its
    midpoint. The loss is piecewise linear in the shift: its slope starts at minus the cost of the
    rows below, and rises by a row's cost where that row meets its margin.
    """
    kinks = sign * (margins - 1)
    order, batch = kinks.argsort(axis=1), np.arange(len(kinks))
    below = (costs @ (sign < 0))[:, None]
    slopes = costs[batch[:, None], order].cumsum(axis=1) - below  # Just after each kink.
    level = 1e-11 * below
    low = kinks[batch, order[batch, (slopes >= -level).argmax(axis=1)]]
    high = kinks[batch, order[batch, (slopes > level).argmax(axis=1)]]
    low[below[:, 0] == 0] = -np.inf
    high[slopes[:, -1] <= level[:, 0]] = np.inf
    return low, high


def fit_rules(
    features: np.ndarray,
    replicas: Replicas,
    costs: np.ndarray,
    h: float,
    start: Rules | None = None,
    distance: float = 1.0,
) -> Rules:
    """Solve equation 11 for a batch of training sets that share their labels.

    Parameters
    ----------
    features : ndarray of shape (B, n, p)
        Best centred. A column of zeros gets no weight, which pads a batch.
    replicas : Replicas
    costs : ndarray of shape (B, n)
        Zero leaves a row out, but every class must keep a row in every problem.
    h : float
    start, distance
        Rules to start from, and roughly how far their scores are from the optimal ones.
    """
    _, n, p = features.shape
    if p > n:
        # w lies in the span of the rows, so wide data need only n unknowns.
        basis, triangle = np.linalg.qr(features.mT)
        if start is not None:
            start = start._replace(w=np.einsum("bp,bpn->bn", start.w, basis))
        rules = fit_rules(triangle.mT, replicas, costs, h, start, distance)
        return rules._replace(w=np.einsum("bpn,bn->bp", basis, rules.w) * features.any(axis=1))

    scale = column_scale(features)
    problem = Problem(
        constraint_rows(features / scale[:, None, :], replicas),
        costs[:, replicas.source],
        penalty(scale**-2, replicas.boundary.max() + 1, h),
    )
    if start is None:
        solution = solve_tall(problem) if len(costs) == 1 and costs.all() else solve(problem)
    else:
        solution = solve(problem, np.hstack([start.w * scale, start.thresholds]), distance)
    low, high = best_shifts(problem.margins(solution.theta), replicas.sign, problem.costs)
    w = solution.theta[:, :p] / scale * features.any(axis=1)
    thresholds = solution.theta[:, p:] + (low + high)[:, None] / 2
    return Rules(w, thresholds, solution.multipliers, solution.converged)


def fit_two_classes(
    features: np.ndarray, is_higher: np.ndarray, costs: np.ndarray
) -> tuple[np.ndarray, float]:
    """The ordinary SVM's w and threshold, from features (n, p)."""
    svm = fit_rules(features[None], replicate(is_higher.astype(int), s=None), costs[None], h=1)
    warn_unless_converged(svm.converged)
    return svm.w[0], svm.thresholds.item()
