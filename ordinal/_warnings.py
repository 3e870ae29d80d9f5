"""What a fit can have to say about its result."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning


class NoRuleWarning(UserWarning):
    """The best score is a constant, so the model predicts one class whatever the features are."""


class CrossedThresholdsWarning(UserWarning):
    """A threshold lies below its predecessor, so the thresholds do not describe a scale."""


def warn_unless_converged(converged: np.ndarray | bool) -> None:
    if not np.all(converged):
        warnings.warn(
            "The solver did not reach the optimum, so the model may be wrong. "
            "Standardise the features or lower C.",
            ConvergenceWarning,
            stacklevel=3,
        )
