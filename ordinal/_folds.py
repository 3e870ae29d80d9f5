"""Fitting a model with some rows left out, and scoring those rows."""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.utils import _safe_indexing, check_consistent_length
from sklearn.utils.validation import column_or_1d

from ordinal._base import exceeds
from ordinal._fold_batches import FoldBatches
from ordinal._labels import class_order, group_numbers, rank, row_weights
from ordinal._osvm import OSVM
from ordinal._warnings import CrossedThresholdsWarning, NoRuleWarning
from ordinal._wrappers import fit_clone, innermost, ordinal_score

Progress = Callable[[int, int], object]
Splits = Iterable[tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class HeldOutScores:
    """For each row, what the model fitted without its group made of it.

    Attributes
    ----------
    classes : ndarray of shape (k,)
        The classes of the whole training set, from lowest to highest.
    scores : ndarray of shape (n,)
    thresholds : ndarray of shape (n, k - 1)
        The thresholds of the row's fold. Where the fold lacked a class, that class's interval is
        empty: two thresholds are equal, or the outer one is infinite.
    centres : ndarray of shape (n,)
        The weighted mean score of the fold's training rows. Each fold's score has an origin of its
        own, and `scores - centres` puts them on a common one.
    """

    classes: np.ndarray
    scores: np.ndarray
    thresholds: np.ndarray
    centres: np.ndarray

    @property
    def predictions(self) -> np.ndarray:
        """The held-out class of each row, of shape (n,)."""
        return self.classes[(exceeds(self.scores, self.thresholds) > 0).sum(axis=1)]


class Folds:
    """A model and its data, to be fitted with some rows left out."""

    def __init__(
        self,
        model: BaseEstimator,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None,
        sample_weight: ArrayLike | None,
    ) -> None:
        check_consistent_length(X, y)
        self.model, self.X, self.y = model, X, y
        listed = [v for name, v in model.get_params().items() if name.split("__")[-1] == "classes"]
        self.order = class_order(next((v for v in listed if v is not None), None), y)
        self.ranks = rank(column_or_1d(y), self.order)
        self.weights = row_weights(sample_weight, len(self.ranks))
        self.grouped = groups is not None
        self.groups = group_numbers(groups, len(self.ranks))
        self.count = int(self.groups.max()) + 1
        self.present = np.unique(self.ranks[self.weights > 0])
        if len(self.present) < 2:
            raise ValueError("Validation needs at least two classes, but the data hold one class.")
        if np.ptp(self.groups[self.weights > 0]) == 0:
            raise ValueError("Validation needs at least two groups of positive weight.")

    @property
    def batchable(self) -> bool:
        model = self.model
        # A subclass may fit differently, and a refit of wide data has fewer unknowns than a batch.
        return (
            type(model) is OSVM
            and model.kernel == "linear"
            and not model.refine_thresholds
            and np.ndim(self.X) == 2
            and np.shape(self.X)[1] <= np.count_nonzero(self.weights)
        )

    def score_each_group(self, progress: Progress | None) -> HeldOutScores:
        if self.batchable:
            return self._score_in_batches(progress)
        return self.score(self.splits(np.arange(self.count), progress))

    def _score_in_batches(self, progress: Progress | None) -> HeldOutScores:
        """Solve the folds of a linear oSVM together, and refit the few that are left."""
        model = clone(self.model)
        data = model._training_set(self.X, self.y, self.weights)
        X = np.asarray(self.X, dtype=float)
        coef = np.zeros((self.count, X.shape[1]))
        thresholds = np.zeros((self.count, len(self.present) - 1))
        centres, solved = np.zeros(self.count), np.zeros(self.count, dtype=bool)
        for rules in FoldBatches(model, data, self.groups[self.weights > 0], self.count):
            coef[rules.folds], thresholds[rules.folds] = rules.coef, rules.thresholds
            centres[rules.folds], solved[rules.folds] = rules.centres, True
            if progress:
                progress(int(solved.sum()), self.count)

        result = self.score(self.splits(np.flatnonzero(~solved), progress))
        rows = solved[self.groups]
        folds = self.groups[rows]
        result.scores[rows] = np.einsum("np,np->n", X[rows], coef[folds])
        result.thresholds[rows], result.centres[rows] = thresholds[folds], centres[folds]
        return result

    def splits(self, left_out: np.ndarray, progress: Progress | None) -> Splits:
        """The training and test rows for each group of `left_out`, the last folds to be done."""
        for done, group in enumerate(left_out, start=self.count - len(left_out) + 1):
            held = self.groups == group
            yield np.flatnonzero(~held & (self.weights > 0)), np.flatnonzero(held)
            if progress:
                progress(done, self.count)

    def checked_splits(self, splits: Splits) -> Splits:
        """Someone else's splits, without rows of weight zero, provided that they leak nothing."""
        splits = [(np.asarray(train), np.asarray(test)) for train, test in splits]
        tested = np.sort(np.concatenate([test for _, test in splits]))
        if not np.array_equal(tested, np.arange(len(self.ranks))):
            raise ValueError("cv must test each row exactly once.")
        if any(np.isin(self.groups[test], self.groups[train]).any() for train, test in splits):
            raise ValueError("cv puts a group on both sides of a split. Use GroupKFold.")
        return [(train[self.weights[train] > 0], test) for train, test in splits]

    def fit(self, train: np.ndarray) -> BaseEstimator | None:
        """A fresh model fitted to these rows, or None if they are all of one class."""
        if np.ptp(self.ranks[train]) == 0:
            return None
        model = clone(self.model)
        if getattr(innermost(model), "classes", ()) is None:
            # Then `class_weight` may name a class that this fold lacks.
            innermost(model).set_params(classes=self.order)
        X, y = _safe_indexing(self.X, train), _safe_indexing(self.y, train)
        weights = self.weights[train] if (self.weights[train] != 1).any() else None
        with warnings.catch_warnings():
            # A poor rule in one fold is a result to be counted, not a fault.
            warnings.simplefilter("ignore", NoRuleWarning)
            warnings.simplefilter("ignore", CrossedThresholdsWarning)
            return fit_clone(model, X, y, weights, self.groups[train] if self.grouped else None)

    def score(self, splits: Splits) -> HeldOutScores:
        """Refit for each split and score its test rows. Rows in no split are left as NaN."""
        if not hasattr(classifier := innermost(self.model), "ordinal_score"):
            raise TypeError(f"{type(classifier).__name__} has no single score to hold out.")
        n, boundaries = len(self.ranks), self.present[:-1]
        scores, centres = np.full((2, n), np.nan)
        thresholds = np.full((n, len(boundaries)), np.nan)
        for train, test in splits:
            fitted = self.fit(train)
            score = np.zeros(n) if fitted is None else ordinal_score(fitted, self.X)
            own = [] if fitted is None else innermost(fitted).thresholds_
            if len(own) < len(boundaries):
                own = np.sort(own)  # Repeating a crossed threshold would predict the absent class.
            cuts = np.r_[-np.inf, own, np.inf]
            scores[test] = score[test]
            centres[test] = np.average(score[train], weights=self.weights[train])
            thresholds[test] = cuts[np.unique(self.ranks[train]).searchsorted(boundaries, "right")]
        return HeldOutScores(self.order[self.present], scores, thresholds, centres)
