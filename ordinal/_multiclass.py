"""A single-machine multiclass SVM, which ignores the order of the classes."""

import numpy as np

from ordinal._base import TIE, OrdinalClassifier, TrainingSet, varies
from ordinal._limits import check_constraints
from ordinal._replication import column_scale
from ordinal._screening import solve_tall
from ordinal._solver import Problem
from ordinal._warnings import warn_unless_converged


class MulticlassSVM(OrdinalClassifier):
    """One linear function for each class, all fitted in one problem; the greatest wins.

    This is Weston and Watkins's machine with the biases penalised too, the "BSVM" of [1]_::

        minimise    ½ Σ_c (‖w_c‖² + b_c²) + Σᵢ Σ_{c ≠ yᵢ} Cᵢ ξᵢc
        subject to  (w_yᵢ − w_c)ᵀxᵢ + b_yᵢ − b_c ≥ 1 − ξᵢc,   ξᵢc ≥ 0

    As the biases are penalised, the result depends on the origin of X unless `standardize` is set.
    A tie takes the lower class. The parameters are as in `OSVM`.

    Attributes
    ----------
    coef_ : ndarray of shape (n_classes, n_features)
    intercept_ : ndarray of shape (n_classes,)
        Both in the units of X.
    classes_, has_rule_
        As in `OSVM`.

    References
    ----------
    .. [1] V. Franc and V. Hlaváč, "Multi-class support vector machine", ICPR 16, 2002.
    """

    def _fit(self, data: TrainingSet) -> None:
        (n, p), k = data.features.shape, len(self.classes_)
        check_constraints("The multiclass model", n * (k - 1), k * (p + 1))
        origin = data.centre * self.standardize
        extended = np.column_stack([data.features + data.centre - origin, np.ones(n)])
        scale = column_scale(extended)

        # Kesler's construction: a row is x in its own class's block and −x in a rival's.
        source, rival = np.nonzero(data.ranks[:, None] != np.arange(k))
        blocks = np.eye(k)[data.ranks[source]] - np.eye(k)[rival]
        rows = np.einsum("mk,mp->kpm", blocks, (extended / scale)[source], order="C")
        problem = Problem(
            rows.reshape(1, k * (p + 1), -1),
            data.costs[None, source],
            np.diag(np.tile(scale**-2, k))[None],
        )
        solution = solve_tall(problem)
        warn_unless_converged(solution.converged)

        functions = solution.theta.reshape(k, p + 1) / scale
        self._note_rule(varies(functions @ extended.T).any())
        self.coef_ = functions[:, :-1] / data.scale * self.has_rule_
        self.intercept_ = functions[:, -1] - self.coef_ @ origin

    def _support(self, X: np.ndarray) -> np.ndarray:
        return X @ self.coef_.T + self.intercept_ - TIE * np.arange(len(self.classes_))
