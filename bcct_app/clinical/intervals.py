"""Shares and differences between groups of patients, with 95% intervals.

Each patient is one independent observation. Whatever the patients cannot determine is NaN.
"""

import math
from collections.abc import Sequence

import numpy as np

from bcct_app.clinical.agreement import CONFIDENCE, Estimate

Paired = tuple[float, float]

_ROUNDING = 1e-12  # Values that are this close differ only by floating-point error.
_UPPER_TAIL = (1 + CONFIDENCE) / 2


def share(count: int, total: int) -> Estimate:
    """With Wilson's score interval, which is sound for small groups and for none or all."""
    from scipy import special

    if not total:
        return Estimate()
    z = float(special.ndtri(_UPPER_TAIL))
    middle = (count + z**2 / 2) / (total + z**2)
    reach = z * math.sqrt(count * (total - count) / total + z**2 / 4) / (total + z**2)
    return Estimate(
        count / total, middle - reach if count else 0, middle + reach if count < total else 1
    )


def difference(first: Estimate, second: Estimate, correlation: float = 0) -> Estimate:
    """The first share less the second, with Newcombe's interval from their Wilson intervals."""

    def reach(one: float, other: float) -> float:
        return math.sqrt(one**2 - 2 * correlation * one * other + other**2)

    value = first.value - second.value
    return Estimate(
        value,
        value - reach(first.value - first.low, second.high - second.value),
        value + reach(first.high - first.value, second.value - second.low),
    )


def paired_difference(*, both: int, first_only: int, second_only: int, neither: int) -> Estimate:
    """`difference` for the same patients on two occasions: Newcombe's method 10 (1998)."""
    total = both + first_only + second_only + neither
    first, second = both + first_only, both + second_only
    association: float = both * neither - first_only * second_only
    if association > 0:  # Without this correction, no change at all would seem certain.
        association = max(association - total / 2, 0)
    margins = math.sqrt(first * (total - first) * second * (total - second))
    correlation = association / margins if margins else 0
    return difference(share(first, total), share(second, total), correlation)


def superiority(first: Sequence[int], second: Sequence[int]) -> Estimate:
    """The chance that a patient of the first group has a better grade than one of the second.

    Each group is its count of each grade, best first, and a tie counts half. The interval is
    Brunner and Munzel's, on the logit scale so that it stays between 0 and 1.
    """
    ours, theirs = np.array(first), np.array(second)
    if not ours.sum() or not theirs.sum():
        return Estimate()
    # For each patient, the share of the other group that the comparison goes our way against.
    wins = np.repeat(1 - (theirs.cumsum() - theirs / 2) / theirs.sum(), ours)
    losses = np.repeat((ours.cumsum() - ours / 2) / ours.sum(), theirs)
    value = float(wins.mean())
    if math.isnan(reach := _welch_reach(wins, losses)):
        return Estimate(value)
    from scipy import special

    reach /= value * (1 - value)
    return Estimate(value, *special.expit(special.logit(value) + np.r_[-reach, reach]).tolist())


def mean(values: Sequence[float]) -> Estimate:
    """With Student's interval."""
    if not values:
        return Estimate()
    value, reach = float(np.mean(values)), _welch_reach(np.array(values))
    return Estimate(value, value - reach, value + reach)


def mean_difference(first: Sequence[float], second: Sequence[float]) -> Estimate:
    """The first mean less the second, with Welch's interval."""
    if not first or not second:
        return Estimate()
    value = float(np.mean(first) - np.mean(second))
    reach = _welch_reach(np.array(first), np.array(second))
    return Estimate(value, value - reach, value + reach)


def adjusted_difference(first: Sequence[Paired], second: Sequence[Paired]) -> Estimate:
    """The first group less the second, at equal baselines: the analysis of covariance.

    Each patient is her baseline and her later value. The estimate is b, with Student's interval,
    in the least-squares fit of `later = a + b * is_first + slope * baseline`.
    """
    if not first or not second:
        return Estimate()
    groups = [np.array(group, dtype=float) for group in (first, second)]
    if not any(np.ptp(group[:, 0]) > _ROUNDING for group in groups):
        return Estimate()  # Nothing shows the slope.
    baseline, later = np.vstack([group - group.mean(axis=0) for group in groups]).T
    baseline_gap, later_gap = groups[0].mean(axis=0) - groups[1].mean(axis=0)
    slope = baseline @ later / (baseline @ baseline)
    value = float(later_gap - slope * baseline_gap)
    residuals, freedom = later - slope * baseline, len(later) - 3
    if freedom < 1 or np.ptp(residuals) < _ROUNDING:
        return Estimate(value)
    weight = 1 / len(first) + 1 / len(second) + baseline_gap**2 / (baseline @ baseline)
    error = math.sqrt(residuals @ residuals / freedom * weight)
    reach = _t_quantile(freedom) * error
    return Estimate(value, value - reach, value + reach)


def _welch_reach(*samples: np.ndarray) -> float:
    """Half the interval of a sum of means. Samples that do not vary say nothing of its width."""
    if min(map(len, samples)) < 2 or max(map(np.ptp, samples)) < _ROUNDING:
        return math.nan
    sizes = np.array([len(sample) for sample in samples])
    variances = np.array([sample.var(ddof=1) for sample in samples]) / sizes
    freedom = variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum()
    return _t_quantile(freedom) * math.sqrt(variances.sum())


def _t_quantile(freedom: float) -> float:
    from scipy import special

    return float(special.stdtrit(freedom, _UPPER_TAIL))
