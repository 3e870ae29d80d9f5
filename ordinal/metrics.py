"""How well ordered classes were predicted.

Every metric is called as `metric(y_true, y_pred, *, classes=None, sample_weight=None)`, and is NaN
where it is undefined. Distances are counted in steps along `classes`, or along an ordered
categorical's categories. With neither, the labels must be numbers and the distance is their
difference. Either way, a class that happens to be absent does not shorten a distance.
"""

from collections.abc import Callable
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from sklearn.utils import check_scalar, gen_batches

from ordinal import _table_metrics
from ordinal._distinct import distinct_rows
from ordinal._labels import class_order, declared_order, group_numbers, rank, row_weights

__all__ = [
    "Estimate",
    "bootstrap_interval",
    "bounded_loss",
    "confusion_matrix",
    "error_rate",
    "mean_absolute_error",
    "recall_per_class",
    "weighted_kappa",
]


class Estimate(NamedTuple):
    """A metric and the ends of its interval: floats, or arrays if the metric is an array."""

    value: Any
    low: Any
    high: Any


def confusion_matrix(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    classes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> np.ndarray:
    """The weight of each true class (row) given each predicted class (column), of shape (k, k)."""
    k, cells = _cells(y_true, y_pred, classes)
    return np.bincount(cells, row_weights(sample_weight, len(cells)), k * k).reshape(k, k)


def error_rate(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    classes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The share of wrong predictions, which is one minus the accuracy."""
    table = confusion_matrix(y_true, y_pred, classes=classes, sample_weight=sample_weight)
    return float(_table_metrics.error_rate(table, _distances(y_true, y_pred, classes)))


def mean_absolute_error(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    classes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The mean number of classes between the prediction and the truth."""
    return bounded_loss(y_true, y_pred, s=None, classes=classes, sample_weight=sample_weight)


def bounded_loss(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    s: int | None,
    classes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The mean of min(|predicted − true|, s): the oSVM paper's equation 5. None is no bound."""
    table = confusion_matrix(y_true, y_pred, classes=classes, sample_weight=sample_weight)
    return float(_table_metrics.bounded_loss(table, _distances(y_true, y_pred, classes), s))


def recall_per_class(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    classes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> np.ndarray:
    """The share of each class that was recognised, of shape (k,); NaN for an absent class."""
    table = confusion_matrix(y_true, y_pred, classes=classes, sample_weight=sample_weight)
    return _table_metrics.recall_per_class(table, _distances(y_true, y_pred, classes))


def weighted_kappa(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    weights: str = "linear",
    classes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """Cohen's kappa, 1 − observed / chance disagreement, with "linear" or "quadratic" weights.

    It is NaN when both arguments hold one and the same class throughout.
    """
    table = confusion_matrix(y_true, y_pred, classes=classes, sample_weight=sample_weight)
    distances = _distances(y_true, y_pred, classes)
    return float(_table_metrics.weighted_kappa(table, distances, weights))


# Calling a metric for each resample would spend nearly all the time on checking its labels.
_FORMULAS: list[tuple[Callable[..., Any], Callable[..., np.ndarray]]] = [
    (error_rate, _table_metrics.error_rate),
    (mean_absolute_error, _table_metrics.bounded_loss),
    (bounded_loss, _table_metrics.bounded_loss),
    (recall_per_class, _table_metrics.recall_per_class),
    (weighted_kappa, _table_metrics.weighted_kappa),
]


def bootstrap_interval(
    metric: Callable[..., Any],
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    groups: ArrayLike | None = None,
    classes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    confidence: float = 0.95,
    n_resamples: int = 2000,
    random_state: int | np.random.Generator | None = 0,
    **options: Any,
) -> Estimate:
    """A metric with its percentile bootstrap interval, resampling whole groups.

    Parameters
    ----------
    metric : callable
        One of this module's, or any other with their signature that depends on the data only
        through the confusion matrix. It is given `options`, such as `s` or `weights`.
    groups : array-like of shape (n,), optional
        Rows that are not independent, such as one patient's. A group weighs as the sum of its
        rows' weights: to count every patient once, make those sums equal.

    Returns
    -------
    Estimate
        Resamples in which the metric is undefined are left out. With fewer than two groups there
        is nothing to resample, and the ends are NaN.
    """
    check_scalar(
        confidence, "confidence", float, min_val=0, max_val=1, include_boundaries="neither"
    )
    check_scalar(n_resamples, "n_resamples", Integral, min_val=1)
    order = class_order(classes, y_true, y_pred)
    k, cells = _cells(y_true, y_pred, order)
    weights = row_weights(sample_weight, len(cells))
    owners = group_numbers(groups, len(cells))
    tables = csr_array((weights, (owners, cells)), shape=(owners.max() + 1, k * k)).toarray()
    tables = tables[tables.any(axis=1)]

    true, predicted = order.repeat(k), np.tile(order, k)
    declared = declared_order(classes, y_true, y_pred)

    def evaluate(table: np.ndarray) -> Any:
        return metric(true, predicted, classes=declared, sample_weight=table, **options)

    value = evaluate(tables.sum(axis=0))
    resampled = _resample(tables, n_resamples, np.random.default_rng(random_state))
    # By identity, since a caller's own metric may be an object that cannot be hashed.
    if formula := next((formula for ours, formula in _FORMULAS if ours is metric), None):
        distances = _distances(true, predicted, declared)
        values = formula(resampled.reshape(-1, k, k), distances, **options)
    else:
        values = np.array([evaluate(table) for table in resampled], dtype=float)
    defined = ~np.isnan(values).all(axis=0) & (len(tables) > 1)
    tails = [(1 - confidence) / 2, (1 + confidence) / 2]
    ends = np.where(defined, np.nanquantile(np.where(defined, values, 0), tails, axis=0), np.nan)
    return Estimate(value, *(ends.tolist() if ends.ndim == 1 else ends))


def _resample(tables: np.ndarray, count: int, generator: np.random.Generator) -> np.ndarray:
    """`count` sums of the groups' tables, drawn with replacement.

    Groups with equal tables are interchangeable, and most are, so only their number is drawn.
    """
    kinds, positions = distinct_rows(tables)
    sizes = (batch.stop - batch.start for batch in gen_batches(count, 100))
    shares = np.bincount(positions) / len(tables)
    return np.vstack([generator.multinomial(len(tables), shares, size) @ kinds for size in sizes])


def _cells(
    y_true: ArrayLike, y_pred: ArrayLike, classes: ArrayLike | None
) -> tuple[int, np.ndarray]:
    """The number of classes, and each row's place in the flattened confusion matrix."""
    order = class_order(classes, y_true, y_pred)
    true, predicted = rank(y_true, order), rank(y_pred, order)
    if len(true) != len(predicted) or not len(true):
        raise ValueError(
            f"y_true and y_pred must be equally long and not empty; "
            f"got {len(true)} and {len(predicted)} labels."
        )
    return len(order), true * len(order) + predicted


def _distances(y_true: ArrayLike, y_pred: ArrayLike, classes: ArrayLike | None) -> np.ndarray:
    declared = declared_order(classes, y_true, y_pred)
    if declared is None:
        positions = class_order(None, y_true, y_pred).astype(float)
    else:
        positions = np.arange(len(declared), dtype=float)
    return np.abs(positions - positions[:, None])
