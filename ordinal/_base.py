"""What the estimators share: reading the training data, and turning margins into classes."""

import warnings
from abc import ABCMeta, abstractmethod
from collections.abc import Mapping
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils._param_validation import Interval, StrOptions, validate_parameter_constraints
from sklearn.utils.validation import check_is_fitted, validate_data

from ordinal._labels import (
    ClassWeight,
    class_factors,
    rank,
    row_weights,
    training_order,
)
from ordinal._warnings import CrossedThresholdsWarning, NoRuleWarning

TIE = 1e-6
"""Scores this close, in units of the margin, are equal. A tie takes the lower class."""

POSITIVE = Interval(Real, 0, None, closed="neither")


class TrainingSet(NamedTuple):
    """The rows of positive weight, ready for a solver."""

    features: np.ndarray  # (n, p): (X − centre) / scale.
    ranks: np.ndarray  # (n,): positions among the classes present.
    weights: np.ndarray  # (n,): the sample weights.
    costs: np.ndarray  # (n,): C × sample weight × class weight.
    centre: np.ndarray  # (p,): the weighted mean.
    scale: np.ndarray  # (p,): the weighted standard deviation if standardising, or else 1.


def exceeds(scores: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """By how much scores (n,) exceed thresholds (k − 1,) or (n, k − 1), beyond a tie."""
    return scores[:, None] - thresholds - TIE


def varies(scores: np.ndarray) -> np.ndarray:
    """Whether training scores (..., n) tell any two rows apart."""
    return np.ptp(scores, axis=-1) >= TIE


def _need_no_conversion(X: ArrayLike, y: ArrayLike) -> bool:
    """Whether `check_X_y` would return both as they are. It takes a sixth of a small fit to say."""
    if type(X) is not np.ndarray or type(y) is not np.ndarray:
        return False
    if X.dtype != np.float64 or X.ndim != 2 or y.dtype.kind not in "iU" or y.shape != (len(X),):
        return False
    return X.size > 0 and bool(np.isfinite(X).all())


class OrdinalClassifier(ClassifierMixin, BaseEstimator, metaclass=ABCMeta):
    """A support vector classifier of ordered classes."""

    _parameter_constraints: dict[str, list] = {
        "C": [POSITIVE],
        "class_weight": [Mapping, StrOptions({"balanced"}), None],
        "standardize": ["boolean"],
        "classes": ["array-like", None],
    }

    def __init__(
        self,
        C: float = 10,
        *,
        class_weight: ClassWeight = None,
        standardize: bool = False,
        classes: ArrayLike | None = None,
    ) -> None:
        self.C = C
        self.class_weight = class_weight
        self.standardize = standardize
        self.classes = classes

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the model.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
            Numbers, an ordered categorical, or any labels that `classes` lists.
        sample_weight : array-like of shape (n_samples,), optional
            A weight of 2 counts a row twice, and a row of weight 0 takes no part at all.
        """
        self._fit(self._training_set(X, y, sample_weight))
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """The support for each class, greatest for the one predicted.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            With two classes the shape is (n_samples,), and positive means the higher class.
        """
        support = self._support(self._checked(X))
        return support[:, 1] - support[:, 0] if len(self.classes_) == 2 else support

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The class of each row, of shape (n_samples,)."""
        ranks = self._support(self._checked(X)).argmax(axis=1)
        return self.classes_[ranks]

    @abstractmethod
    def _fit(self, data: TrainingSet) -> None:
        """Set the fitted attributes."""

    @abstractmethod
    def _support(self, X: np.ndarray) -> np.ndarray:
        """One column for each class; the first of the greatest wins."""

    def _checked(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self, "has_rule_")
        return validate_data(self, X, dtype=np.float64, reset=False)

    def _training_set(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None
    ) -> TrainingSet:
        """Validate the parameters and the data, and set `classes_`."""
        # A refit that fails must not leave the old rule to be read with the new classes.
        for name in [name for name in vars(self) if name.endswith("_") and name[0] != "_"]:
            delattr(self, name)
        # `_validate_params` does the same, but inspects the signature anew at every fit.
        validate_parameter_constraints(self._parameter_constraints, vars(self), type(self).__name__)
        features, labels = validate_data(
            self, X, y, dtype=np.float64, skip_check_array=_need_no_conversion(X, y)
        )
        order = training_order(self.classes, y)
        weights = row_weights(sample_weight, len(labels))
        used = weights > 0
        features, ranks, weights = features[used], rank(labels, order)[used], weights[used]

        totals = np.bincount(ranks, weights, minlength=len(order))
        present = totals > 0
        if present.sum() < 2:
            raise ValueError("Training needs at least two classes, but the data hold one class.")
        if isinstance(self.class_weight, Mapping):
            named, known = set(self.class_weight), set(order.tolist())
            if named - known and known - named:
                raise ValueError(f"class_weight names unknown classes: {list(named - known)}.")
        self.classes_ = order[present]
        ranks = (present.cumsum() - 1)[ranks]
        factors = class_factors(self.class_weight, self.classes_, totals[present])

        shares = weights / weights.sum()
        centre = features[0] + shares @ (features - features[0])
        features = features - centre
        deviation = np.sqrt(shares @ features**2)
        if not np.isfinite(deviation).all():
            raise ValueError("The features are too large to square. Rescale them.")
        constant = deviation <= 1e-14 * np.abs(centre)  # Rounding noise is not to be magnified.
        features[:, constant] = 0
        scale = np.where(constant | (not self.standardize), 1, deviation)
        costs = self.C * weights * factors[ranks]
        return TrainingSet(features / scale, ranks, weights, costs, centre, scale)

    def _note_rule(self, has_rule: Any) -> None:
        self.has_rule_ = bool(has_rule)
        if not self.has_rule_:
            warnings.warn(
                "The features give no rule: every row gets the same score and the same class.",
                NoRuleWarning,
                stacklevel=2,
            )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # On scikit-learn's test classes, which lack order.
        return tags


def training_set_for(
    model: OrdinalClassifier, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None
) -> TrainingSet:
    """The data as `model.fit` would give them to its solver. Any earlier fit is discarded."""
    return model._training_set(X, y, sample_weight)


def support_from_margins(margins: np.ndarray) -> np.ndarray:
    """Class supports (n, k) that peak at the number of positive margins (n, k − 1)."""
    falling = -np.sort(-margins, axis=1)
    return np.pad(falling.cumsum(axis=1), ((0, 0), (1, 0)))


class ThresholdClassifier(OrdinalClassifier):
    """A classifier that cuts one score at k − 1 thresholds."""

    def ordinal_score(self, X: ArrayLike) -> np.ndarray:
        """The score, of shape (n_samples,). The class is the number of thresholds it exceeds."""
        return self._score(self._checked(X))

    def _score(self, X: np.ndarray) -> np.ndarray:
        return X @ self.coef_

    def _support(self, X: np.ndarray) -> np.ndarray:
        return support_from_margins(exceeds(self._score(X), self.thresholds_))

    def _set_linear_rule(self, data: TrainingSet, w: np.ndarray, thresholds: np.ndarray) -> None:
        """Store a rule on `data.features` in the units of X."""
        self._note_rule(varies(data.features @ w))
        self.coef_ = w / data.scale if self.has_rule_ else np.zeros_like(w)
        self._set_thresholds(thresholds + data.centre @ self.coef_)

    def _set_thresholds(self, thresholds: np.ndarray) -> None:
        self.thresholds_ = thresholds
        self.thresholds_ordered_ = bool((thresholds[1:] - thresholds[:-1] >= -TIE).all())
        if not self.thresholds_ordered_:
            warnings.warn(
                f"The thresholds cross ({thresholds.round(4).tolist()}), so they are no scale.",
                CrossedThresholdsWarning,
                stacklevel=2,
            )
