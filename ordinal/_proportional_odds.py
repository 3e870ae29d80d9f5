"""The proportional-odds model on one score."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit
from sklearn.utils import assert_all_finite, check_consistent_length, column_or_1d

from ordinal._base import varies
from ordinal._labels import class_order, rank, row_weights
from ordinal._warnings import warn_unless_converged

_SLOPE_PRIOR = 10.0  # Its standard deviation, in log-odds per standard deviation of the score.


@dataclass(frozen=True)
class ProportionalOdds:
    """P(class ≤ q) = 1 / (1 + exp(slope × score − cutpoints[q])).

    Attributes
    ----------
    classes : ndarray of shape (k,)
        The classes that the data held, from lowest to highest.
    slope : float
        Not negative.
    cutpoints : ndarray of shape (k - 1,)
        Rising.
    """

    classes: np.ndarray
    slope: float
    cutpoints: np.ndarray

    def probabilities(self, scores: ArrayLike) -> np.ndarray:
        """The probability of each of `classes`, of shape (n, k), from scores (n,)."""
        at_most = expit(self.cutpoints - self.slope * _checked(scores)[:, None])
        return np.diff(at_most, prepend=0, append=1)


def fit_proportional_odds(
    scores: ArrayLike,
    y: ArrayLike,
    *,
    classes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> ProportionalOdds:
    """Fit class probabilities to scores by maximum likelihood.

    A weak normal prior keeps the slope finite when the classes separate. Scores that fall as the
    class rises, or that span less than 1e-6, give a slope of zero and the classes' frequencies.

    Parameters
    ----------
    scores : array-like of shape (n,)
        Held-out scores: a model's scores on its own training rows would make it overconfident.
    y : array-like of shape (n,)
    classes, sample_weight
        As in `OSVM`.
    """
    values, order = _checked(scores), class_order(classes, y)
    check_consistent_length(values, y)
    weights = row_weights(sample_weight, len(values))
    used = weights > 0
    present, ranks = np.unique(rank(y, order)[used], return_inverse=True)
    return ProportionalOdds(order[present], *_most_likely(values[used], ranks, weights[used]))


def _checked(scores: ArrayLike) -> np.ndarray:
    values = column_or_1d(scores, dtype=np.float64)
    assert_all_finite(values, input_name="scores")
    return values


def _most_likely(
    scores: np.ndarray, ranks: np.ndarray, weights: np.ndarray
) -> tuple[float, np.ndarray]:
    """The slope and the cutpoints. The unknowns are the slope, the first cutpoint and the gaps."""
    totals = np.bincount(ranks, weights)
    marginal = logit(totals.cumsum()[:-1] / totals.sum())
    if len(totals) == 1 or not varies(scores):
        return 0.0, marginal
    mean = np.average(scores, weights=weights)
    deviation = np.sqrt(np.average((scores - mean) ** 2, weights=weights))
    standard, k = (scores - mean) / deviation, len(totals)

    def loss(unknowns: np.ndarray) -> tuple[float, np.ndarray]:
        # σ(a) − σ(b) = σ(a) σ(−b) (1 − exp(b − a)), whose logarithm has no cancellation.
        slope, gaps = unknowns[0], unknowns[2:]
        edges = np.r_[-np.inf, unknowns[1:].cumsum(), np.inf]
        upper, lower = edges[ranks + 1] - slope * standard, edges[ranks] - slope * standard
        value = weights @ (log_expit(upper) + log_expit(-lower))
        value += totals[1:-1] @ np.log(-np.expm1(-gaps)) - (slope / _SLOPE_PRIOR) ** 2 / 2

        up, down = weights * expit(-upper), weights * expit(lower)
        by_cutpoint = np.bincount(ranks, up, k)[:-1] - np.bincount(ranks, down, k)[1:]
        by_slope = standard @ (down - up) - slope / _SLOPE_PRIOR**2
        gradient = np.r_[by_slope, by_cutpoint[::-1].cumsum()[::-1]]
        gradient[2:] += totals[1:-1] * np.exp(-gaps) / -np.expm1(-gaps)
        return -value / totals.sum(), -gradient / totals.sum()

    result = minimize(
        loss,
        np.r_[0, np.diff(marginal, prepend=0)],
        jac=True,
        method="L-BFGS-B",
        bounds=[(0, None), (None, None), *[(1e-9, None)] * (k - 2)],
        options={"ftol": 0, "gtol": 1e-10},
    )
    # The line search may give up at rounding error, so the gradient is the test of convergence.
    gradient = np.r_[result.jac[0] if result.x[0] else min(result.jac[0], 0), result.jac[1:]]
    warn_unless_converged(np.abs(gradient).max() < 1e-5)
    slope = float(result.x[0] / deviation)
    return slope, result.x[1:].cumsum() + slope * mean
