"""The CSVME of Mao, Zhou, Pi and Sun."""

from numbers import Integral, Real
from typing import Self

import numpy as np
from numpy.random import RandomState
from numpy.typing import ArrayLike
from sklearn.utils import check_consistent_length
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import column_or_1d

from ensemble._construction import FUSIONS
from ensemble._cross_validation import Settings, best_size, construct_and_validate
from ordinal.internal import (
    ClassWeight,
    ThresholdClassifier,
    TrainingSet,
    class_order,
    group_numbers,
    rank,
    row_weights,
    support_from_margins,
)


class CSVME(ThresholdClassifier):
    """Cooperative ensemble of linear support vector machines, for two classes or ordered ones.

    Follows [1]_: preselect features by the Fisher criterion, train members on bootstrap samples,
    fuse their scores with an upper SVM (its equation 1), rank them by recursive elimination, and
    keep as many as cross-validation finds best. Every SVM is an `ordinal.OSVM`, which with two
    classes is the ordinary SVM.

    Parameters
    ----------
    n_estimators : int, default=100
        The number of members to choose from.
    max_samples : float, default=0.5
        The size of a bootstrap sample, as a share of the groups.
    n_features : int, default=100
        How many features to preselect. If there are no more than this, all are kept.
    cv : int, default=10
        The number of folds, each of which repeats every earlier step. With fewer groups than
        this, each group is a fold.
    C : float, default=1
        The cost of a unit of slack, in both layers.
    fusion : {"svm", "vote"}, default="svm"
        "vote" replaces the upper layer by a majority at each boundary, which is the median of the
        members' classes. A tie takes the lower class.
    class_weight : dict or "balanced", optional
        Factors on the classes' costs, in both layers and in the error that chooses the size.
    standardize : bool, default=False
        Fit to features of weighted mean 0 and variance 1. Results stay in the units of X.
    classes : array-like, optional
        The labels from lowest to highest. Needed unless y is numeric or an ordered categorical.
    random_state : int or RandomState, optional
        Decides the folds and the bootstrap samples.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes that the training data hold, from lowest to highest.
    selected_features_ : ndarray of shape (n_preselected,)
        The preselected columns of X, in ascending order.
    member_coef_ : ndarray of shape (n_estimators, n_preselected)
        The members' scores are `X[:, selected_features_] @ member_coef_.T`.
    member_thresholds_ : ndarray of shape (n_estimators, n_classes - 1)
    ranking_ : ndarray of shape (n_estimators,)
        Each member's rank. The last to be eliminated has rank 1.
    cv_errors_ : dict of ndarray of shape (n_estimators,)
        For "svm" and "vote", the cross-validated error rate of the best 1, 2, ... members. The
        least of them chose the size, so it is optimistic as an estimate of the model's error.
    n_selected_ : int
        The smallest size of least error. The ensemble is the members with `ranking_` up to this.
    fusion_coef_ : ndarray of shape (n_estimators,)
        "svm" only. The upper layer's weight on each member's score; zero for those eliminated.
    coef_ : ndarray of shape (n_features_in_,)
        "svm" only. The two layers as one rule: the score `X @ coef_` rises with the class.
    thresholds_ : ndarray of shape (n_classes - 1,)
        "svm" only. The class is the number of these that the score exceeds by more than 1e-6.
    thresholds_ordered_ : bool
        "svm" only. False, with a `CrossedThresholdsWarning`, if the thresholds cross.
    has_rule_ : bool
        False, with a `NoRuleWarning`, if the ensemble gives every row the same score.

    References
    ----------
    .. [1] Y. Mao, X.-B. Zhou, D.-Y. Pi and Y.-X. Sun, "Constructing support vector machine
       ensembles for cancer classification based on proteomic profiling", 2005.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [10], [11], [12], [20], [21], [22]], [0, 0, 0, 1, 1, 1, 2, 2, 2]
    >>> model = CSVME(random_state=0).fit(X, y)
    >>> model.n_selected_, model.predict([[3], [9], [19]]).tolist()
    (1, [0, 1, 2])
    """

    _parameter_constraints = {
        **ThresholdClassifier._parameter_constraints,
        "n_estimators": [Interval(Integral, 1, None, closed="left")],
        "max_samples": [Interval(Real, 0, 1, closed="right")],
        "n_features": [Interval(Integral, 1, None, closed="left")],
        "cv": [Interval(Integral, 2, None, closed="left")],
        "fusion": [StrOptions(set(FUSIONS))],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        max_samples: float = 0.5,
        n_features: int = 100,
        cv: int = 10,
        C: float = 1,
        fusion: str = "svm",
        class_weight: ClassWeight = None,
        standardize: bool = False,
        classes: ArrayLike | None = None,
        random_state: int | RandomState | None = None,
    ) -> None:
        super().__init__(C, class_weight=class_weight, standardize=standardize, classes=classes)
        self.n_estimators = n_estimators
        self.max_samples = max_samples
        self.n_features = n_features
        self.cv = cv
        self.fusion = fusion
        self.random_state = random_state

    def fit(  # type: ignore[override]
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Construct the ensemble.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features_in_)
        y : array-like of shape (n_samples,)
            Numbers, an ordered categorical, or any labels that `classes` lists.
        groups : array-like of shape (n_samples,), optional
            Rows to keep together in every sample and fold, such as one patient's.
        sample_weight : array-like of shape (n_samples,), optional
            A weight of 2 counts a row twice within its group. A row of weight 0 takes no part.
        """
        data = self._training_set(X, y, sample_weight)
        used = row_weights(sample_weight, len(np.asarray(y))) > 0
        self._order = class_order(self.classes, y)
        self._fit(data, group_numbers(groups, len(used))[used])
        return self

    def errors_by_size(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> dict[str, np.ndarray]:
        """The error rate on these rows of the best 1, 2, ... members, as in the paper's figures.

        Returns
        -------
        dict of ndarray of shape (n_estimators,)
            For "svm" and "vote". Class weights play no part.
        """
        X = self._checked(X)
        # A class that training lacked is a plain error, but an unknown label is the caller's.
        truth = rank(column_or_1d(y), self._order)
        check_consistent_length(X, truth)
        predicted = rank(self.classes_, self._order)[self._ensemble.ranks_by_size(X)]
        weights = row_weights(sample_weight, len(truth))
        errors = np.average(predicted != truth[:, None], axis=1, weights=weights)
        return dict(zip(FUSIONS, errors, strict=True))

    @available_if(lambda self: self.fusion == "svm")
    def ordinal_score(self, X: ArrayLike) -> np.ndarray:
        """The upper layer's score, of shape (n_samples,). A vote has none."""
        return super().ordinal_score(X)

    def _fit(self, data: TrainingSet, groups: np.ndarray | None = None) -> None:
        settings = Settings(
            n_estimators=self.n_estimators,
            max_samples=self.max_samples,
            n_features=self.n_features,
            cv=self.cv,
            C=self.C,
            class_weight=self.class_weight,
            standardize=self.standardize,
            random_state=self.random_state,
        )
        ensemble, errors = construct_and_validate(settings, data, self.classes_, groups)
        self.cv_errors_ = dict(zip(FUSIONS, errors, strict=True))
        self.n_selected_ = best_size(self.cv_errors_[self.fusion])

        columns = ensemble.columns
        self._ensemble = ensemble.in_units_before(data.centre[columns], data.scale[columns])
        self.selected_features_, self.ranking_ = columns, ensemble.ranking
        self.member_coef_ = self._ensemble.member_coef
        self.member_thresholds_ = self._ensemble.member_thresholds
        if self.fusion == "vote":
            self._note_rule(self.member_coef_[self.ranking_ <= self.n_selected_].any())
        else:
            self.fusion_coef_ = ensemble.fusion_coef[self.n_selected_ - 1]
            w = np.zeros(self.n_features_in_)
            w[columns] = self.fusion_coef_ @ ensemble.member_coef
            self._set_linear_rule(data, w, ensemble.fusion_thresholds[self.n_selected_ - 1])

    def _support(self, X: np.ndarray) -> np.ndarray:
        if hasattr(self, "coef_"):
            return super()._support(X)
        leads = self._ensemble.leads(X)[:, self.n_selected_ - 1]
        return support_from_margins(leads / self.n_selected_)
