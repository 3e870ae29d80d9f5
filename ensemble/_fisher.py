"""The Fisher criterion, by which features are preselected."""

import numpy as np

_LEAST_VARIANCE = 1e-12  # As a share of the mean square. Anything less is rounding error.


def fisher_scores(features: np.ndarray, ranks: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(μ₊ − μ₋)² / (σ₊² + σ₋²) of each feature, summed over the cuts between adjacent classes.

    Parameters
    ----------
    features : ndarray of shape (n, p)
        Centred, or else the variances lose their digits.
    ranks : ndarray of shape (n,)
    weights : ndarray of shape (B, n)
        One row for each training set. Zero leaves a row out, and a class left out has no cut.

    Returns
    -------
    ndarray of shape (B, p)
    """
    squares = features**2
    scores = np.zeros((len(weights), features.shape[1]))
    for cut in range(ranks.max()):
        sides = np.stack([weights * (ranks <= cut), weights * (ranks > cut)])
        has_cut = weights[:, ranks == cut].any(axis=1) & sides[1].any(axis=1)
        shares = sides[:, has_cut] / sides[:, has_cut].sum(axis=2, keepdims=True)
        means, mean_squares = shares @ features, (shares @ squares).sum(axis=0)
        spread = np.maximum(mean_squares - (means**2).sum(axis=0), _LEAST_VARIANCE * mean_squares)
        scores[has_cut] += (means[1] - means[0]) ** 2 / np.where(spread > 0, spread, np.inf)
    return scores


def best_features(scores: np.ndarray, count: int) -> np.ndarray:
    """The columns of the `count` highest scores (p,), in column order. A tie takes the first."""
    cutoff = np.sort(scores)[-count:][0]
    candidates = np.flatnonzero(scores >= cutoff)
    return np.sort(candidates[np.argsort(-scores[candidates], kind="stable")[:count]])
