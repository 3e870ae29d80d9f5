"""Leave-one-out validation, by row or by group."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import _safe_indexing

from ordinal._folds import Folds, HeldOutScores, Progress
from ordinal._labels import rank


def leave_one_out(
    model: BaseEstimator,
    X: ArrayLike,
    y: ArrayLike,
    groups: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    *,
    progress: Progress | None = None,
) -> np.ndarray:
    """Predict each row with a model fitted without that row's group.

    Everything is learnt inside the fold, scaling and class weights too. A fold that lacks a class
    is fitted to the classes it has; if it has only one, it predicts that one. Linear `OSVM` without
    `refine_thresholds` solves all folds together, with the same result as refitting.

    Parameters
    ----------
    model : classifier
        It is cloned, never fitted. If its `fit` takes `groups`, it gets the fold's. In a
        pipeline, each step that takes `groups` or `sample_weight` gets them.
    X : array-like of shape (n, p)
    y : array-like of shape (n,)
    groups : array-like of shape (n,), optional
        Rows to leave out together, such as one patient's. By default each row is left out alone.
    sample_weight : array-like of shape (n,), optional
        Rows of weight zero take no part in any fit, but are predicted.
    progress : callable, optional
        Called now and then as `progress(folds_done, folds_in_all)`. It may raise to cancel.

    Returns
    -------
    ndarray of shape (n,)
    """
    folds = Folds(model, X, y, groups, sample_weight)
    if folds.batchable:
        return folds.score_each_group(progress).predictions
    ranks = np.empty(len(folds.ranks), dtype=int)
    for train, test in folds.splits(np.arange(folds.count), progress):
        fitted = folds.fit(train)
        if fitted is None:
            ranks[test] = folds.ranks[train[0]]
        else:
            ranks[test] = rank(fitted.predict(_safe_indexing(X, test)), folds.order)
    return folds.order[ranks]


def held_out_scores(
    model: BaseEstimator,
    X: ArrayLike,
    y: ArrayLike,
    groups: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    *,
    progress: Progress | None = None,
) -> HeldOutScores:
    """As `leave_one_out`, but give each row's score and its fold's thresholds too.

    The model must have `ordinal_score`, and `thresholds_` once fitted, or be a pipeline or search
    that ends in such a model.
    """
    return Folds(model, X, y, groups, sample_weight).score_each_group(progress)
