"""Reaching the classifier inside a pipeline or a search."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn import get_config
from sklearn.base import BaseEstimator, clone
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

Search = GridSearchCV | RandomizedSearchCV


def innermost(model: BaseEstimator) -> BaseEstimator:
    """The model that gets the labels as they are: a last step, or what a search tries or chose."""
    if isinstance(model, Pipeline):
        return innermost(model[-1])
    if isinstance(model, Search):
        return innermost(getattr(model, "best_estimator_", model.estimator))
    return model


def ordinal_score(fitted: BaseEstimator, X: ArrayLike) -> np.ndarray:
    """The innermost model's score, after the steps that lead to it."""
    if isinstance(fitted, Pipeline):
        return ordinal_score(fitted[-1], fitted[:-1].transform(X) if len(fitted) > 1 else X)
    if isinstance(fitted, Search):
        return ordinal_score(fitted.best_estimator_, X)
    if isinstance(fitted, FrozenEstimator):
        return ordinal_score(fitted.estimator, X)
    return fitted.ordinal_score(X)


def fit_clone(
    model: BaseEstimator,
    X: ArrayLike,
    y: ArrayLike,
    sample_weight: ArrayLike | None,
    groups: ArrayLike | None,
) -> BaseEstimator:
    """A fitted copy. Every step that can use the weights or the groups gets them."""
    arguments: dict[str, ArrayLike] = {}
    if sample_weight is not None:
        # A classifier that cannot weigh rows is left to refuse, not fitted without the weights.
        weighs = has_fit_parameter(innermost(model), "sample_weight")
        keywords = _keywords(model, "sample_weight") if weighs else ["sample_weight"]
        arguments |= dict.fromkeys(keywords, sample_weight)
    if groups is not None:
        arguments |= dict.fromkeys(_keywords(model, "groups"), groups)
    return clone(model).fit(X, y, **arguments)


def _keywords(model: BaseEstimator, name: str) -> list[str]:
    """The keywords of `model.fit` that carry the argument `name` to each step that takes it."""
    if not isinstance(model, Pipeline):
        return [name] if isinstance(model, Search) or has_fit_parameter(model, name) else []
    keywords = [f"{label}__{key}" for label, step in model.steps for key in _keywords(step, name)]
    return [name] if keywords and get_config()["enable_metadata_routing"] else keywords
