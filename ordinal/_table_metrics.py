"""Each metric's formula, for confusion matrices of shape (..., k, k), so for many at once.

`distances` is how far each class is from each other, of shape (k, k).
"""

from numbers import Integral

import numpy as np
from sklearn.utils import check_scalar

_CELLS = (-2, -1)


def error_rate(tables: np.ndarray, distances: np.ndarray) -> np.ndarray:
    return _mean(tables, ~np.eye(len(distances), dtype=bool))


def bounded_loss(tables: np.ndarray, distances: np.ndarray, s: int | None = None) -> np.ndarray:
    if s is not None:
        distances = distances.clip(max=check_scalar(s, "s", Integral, min_val=1))
    return _mean(tables, distances)


def recall_per_class(tables: np.ndarray, distances: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return tables.diagonal(0, *_CELLS) / tables.sum(axis=-1)


def weighted_kappa(
    tables: np.ndarray, distances: np.ndarray, weights: str = "linear"
) -> np.ndarray:
    powers = {"linear": 1, "quadratic": 2}
    if weights not in powers:
        raise ValueError(f"weights must be 'linear' or 'quadratic'; got {weights!r}.")
    disagreement = distances ** powers[weights]
    true, predicted = tables.sum(axis=-1), tables.sum(axis=-2)
    chance = (true @ disagreement * predicted).sum(axis=-1) / true.sum(axis=-1)
    with np.errstate(invalid="ignore"):  # Where chance cannot disagree, nothing did: 0 / 0.
        return 1 - (tables * disagreement).sum(axis=_CELLS) / chance


def _mean(tables: np.ndarray, losses: np.ndarray) -> np.ndarray:
    return (tables * losses).sum(axis=_CELLS) / tables.sum(axis=_CELLS)
