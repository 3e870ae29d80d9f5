"""Independent SVMs between neighbouring classes."""

import numpy as np

from ordinal._base import TIE, OrdinalClassifier, TrainingSet, support_from_margins, varies
from ordinal._limits import check_constraints
from ordinal._replication import fit_two_classes


class PairwiseSVM(OrdinalClassifier):
    """k − 1 ordinary SVMs, each fitted to two neighbouring classes alone.

    The predicted class is the number of them that vote for their higher class. When they agree,
    that is the only class consistent with every vote; when they do not, each vote still counts as
    one step up the scale. The parameters are as in `OSVM`.

    Attributes
    ----------
    coef_ : ndarray of shape (n_classes - 1, n_features)
    intercept_ : ndarray of shape (n_classes - 1,)
        Both in the units of X. SVM q votes for class q + 1 where its function exceeds 1e-6.
    classes_, has_rule_
        As in `OSVM`. There is a rule if any of the SVMs has one.
    """

    def _fit(self, data: TrainingSet) -> None:
        coefs, intercepts = [], []
        for lower in range(len(self.classes_) - 1):
            pair = (data.ranks == lower) | (data.ranks == lower + 1)
            features = data.features[pair]
            check_constraints("The pairwise model", len(features), min(features.shape) + 1)
            w, threshold = fit_two_classes(features, data.ranks[pair] > lower, data.costs[pair])
            coefs.append(w / data.scale * varies(features @ w))
            intercepts.append(-threshold - coefs[-1] @ data.centre)
        self.coef_, self.intercept_ = np.array(coefs), np.array(intercepts)
        self._note_rule(self.coef_.any())

    def _support(self, X: np.ndarray) -> np.ndarray:
        return support_from_margins(X @ self.coef_.T + self.intercept_ - TIE)
