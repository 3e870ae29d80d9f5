"""The four-grade oSVM: no weight is negative, and each grade is given as often as it occurs.

It is the form's default, and the recipe of the two-cohort built-in models. The paper's oSVM is
exactly right more often, but largely by never giving a rare grade.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from bcct_app.cohorts.cohort import Sample
from bcct_app.training import fitting
from bcct_app.training.fitting import Fit
from bcct_app.training.plan import Costs, Method
from ordinal import quantile_thresholds

STATED = {"thresholds": "quantiles"}


def fit(parameters: Mapping[str, Any], sample: Sample) -> Fit:
    fitted = _with_positive_weights(parameters, sample)
    if fitted is None:
        # Where one grade prevails, an SVM can do best by ignoring a weak measure altogether.
        fitted = _with_positive_weights({**parameters, "costs": Costs.BALANCED.value}, sample)
    if fitted is None:
        return fitting.without_a_rule({**parameters, **STATED}, sample)
    scores = fitted.scores(sample)
    cuts = quantile_thresholds(scores, sample.ranks, sample_weight=sample.weights)
    # Infinite only where there are fewer different scores than grades.
    finite = cuts.clip(scores.min() - 1, scores.max() + 1)
    return replace(fitted, cuts=finite.tolist(), parameters=fitted.parameters | STATED)


def _with_positive_weights(parameters: Mapping[str, Any], sample: Sample) -> Fit | None:
    """Drop the measure that pulls hardest the wrong way, and fit again, until none does."""
    kept = list(sample.features)
    while kept:
        fitted = fitting.fit(Method.OSVM, parameters, sample.only(kept))
        weights = np.array(fitted.weights[0])
        if (weights > 0).all():
            return fitted
        if not weights.any():
            return None
        pulls = weights * sample.only(kept).X.std(axis=0)
        del kept[pulls.argmin()]
    return None
