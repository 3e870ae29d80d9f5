"""The whole construction, on all the rows and again without each fold."""

from typing import NamedTuple

import numpy as np
from numpy.random import RandomState
from sklearn.utils import check_random_state

from ensemble._construction import FUSIONS, Ensemble, Plan, construct
from ensemble._fisher import best_features, fisher_scores
from ensemble._resampling import deal_folds, draw_samples
from ordinal import OSVM
from ordinal.internal import (
    ClassWeight,
    TrainingSet,
    check_constraints,
    check_size,
    class_factors,
    group_numbers,
    training_set_for,
)

MAX_MEMBERS = 1_000
_MAX_SCORES = 40_000_000
_EQUAL_ERRORS = 1e-12


class Settings(NamedTuple):
    """The parameters of `CSVME` that the construction depends on."""

    n_estimators: int
    max_samples: float
    n_features: int
    cv: int
    C: float
    class_weight: ClassWeight
    standardize: bool
    random_state: int | RandomState | None


def construct_and_validate(
    settings: Settings, data: TrainingSet, classes: np.ndarray, groups: np.ndarray | None
) -> tuple[Ensemble, np.ndarray]:
    """The ensemble on `data.features`, and its cross-validated errors (2, K) by fusion and size."""
    # Numbered afresh, so that rows of weight zero do not even change the random draws.
    groups = group_numbers(groups, len(data.ranks))
    if not groups.any():
        raise ValueError("Choosing the ensemble's size needs two groups or more, but there is one.")
    random = check_random_state(settings.random_state)
    folds = deal_folds(data.ranks, groups, settings.cv, random)
    _check_size(settings, data, n_sets=folds.max() + 2)

    # Nothing is in fold −1, so the first training set is the whole.
    training = folds != np.arange(-1, folds.max() + 1)[:, None]
    trainable = np.array([np.ptp(data.ranks[rows]) > 0 for rows in training])
    factors = class_factors(settings.class_weight, classes, np.bincount(data.ranks, data.weights))
    # Each set learns its own scaling and class weights, by the rules of any other oSVM.
    class_weight: ClassWeight = dict(enumerate(factors))
    if settings.class_weight == "balanced":
        class_weight = "balanced"
    reader = OSVM(settings.C, class_weight=class_weight, standardize=settings.standardize)

    plans = []
    criteria = fisher_scores(data.features, data.ranks, training[trainable] * data.weights)
    for rows, scores in zip(training[trainable], criteria, strict=True):
        columns, ranks = best_features(scores, settings.n_features), data.ranks[rows]
        subset = training_set_for(
            reader, data.features[:, columns][rows], ranks, data.weights[rows]
        )
        samples = draw_samples(
            ranks, groups[rows], settings.n_estimators, settings.max_samples, random
        )
        plans.append(Plan(columns, subset, samples))
    whole, *others = construct(plans)

    errors = np.zeros((len(FUSIONS), settings.n_estimators))
    costs = data.costs / data.costs.sum()
    for rows, has_ensemble in zip(training[1:], trainable[1:], strict=True):
        predicted = np.zeros((1, (~rows).sum(), 1), dtype=int)  # A lone class is always predicted.
        if has_ensemble:
            predicted = others.pop(0).ranks_by_size(data.features[~rows])
        errors += costs[~rows] @ (np.unique(data.ranks[rows])[predicted] != data.ranks[~rows, None])
    return whole, errors


def best_size(errors: np.ndarray) -> int:
    """The smallest size of least error, given the errors (K,) of sizes 1 to K."""
    return int(np.argmax(errors <= errors.min() + _EQUAL_ERRORS)) + 1


def _check_size(settings: Settings, data: TrainingSet, n_sets: int) -> None:
    (n, p), boundaries = data.features.shape, data.ranks.max()
    members = settings.n_estimators
    check_size("CSVME", members, "members", MAX_MEMBERS)
    check_size("CSVME", n_sets * members * max(n, members), "members' scores", _MAX_SCORES)
    unknowns = min(n, p, settings.n_features) + boundaries
    check_constraints("CSVME", n_sets * n * boundaries, unknowns, "replicated rows over its folds")
