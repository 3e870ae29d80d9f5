"""Class probabilities from a score."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin
from sklearn.model_selection import StratifiedGroupKFold, check_cv
from sklearn.utils import Tags, get_tags, indexable
from sklearn.utils.validation import check_is_fitted

from ordinal._folds import Folds, Progress
from ordinal._proportional_odds import ProportionalOdds, fit_proportional_odds
from ordinal._wrappers import fit_clone, ordinal_score


class CalibratedOrdinalClassifier(MetaEstimatorMixin, ClassifierMixin, BaseEstimator):
    """Probabilities for a model that has one score, calibrated on held-out scores.

    Fits the proportional-odds model::

        P(class ≤ q | x) = 1 / (1 + exp(slope × score(x) − cutpoint_q))

    by maximum likelihood. The cutpoints rise and the slope is not negative, so the probabilities
    are never negative, sum to one, and move to higher classes as the score rises. A weak normal
    prior keeps the slope finite when the classes separate. The calibration respects sample weights
    but not class weights: the probabilities are those of the population sampled.

    Parameters
    ----------
    estimator : OSVM, FixedMarginSVM, HerbrichSVM, or another model with `ordinal_score`
        Or a pipeline or search that ends in one.
    cv : int, splitter or iterable of splits, optional
        As in scikit-learn; it must test each row once, and keep groups whole. A number of
        folds does so by itself. By default, each group is left out in turn.

    Attributes
    ----------
    estimator_ : estimator
        Fitted to all the data.
    slope_ : float
    cutpoints_ : ndarray of shape (n_classes - 1,)
    classes_ : ndarray of shape (n_classes,)
    """

    def __init__(self, estimator: BaseEstimator, *, cv: Any = None) -> None:
        self.estimator = estimator
        self.cv = cv

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        *,
        progress: Progress | None = None,
    ) -> Self:
        """Fit the estimator and calibrate it. The arguments are as in `leave_one_out`."""
        X, y = indexable(X, y)
        fitted = fit_clone(self.estimator, X, y, sample_weight, groups)
        folds = Folds(self.estimator, X, y, groups, sample_weight)
        if self.cv is None:
            held_out = folds.score_each_group(progress)
        else:
            by_group = folds.grouped and isinstance(self.cv, Integral)
            cv = StratifiedGroupKFold(self.cv) if by_group else self.cv
            splits = check_cv(cv, folds.ranks, classifier=True).split(X, folds.ranks, groups)
            held_out = folds.score(folds.checked_splits(splits))

        scores = held_out.scores - held_out.centres
        odds = fit_proportional_odds(scores, folds.ranks, sample_weight=folds.weights)
        centre = np.average(ordinal_score(fitted, X), weights=folds.weights)
        self.slope_, self.cutpoints_ = odds.slope, odds.cutpoints + odds.slope * centre
        self.estimator_, self.classes_ = fitted, held_out.classes
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """The probability of each of `classes_`, of shape (n_samples, n_classes)."""
        check_is_fitted(self)
        odds = ProportionalOdds(self.classes_, self.slope_, self.cutpoints_)
        return odds.probabilities(ordinal_score(self.estimator_, X))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The most probable class, which near a threshold may not be `estimator_.predict(X)`."""
        ranks = self.predict_proba(X).argmax(axis=1)
        return self.classes_[ranks]

    @property
    def n_features_in_(self) -> int:
        return self.estimator_.n_features_in_

    @property
    def feature_names_in_(self) -> np.ndarray:
        return self.estimator_.feature_names_in_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags = get_tags(self.estimator).classifier_tags
        return tags
