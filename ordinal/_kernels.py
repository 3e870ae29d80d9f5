"""Kernels, as explicit features for the linear solver."""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpstrf
from scipy.spatial.distance import cdist


class Kernel(NamedTuple):
    name: str
    gamma: float
    degree: int
    coef0: float

    def __call__(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        if self.name == "rbf":
            return np.exp(-self.gamma * cdist(left, right, "sqeuclidean"))
        return (self.gamma * left @ right.T + self.coef0) ** self.degree


def scaled_gamma(X: np.ndarray, weights: np.ndarray) -> float:
    """1 / (p × the variance of all of X), as in scikit-learn's SVC, but respecting the weights."""
    mean = np.average(X.mean(axis=1), weights=weights)
    variance = np.average(((X - mean) ** 2).mean(axis=1), weights=weights)
    return 1 / (X.shape[1] * variance) if variance > 0 else 1.0


def factorise(gram: np.ndarray) -> np.ndarray:
    """Features Φ of shape (n, rank) with ΦΦᵀ = gram to rounding error, by pivoted Cholesky."""
    if not np.isfinite(gram).all():
        raise ValueError("The kernel overflows. Standardise the features or lower gamma.")
    triangle, pivots, rank, _ = dpstrf(gram, lower=True)
    return np.tril(triangle)[np.argsort(pivots), :rank]
