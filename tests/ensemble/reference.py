"""Synthetic data, and CSVME written out plainly with one estimator for each SVM."""

import numpy as np
import pytest
from sklearn.base import clone

from ensemble._resampling import deal_folds, draw_samples

poor_rules_allowed = pytest.mark.filterwarnings(
    "ignore::ordinal.NoRuleWarning", "ignore::ordinal.CrossedThresholdsWarning"
)


def synthetic(seed, n=60, p=5, k=4, noise=0.5):
    """Equally large classes, cut from the sum of the first three features and some noise."""
    generator = np.random.default_rng(seed)
    X = generator.normal(size=(n, p))
    hidden = X[:, :3].sum(axis=1) + generator.normal(0, noise, n)
    return X, hidden.argsort().argsort() * k // n


def fisher(X, y, weights):
    def moments(rows):
        mean = np.average(X[rows], axis=0, weights=weights[rows])
        return mean, np.average((X[rows] - mean) ** 2, axis=0, weights=weights[rows])

    scores = 0
    for cut in np.unique(y)[:-1]:
        (low, low_variance), (high, high_variance) = moments(y <= cut), moments(y > cut)
        scores += (high - low) ** 2 / (low_variance + high_variance)
    return scores


class PlainEnsemble:
    """One construction. It shares only the random draws with the product."""

    def __init__(self, model, svm, X, y, weights, samples):
        self.columns = np.sort(np.argsort(-fisher(X, y, weights))[: model.n_features])
        self.centre = np.average(X[:, self.columns], axis=0, weights=weights)
        variance = np.average((X[:, self.columns] - self.centre) ** 2, axis=0, weights=weights)
        self.scale = np.sqrt(variance) if model.standardize else 1
        costs = weights * factors(model, y, weights)
        self.members = [
            clone(svm).fit(self.features(X)[n > 0], y[n > 0], sample_weight=(n * costs)[n > 0])
            for n in samples
        ]
        scores, left, self.stages = self.scores(X), list(range(len(samples))), []
        while left:
            upper = clone(svm).fit(scores[:, left], y, sample_weight=costs)
            self.stages.insert(0, (left.copy(), upper))
            left.pop(np.argmin(upper.coef_.ravel() ** 2))

    def features(self, X):
        return (X[:, self.columns] - self.centre) / self.scale

    def scores(self, X):
        return np.column_stack([self.features(X) @ m.coef_.ravel() for m in self.members])

    def predictions(self, X):
        """Of shape (fusion, size, row)."""
        scores = self.scores(X)
        votes = np.array([member.predict(self.features(X)) for member in self.members])
        fused = [upper.predict(scores[:, kept]) for kept, upper in self.stages]
        voted = [np.quantile(votes[kept], 0.5, axis=0, method="lower") for kept, _ in self.stages]
        return np.array([fused, voted])


def factors(model, y, weights):
    if model.class_weight == "balanced":
        return np.array([weights.sum() / len(set(y)) / weights[y == label].sum() for label in y])
    return np.array([(model.class_weight or {}).get(label, 1) for label in y])


def plain_csvme(model, svm, X, y, groups, weights):
    """The ensemble on all the rows, and the cross-validated errors by fusion and size."""
    random = np.random.RandomState(model.random_state)
    folds = deal_folds(y, groups, model.cv, random)

    def build(rows):
        samples = draw_samples(y[rows], groups[rows], model.n_estimators, model.max_samples, random)
        return PlainEnsemble(model, svm, X[rows], y[rows], weights[rows], samples)

    whole, costs, errors = build(folds >= 0), weights * factors(model, y, weights), 0
    for fold in range(model.cv):
        held = folds == fold
        errors += (build(~held).predictions(X[held]) != y[held]) @ costs[held]
    return whole, errors / costs.sum()
