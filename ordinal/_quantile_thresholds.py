"""Cutting a score so that each class is predicted as often as it occurs."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, is_regressor
from sklearn.utils import Tags, check_consistent_length, get_tags, indexable
from sklearn.utils.validation import assert_all_finite, check_is_fitted, column_or_1d

from ordinal._base import TIE, exceeds
from ordinal._labels import class_order, rank, row_weights, training_order
from ordinal._wrappers import fit_clone, innermost, ordinal_score


def quantile_thresholds(
    scores: ArrayLike,
    y: ArrayLike,
    *,
    classes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> np.ndarray:
    """Thresholds at which the scores fall into the classes in the same shares as `y` does.

    Threshold q is where::

        weight(score ≤ threshold_q) = weight(class ≤ q)

    or as near to that as ties allow. It lies midway between two neighbouring scores. Each class
    that occurs gets at least one score, if there are as many different scores as classes.

    Parameters
    ----------
    scores : array-like of shape (n,)
        Higher for higher classes. Scores within 2e-6 of each other are never parted.
    y : array-like of shape (n,)
    classes : array-like of shape (k,), optional
        From lowest to highest. By default, an ordered categorical's or the numbers in `y`.
    sample_weight : array-like of shape (n,), optional

    Returns
    -------
    ndarray of shape (k - 1,)
        They never fall. A class that does not occur has an empty interval: two thresholds are
        equal, or the outer one is infinite.
    """
    values = column_or_1d(scores, dtype=np.float64)
    assert_all_finite(values, input_name="scores")
    check_consistent_length(values, y)
    order = class_order(classes, y)
    weights = row_weights(sample_weight, len(values))
    totals = np.bincount(rank(y, order), weights, minlength=len(order))

    places, weight_below = _places(values[weights > 0], weights[weights > 0])
    wanted = totals[totals > 0].cumsum()[:-1]
    # Rounded, so that noise in the sums cannot choose between two places that are equally near.
    misses = (np.abs(weight_below - wanted[:, None]) / totals.sum()).round(12)
    chosen = _kept_apart(misses.argmin(axis=1), len(places))

    between_present = np.r_[-np.inf, places[chosen], np.inf]
    return between_present[(totals > 0).cumsum()[:-1]]


def _places(scores: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where a threshold can go, from −∞ to ∞, and the weight of the scores below each place."""
    rising = np.argsort(scores)
    scores, below = scores[rising], weights[rising].cumsum()
    gaps = np.flatnonzero(np.diff(scores) > 2 * TIE)
    midpoints = (scores[gaps] + scores[gaps + 1]) / 2
    return np.r_[-np.inf, midpoints, np.inf], np.r_[0, below[gaps], below[-1]]


def _kept_apart(chosen: np.ndarray, n_places: int) -> np.ndarray:
    """Distinct, finite places, so that a tie cannot squeeze a rare class out."""
    spare = n_places - 2 - len(chosen)
    if spare < 0:
        return chosen
    earliest = np.arange(1, len(chosen) + 1)
    return earliest + np.maximum.accumulate(chosen - earliest).clip(0, spare)


class QuantileThresholdClassifier(MetaEstimatorMixin, ClassifierMixin, BaseEstimator):
    """A model's score, cut by `quantile_thresholds` in place of the model's own thresholds.

    A model that minimises its errors may never predict a rare class. This one predicts each class
    as often as it occurs in training.

    Parameters
    ----------
    estimator : estimator
        Any with `ordinal_score`, or a regressor, whose prediction is then the score. Or a pipeline
        or search that ends in one. Wrap a fitted model in scikit-learn's `FrozenEstimator` to keep
        its score and fit the thresholds alone, as for a new population.
    classes : array-like of shape (n_classes,), optional
        From lowest to highest. By default the estimator's, an ordered categorical's or the numbers.

    Attributes
    ----------
    estimator_ : estimator
    thresholds_ : ndarray of shape (n_classes - 1,)
    classes_ : ndarray of shape (n_classes,)
        Those that occur in training.
    """

    def __init__(self, estimator: BaseEstimator, *, classes: ArrayLike | None = None) -> None:
        self.estimator = estimator
        self.classes = classes

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Fit the estimator, unless it is frozen, and then the thresholds.

        A regressor is fitted to the positions of the classes. `groups` go to an estimator that
        takes them.
        """
        X, y = indexable(X, y)
        classes = self.classes
        if classes is None:
            classes = getattr(innermost(self.estimator), "classes", None)
        labels = column_or_1d(y, warn=is_regressor(self.estimator))  # A classifier warns itself.
        order = training_order(classes, y)
        ranks = rank(labels, order)
        targets = ranks if is_regressor(self.estimator) else y
        fitted = fit_clone(self.estimator, X, targets, sample_weight, groups)

        weights = row_weights(sample_weight, len(ranks))
        used = weights > 0
        self.thresholds_ = quantile_thresholds(
            _score(fitted, X)[used], ranks[used], sample_weight=weights[used]
        )
        self.estimator_, self.classes_ = fitted, order[np.unique(ranks[used])]
        return self

    def ordinal_score(self, X: ArrayLike) -> np.ndarray:
        """The estimator's score, of shape (n_samples,)."""
        check_is_fitted(self)
        return _score(self.estimator_, X)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The class of each row: the number of thresholds that its score exceeds."""
        margins = exceeds(self.ordinal_score(X), self.thresholds_)
        return self.classes_[(margins > 0).sum(axis=1)]

    @property
    def n_features_in_(self) -> int:
        return self.estimator_.n_features_in_

    @property
    def feature_names_in_(self) -> np.ndarray:
        return self.estimator_.feature_names_in_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # On scikit-learn's test classes, which lack order.
        tags.input_tags = get_tags(self.estimator).input_tags
        return tags


def _score(fitted: BaseEstimator, X: ArrayLike) -> np.ndarray:
    if is_regressor(fitted):
        return fitted.predict(X)
    return ordinal_score(fitted, X)
