"""The oSVM of Cardoso, Pinto da Costa and Cardoso."""

from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import gen_batches
from sklearn.utils._param_validation import Interval, StrOptions

from ordinal._base import POSITIVE, TIE, ThresholdClassifier, TrainingSet, varies
from ordinal._kernels import Kernel, factorise, scaled_gamma
from ordinal._labels import ClassWeight
from ordinal._limits import MAX_KERNEL_ROWS, check_constraints, check_size
from ordinal._replication import Replicas, Rules, fit_rules, replicate
from ordinal._thresholds import svm_thresholds
from ordinal._warnings import warn_unless_converged


class OSVM(ThresholdClassifier):
    """Support vector machine for ordered classes: one score, cut by k − 1 thresholds.

    Solves equation 11 of [1]_, with the per-example costs of its equation 4::

        minimise    ½ ‖w‖² + Σ_q (t_q − t₁)² / 2h² + Σ_q Σᵢ Cᵢ ξᵢq
        subject to  wᵀxᵢ − t_q ≤ −1 + ξᵢq   for xᵢ in the s classes below boundary q
                    wᵀxᵢ − t_q ≥ +1 − ξᵢq   for xᵢ in the s classes above it,   ξᵢq ≥ 0

    With two classes this is the ordinary SVM.

    Parameters
    ----------
    C : float, default=10
        The cost of a unit of slack. Cᵢ is C times the row's sample weight and class weight.
    h : float, default=100
        The distance between replicas. A small h draws the thresholds together.
    s : int, optional
        How many classes on each side constrain a boundary. By default, all of them.
    kernel : {"linear", "rbf", "poly"}, default="linear"
        Applied to the features only; the replica coordinates stay linear, as in [2]_.
    gamma : float or "scale", default="scale"
        As in exp(−gamma ‖x − x′‖²) and (gamma xᵀx′ + coef0) ** degree. "scale" is
        1 / (n_features × the variance of X), after any standardising.
    degree : int, default=3
    coef0 : float, default=1
        Not negative, so that the polynomial kernel is positive semi-definite.
    class_weight : dict or "balanced", optional
        Factors on the classes' costs. "balanced" gives every class the same total.
    standardize : bool, default=False
        Fit to features of weighted mean 0 and variance 1. Results stay in the units of X.
    refine_thresholds : bool, default=False
        Once w is known, move each threshold to where a one-dimensional SVM puts it.
    classes : array-like, optional
        The labels from lowest to highest. Needed unless y is numeric or an ordered categorical.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes that the training data hold, from lowest to highest.
    coef_ : ndarray of shape (n_features,)
        Linear kernel only. The score `X @ coef_` rises with the class.
    thresholds_ : ndarray of shape (n_classes - 1,)
        The class is the number of these that the score exceeds by more than 1e-6.
    has_rule_ : bool
        False, with a `NoRuleWarning`, if the training scores span less than 1e-6.
    thresholds_ordered_ : bool
        False, with a `CrossedThresholdsWarning`, if a threshold is below its predecessor.
    support_vectors_ : ndarray of shape (n_support, n_features)
        Other kernels only. In the units of X.
    dual_coef_ : ndarray of shape (n_support,)
        Other kernels only. The score is the sum of these times the kernel at each support vector.

    References
    ----------
    .. [1] J. S. Cardoso, J. F. Pinto da Costa and M. J. Cardoso, "Modelling ordinal relations with
       SVMs: an application to objective aesthetic evaluation of breast cancer conservative
       treatment", Neural Networks 18, 2005.
    .. [2] J. S. Cardoso and J. F. Pinto da Costa, "Learning to classify ordinal data: the data
       replication method", JMLR 8, 2007.

    Examples
    --------
    >>> model = OSVM(classes=["low", "middle", "high"])
    >>> model.fit([[0], [2], [4]], ["low", "middle", "high"]).thresholds_.round(6)
    array([1., 3.])
    >>> model.predict([[0.5], [3.5]]).tolist()
    ['low', 'high']
    """

    _parameter_constraints = {
        **ThresholdClassifier._parameter_constraints,
        "h": [POSITIVE],
        "s": [Interval(Integral, 1, None, closed="left"), None],
        "kernel": [StrOptions({"linear", "rbf", "poly"})],
        "gamma": [POSITIVE, StrOptions({"scale"})],
        "degree": [Interval(Integral, 1, None, closed="left")],
        "coef0": [Interval(Real, 0, None, closed="left")],
        "refine_thresholds": ["boolean"],
    }

    def __init__(
        self,
        C: float = 10,
        *,
        h: float = 100,
        s: int | None = None,
        kernel: str = "linear",
        gamma: float | str = "scale",
        degree: int = 3,
        coef0: float = 1,
        class_weight: ClassWeight = None,
        standardize: bool = False,
        refine_thresholds: bool = False,
        classes: ArrayLike | None = None,
    ) -> None:
        super().__init__(C, class_weight=class_weight, standardize=standardize, classes=classes)
        self.h = h
        self.s = s
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.refine_thresholds = refine_thresholds

    def _fit(self, data: TrainingSet) -> None:
        replicas = self._replicate(data.ranks, data.features.shape[1])
        if self.kernel == "linear":
            rule = self._solve(data.features, replicas, data.costs)
            self._set_linear_rule(data, rule.w[0], rule.thresholds[0])
        else:
            self._fit_kernel(data, replicas)

    def _replicate(self, ranks: np.ndarray, n_features: int) -> Replicas:
        """The replicated rows, unless they would be too many."""
        if self.kernel != "linear":
            check_size("oSVM with a kernel", len(ranks), "rows", MAX_KERNEL_ROWS)
            n_features = len(ranks)
        boundaries = len(self.classes_) - 1
        count = np.minimum([ranks, boundaries - ranks], self.s or boundaries).sum()
        check_constraints(
            "oSVM", count, min(n_features, len(ranks)) + boundaries, "replicated rows"
        )
        return replicate(ranks, self.s)

    def _solve(self, features: np.ndarray, replicas: Replicas, costs: np.ndarray) -> Rules:
        rule = fit_rules(features[None], replicas, costs[None], self.h)
        warn_unless_converged(rule.converged)
        if self.refine_thresholds:
            scores = features @ rule.w[0]
            rule.thresholds[0] = svm_thresholds(scores, replicas, costs, rule.thresholds[0])
        return rule

    def _fit_kernel(self, data: TrainingSet, replicas: Replicas) -> None:
        X = data.features * data.scale + data.centre
        # A polynomial kernel depends on the origin, so raw features keep theirs.
        self._origin, self._scale = data.centre * self.standardize, data.scale
        points = self._points(X)
        gamma = scaled_gamma(points, data.weights) if isinstance(self.gamma, str) else self.gamma
        self._kernel = Kernel(self.kernel, gamma, self.degree, self.coef0)
        gram = self._kernel(points, points)
        features = factorise(gram)
        centre = features.mean(axis=0)
        rule = self._solve(features - centre, replicas, data.costs)

        scores = features @ rule.w[0]
        self._note_rule(varies(scores))
        dual = np.bincount(replicas.source, rule.multipliers[0] * replicas.sign) * self.has_rule_
        self.support_vectors_, self.dual_coef_ = X[dual != 0], dual[dual != 0]
        self._set_thresholds(rule.thresholds[0] + centre @ rule.w[0] * self.has_rule_)
        if self.has_rule_:
            # Huge kernel values cancel in the dual sum, which may then miss the solved scores.
            warn_unless_converged(np.abs(gram @ dual - scores).max() < 1e3 * TIE)

    def _points(self, X: np.ndarray) -> np.ndarray:
        return (X - self._origin) / self._scale

    def _score(self, X: np.ndarray) -> np.ndarray:
        if hasattr(self, "coef_"):
            return super()._score(X)
        support = self._points(self.support_vectors_)
        blocks = (self._points(X[rows]) for rows in gen_batches(len(X), 2_000))
        return np.concatenate([self._kernel(block, support) @ self.dual_coef_ for block in blocks])
