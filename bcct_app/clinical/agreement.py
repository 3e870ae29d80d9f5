"""How far raters agree beyond chance, with 95% intervals.

`ratings` has a row for each case and a column for each rater, with NaN where there is no rating.
Ordered categories are numbers, and the distance between two is their difference, so a category
that nobody used does not shorten it. `groups` names the cases that are not independent, such as
one patient's visits: it widens or narrows the interval and leaves the value alone.

A coefficient is NaN where it is undefined: no case was rated twice, or every rating is the same.
Intervals need at least two groups. They describe other cases before these same raters, and the
ICC's describes other raters too.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bcct_app.clinical.variance import Components

CONFIDENCE = 0.95
_LIMITS_IN_DEVIATIONS = 1.96
_POWERS = {None: 0, "linear": 1, "quadratic": 2}
_LEVELS = {"nominal": None, "ordinal": "quadratic", "interval": "quadratic"}


class Estimate(NamedTuple):
    value: float = math.nan
    low: float = math.nan
    high: float = math.nan
    standard_error: float = math.nan


class Limits(NamedTuple):
    """The mean difference, and the range in which 95% of differences are expected."""

    bias: Estimate = Estimate()
    lower: float = math.nan
    upper: float = math.nan


def icc(values: ArrayLike, *, groups: ArrayLike | None = None) -> Estimate:
    """ICC(2,1): the absolute agreement of single measurements, with McGraw and Wong's F interval.

    Every case with two or more values counts, whoever gave them. The F interval takes the cases
    to be independent and normal. With `groups`, each end moves out to that of a jackknife over
    the groups, where that is further, and there is a standard error.
    """
    table = _table(values, "values")
    owners = _owners(groups, len(table))
    paired = (~np.isnan(table)).sum(axis=1) > 1
    table, owners = table[paired], owners[paired]
    if not len(table) or np.nanmin(table) == np.nanmax(table):
        return Estimate()

    by_group = _sum_by(owners, Components.sums_of_each_case(table))
    total = by_group.sum(axis=0)
    components = Components(total)
    value = float(components.icc())
    if math.isnan(value) or len(by_group) < 2:
        return Estimate(value)
    if value == 1:
        return Estimate(1.0, 1.0, 1.0)
    low, high = components.f_interval(CONFIDENCE)
    if not low <= value <= high:  # Far below zero, its degrees of freedom vanish.
        return Estimate(value)
    if groups is None:
        return Estimate(value, low, high)

    n = len(by_group)
    error = math.sqrt((n - 1) * Components(total - by_group).icc().var())
    if math.isnan(error):  # It all rests on one group.
        return Estimate(value)
    # The share of the variance that is disagreement is skewed, and its logarithm much less so.
    share = 1 - value
    with np.errstate(over="ignore"):
        factor = float(np.exp(_margin(error, n) / share))
    low = min(low, max(1 - share * factor, -1))
    return Estimate(value, low, max(high, 1 - share / factor), error)


def bland_altman(first: ArrayLike, second: ArrayLike, *, groups: ArrayLike | None = None) -> Limits:
    """The first less the second, on the cases that have both."""
    table = _table(np.column_stack([first, second]), "first and second")
    differences = table[:, 0] - table[:, 1]
    paired = ~np.isnan(differences)
    differences, owners = differences[paired], _owners(groups, len(table))[paired]
    if not len(differences):
        return Limits()
    bias = float(differences.mean())
    by_group = _sum_by(owners, differences - bias) / len(differences)
    if (n := len(by_group)) < 2:
        return Limits(Estimate(bias))
    error = math.sqrt(n / (n - 1) * (by_group**2).sum())
    margin = _margin(error, n)
    reach = _LIMITS_IN_DEVIATIONS * float(differences.std(ddof=1))
    return Limits(Estimate(bias, bias - margin, bias + margin, error), bias - reach, bias + reach)


def fleiss_kappa(
    ratings: ArrayLike, *, weights: str | None = None, groups: ArrayLike | None = None
) -> Estimate:
    """Fleiss's kappa, or with "linear" or "quadratic" weights its weighted form.

    Gaps and the standard error follow Gwet: a case rated once informs only the chance agreement,
    and the variance is that of each case's linearised contribution.
    """
    categories, counts = _counts(ratings)
    distances = _distances(categories, weights)
    owners = _owners(groups, len(counts))
    rated = counts.any(axis=1)
    counts, owners = counts[rated], owners[rated]
    raters = counts.sum(axis=1)
    paired = raters > 1
    if not paired.any() or len(categories) < 2:
        return Estimate()

    shares = counts / raters[:, None]
    by_chance = shares @ distances @ shares.mean(axis=0)
    chance = by_chance.mean()
    observed = (counts @ distances * counts).sum(axis=1) / np.maximum(raters * (raters - 1), 1)
    by_case = paired * (1 - observed / chance) / paired.mean()
    kappa = by_case.mean()

    influence = by_case - kappa - 2 * (1 - kappa) * (1 - by_chance / chance)
    by_group = _sum_by(owners, influence) / len(counts)
    n = len(by_group)
    return _estimate(kappa, n / max(n - 1, 1) * (by_group**2).sum(), n)


def krippendorff_alpha(
    ratings: ArrayLike, *, level: str = "ordinal", groups: ArrayLike | None = None
) -> Estimate:
    """Krippendorff's alpha at the "nominal", "ordinal" or "interval" level."""
    if level not in _LEVELS:
        raise ValueError(f"level must be one of {', '.join(_LEVELS)}; got {level!r}.")
    categories, counts = _counts(ratings)
    others = np.maximum(counts.sum(axis=1) - 1, 1)
    pairs = counts[:, :, None] * (counts[:, None, :] - np.eye(len(categories)))

    def alpha(coincidences: np.ndarray) -> np.ndarray:
        totals = coincidences.sum(axis=-1)
        # At the ordinal level a category stands at the middle of the ranks that it takes up.
        positions = totals.cumsum(axis=-1) - totals / 2 if level == "ordinal" else categories
        expected = _outer(totals, totals) / (totals.sum(axis=-1) - 1)[..., None, None]
        return _beyond_chance(coincidences, expected, _distances(positions, _LEVELS[level]))

    return _jackknife(alpha, pairs / others[:, None, None], groups)


def cohen_kappa(
    first: ArrayLike,
    second: ArrayLike,
    *,
    weights: str | None = None,
    groups: ArrayLike | None = None,
) -> Estimate:
    """Cohen's kappa between two raters, on the cases that both rated."""
    ratings = np.column_stack([first, second]).astype(float)
    categories, _ = _counts(ratings)
    distances = _distances(categories, weights)
    chosen = (ratings[:, :, None] == categories).astype(float)

    def kappa(table: np.ndarray) -> np.ndarray:
        rows, columns = table.sum(axis=-1), table.sum(axis=-2)
        expected = _outer(rows, columns) / rows.sum(axis=-1)[..., None, None]
        return _beyond_chance(table, expected, distances)

    return _jackknife(kappa, _outer(chosen[:, 0], chosen[:, 1]), groups)


def _table(values: ArrayLike, name: str) -> np.ndarray:
    table = np.asarray(values, dtype=float)
    if table.ndim != 2 or np.isinf(table).any():
        raise ValueError(f"{name} must be a table of cases by raters, holding numbers or NaN.")
    return table


def _counts(ratings: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """The categories in use, and how many raters put each case (row) in each (column)."""
    table = _table(ratings, "ratings")
    categories = np.unique(table[~np.isnan(table)])
    return categories, (table[:, :, None] == categories).sum(axis=1).astype(float)


def _distances(positions: np.ndarray, weights: str | None) -> np.ndarray:
    if weights not in _POWERS:
        raise ValueError(f"weights must be None, 'linear' or 'quadratic'; got {weights!r}.")
    gaps = np.abs(positions[..., :, None] - positions[..., None, :])
    return (gaps > 0) * gaps ** _POWERS[weights]


def _outer(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return rows[..., :, None] * columns[..., None, :]


def _beyond_chance(observed: np.ndarray, expected: np.ndarray, distances: np.ndarray) -> np.ndarray:
    chance = (expected * distances).sum(axis=(-2, -1))
    # Subtracting a case's table from the total can leave rounding error in place of zero.
    chance = np.where(chance > 1e-9, chance, np.nan)
    return 1 - (observed * distances).sum(axis=(-2, -1)) / chance


def _jackknife(
    statistic: Callable[[np.ndarray], np.ndarray], tables: np.ndarray, groups: ArrayLike | None
) -> Estimate:
    """A statistic of the sum of the cases' tables, and its spread as each group is left out."""
    used = tables.any(axis=(1, 2))
    by_group = _sum_by(_owners(groups, len(tables))[used], tables[used])
    if not (n := len(by_group)):
        return Estimate()
    total = by_group.sum(axis=0)
    with np.errstate(invalid="ignore", divide="ignore"):
        return _estimate(float(statistic(total)), (n - 1) * statistic(total - by_group).var(), n)


def _owners(groups: ArrayLike | None, cases: int) -> np.ndarray:
    owners = np.arange(cases) if groups is None else np.asarray(groups)
    if owners.shape != (cases,):
        raise ValueError(f"groups must have one entry for each of the {cases} cases.")
    return owners


def _sum_by(owners: np.ndarray, values: np.ndarray) -> np.ndarray:
    names, places = np.unique(owners, return_inverse=True)
    sums = np.zeros((len(names), *values.shape[1:]))
    np.add.at(sums, places, values)
    return sums


def _margin(error: float, groups: int) -> float:
    from scipy.special import stdtrit

    return float(error * stdtrit(groups - 1, (1 + CONFIDENCE) / 2))


def _estimate(value: float, variance: float, groups: int) -> Estimate:
    if groups < 2 or math.isnan(value) or math.isnan(variance):
        return Estimate(float(value))
    error = math.sqrt(variance)
    margin = _margin(error, groups)
    low = min(max(value - margin, -1), value)
    return Estimate(float(value), float(low), float(min(value + margin, 1)), error)
