"""The CSVME procedure for two classes, composed from scikit-learn's SVC, to time beside ours."""

import numpy as np
from sklearn.svm import SVC
from sklearn.utils import check_random_state

from ensemble import CSVME
from ensemble._resampling import deal_folds, draw_samples


class Preselection:
    """The features of highest Fisher score, standardised if the settings say so."""

    def __init__(self, settings: CSVME, X: np.ndarray, y: np.ndarray) -> None:
        high, low = X[y == 1], X[y == 0]
        spread = high.var(axis=0) + low.var(axis=0) + np.finfo(float).eps ** 2
        scores = (high.mean(axis=0) - low.mean(axis=0)) ** 2 / spread
        self.columns = np.argsort(-scores)[: settings.n_features]
        self.centre, deviation = X[:, self.columns].mean(axis=0), X[:, self.columns].std(axis=0)
        self.scale = np.where(settings.standardize & (deviation > 0), deviation, 1)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return (X[:, self.columns] - self.centre) / self.scale


class _Ensemble:
    """One construction. Predictions are matrix products, as calling each SVC would be slower."""

    def __init__(
        self, settings: CSVME, X: np.ndarray, y: np.ndarray, random: np.random.RandomState
    ) -> None:
        self.preselect = Preselection(settings, X, y)
        features, rows, count = self.preselect(X), np.arange(len(y)), settings.n_estimators
        svc = SVC(kernel="linear", C=settings.C)
        self.coef, self.intercept = np.empty((features.shape[1], count)), np.empty(count)
        for member, times in enumerate(draw_samples(y, rows, count, settings.max_samples, random)):
            svc.fit(features[rows.repeat(times)], y.repeat(times))
            self.coef[:, member], self.intercept[member] = svc.coef_[0], svc.intercept_[0]

        scores, left = features @ self.coef + self.intercept, list(range(count))
        self.fusion_coef, self.fusion_intercept = np.zeros((count, count)), np.empty(count)
        for stage in reversed(range(count)):
            weights = svc.fit(scores[:, left], y).coef_[0]
            self.fusion_coef[left, stage], self.fusion_intercept[stage] = weights, svc.intercept_[0]
            left.pop(np.argmin(weights**2))

    def predictions(self, X: np.ndarray) -> np.ndarray:
        """Of shape (n, K): one column for each size."""
        scores = self.preselect(X) @ self.coef + self.intercept
        return scores @ self.fusion_coef + self.fusion_intercept > 0


class ComposedCSVME:
    """Fitted on creation, to labels 0 and 1, with the random draws that `settings` would make."""

    def __init__(self, settings: CSVME, X: np.ndarray, y: np.ndarray) -> None:
        random = check_random_state(settings.random_state)
        folds = deal_folds(y, np.arange(len(y)), settings.cv, random)
        self.ensemble = _Ensemble(settings, X, y, random)
        errors = np.zeros(settings.n_estimators)
        for held in folds == np.unique(folds)[:, None]:
            ensemble = _Ensemble(settings, X[~held], y[~held], random)
            errors += (ensemble.predictions(X[held]) != y[held, None]).sum(axis=0)
        self.n_selected = int(errors.argmin()) + 1

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.ensemble.predictions(X)[:, self.n_selected - 1].astype(int)
