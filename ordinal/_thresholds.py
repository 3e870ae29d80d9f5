"""Placing each threshold on its own, once the score is known."""

import numpy as np

from ordinal._base import varies
from ordinal._replication import Replicas, best_shifts, fit_two_classes


def hinge_thresholds(scores: np.ndarray, replicas: Replicas, costs: np.ndarray) -> np.ndarray:
    """For each boundary, the middle of the thresholds that minimise its hinge loss."""
    thresholds = np.empty(replicas.boundary.max() + 1)
    for boundary in range(len(thresholds)):
        rows, sign = _copies_at(boundary, replicas)
        low, high = best_shifts(sign * scores[None, rows], sign, costs[None, rows])
        thresholds[boundary] = (low[0] + high[0]) / 2
    return thresholds


def svm_thresholds(
    scores: np.ndarray, replicas: Replicas, costs: np.ndarray, fallback: np.ndarray
) -> np.ndarray:
    """For each boundary, the point where a one-dimensional SVM on the scores changes class.

    An SVM whose slope is not positive has no such point, and leaves `fallback` in place.
    """
    thresholds = fallback.copy()
    for boundary in range(len(thresholds)):
        rows, sign = _copies_at(boundary, replicas)
        (slope,), threshold = fit_two_classes(scores[rows, None], sign > 0, costs[rows])
        if slope > 0 and varies(slope * scores[rows]):
            thresholds[boundary] = threshold / slope
    return thresholds


def _copies_at(boundary: int, replicas: Replicas) -> tuple[np.ndarray, np.ndarray]:
    here = replicas.boundary == boundary
    return replicas.source[here], replicas.sign[here]
