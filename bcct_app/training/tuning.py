"""The automatic choice: an oSVM whose measures, C and costs are chosen from its training patients.

Validation repeats the whole choice inside each fold, which makes it nested.
"""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
from scipy.stats import rankdata

from bcct_app.cohorts.cohort import RANKS, Sample
from bcct_app.training import fitting
from bcct_app.training.plan import Costs, Method
from ordinal import leave_one_out, metrics

C_VALUES = (0.1, 10)
SMALL_SET_SIZES = (1, 2, 3)
# A simpler candidate wins unless another's weighted kappa is higher by more than this.
WORTHWHILE_GAIN = 0.02


def fit(parameters: Mapping[str, Any], sample: Sample) -> fitting.Fit:
    if np.ptp(sample.ranks) == 0:
        return fitting.fit(Method.OSVM, parameters, sample)
    settings = [
        {**parameters, "C": C, "costs": costs, "refine_thresholds": False}
        for costs, C in product(Costs.values, C_VALUES)
    ]
    candidates = list(product(_feature_sets(sample), settings))  # The simplest first.
    kappas = np.array([_kappa(chosen, sample.only(features)) for features, chosen in candidates])
    features, chosen = candidates[np.argmax(kappas >= kappas.max() - WORTHWHILE_GAIN)]
    return fitting.fit(Method.OSVM, chosen, sample.only(features))


def _feature_sets(sample: Sample) -> list[Sequence[str]]:
    """The few measures that rise most steadily with the grade, then all of them."""
    places = rankdata(np.column_stack([sample.ranks, sample.X]), axis=0)
    covariance = np.cov(places.T, aweights=sample.weights)
    correlation = covariance[0, 1:] / np.sqrt(covariance.diagonal()[1:]).clip(min=1e-12)
    order = np.argsort(-correlation, kind="stable")
    sizes = [size for size in SMALL_SET_SIZES if size < len(order)] + [len(order)]
    return [[sample.features[column] for column in sorted(order[:size])] for size in sizes]


def _kappa(parameters: Mapping[str, Any], sample: Sample) -> float:
    model = fitting.estimator(Method.OSVM, parameters, sample)
    with fitting.solving():
        predicted = leave_one_out(model, sample.X, sample.ranks, sample.patients, sample.weights)
    return metrics.weighted_kappa(
        sample.ranks, predicted, classes=RANKS, sample_weight=sample.weights
    )
