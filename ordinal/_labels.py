"""Where the order of the classes comes from, and the weights that go with rows and classes."""

from collections.abc import Mapping
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

ClassWeight = Mapping | str | None


def declared_order(classes: ArrayLike | None, *labels: ArrayLike) -> np.ndarray | None:
    """The classes from lowest to highest, as listed or as an ordered categorical has them."""
    if classes is not None:
        order = np.asarray(classes)
        if order.ndim != 1 or len(set(order.tolist())) != len(order):
            raise ValueError(f"classes must list each class once, in order; got {classes!r}.")
        return order
    for column in labels:
        # A DataFrame of one column has `dtypes` but no `dtype`.
        dtypes = [column.dtype] if hasattr(column, "dtype") else getattr(column, "dtypes", [])
        for dtype in dtypes:
            if getattr(dtype, "ordered", False):
                return np.asarray(dtype.categories.tolist())
    return None


def class_order(classes: ArrayLike | None, *labels: ArrayLike) -> np.ndarray:
    """The classes from lowest to highest: as declared, or else by number."""
    if (order := declared_order(classes, *labels)) is not None:
        return order
    values = np.concatenate([np.asarray(column).ravel() for column in labels])
    if values.dtype == object and all(isinstance(value, Real) for value in values):
        values = np.asarray(values.tolist())
    if values.dtype.kind not in "biuf":
        raise ValueError(
            "These labels have no order of their own. Pass classes=[lowest, ..., highest], "
            "or use numbers or an ordered categorical."
        )
    if not np.isfinite(values).all():
        raise ValueError("The labels contain NaN or infinity.")
    return np.unique(values)


def training_order(classes: ArrayLike | None, y: ArrayLike) -> np.ndarray:
    """As `class_order`, but fractions that no one has declared are taken for a mistake."""
    order = class_order(classes, y)
    if order.dtype.kind == "f" and (order % 1).any() and declared_order(classes, y) is None:
        raise ValueError(
            "Unknown label type: continuous. If these fractions are classes, list them in "
            "`classes` or use an ordered categorical."
        )
    return order


def rank(labels: ArrayLike, order: np.ndarray) -> np.ndarray:
    """Each label's position in `order`."""
    values = np.asarray(labels)
    if values.ndim != 1:
        raise ValueError(f"The labels must be one-dimensional; got shape {values.shape}.")
    ranks = np.full(len(values), -1)
    for position, label in enumerate(order):
        ranks[values == label] = position
    if (ranks < 0).any():
        stranger = values[ranks < 0].tolist()[0]
        raise ValueError(f"The label {stranger!r} is not among the classes {order.tolist()}.")
    return ranks


def row_weights(sample_weight: ArrayLike | None, n_rows: int) -> np.ndarray:
    """Validated sample weights, of shape (n_rows,)."""
    if sample_weight is None:
        return np.ones(n_rows)
    weights = np.asarray(sample_weight, dtype=float)
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight must have shape ({n_rows},); got {weights.shape}.")
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise ValueError("sample_weight must be finite and not negative.")
    if not weights.any():
        raise ValueError("sample_weight must contain at least one non-zero weight.")
    return weights


def group_numbers(groups: ArrayLike | None, n_rows: int) -> np.ndarray:
    """Each row's group, numbered from 0 by first appearance. By default a row is its own group."""
    if groups is None:
        return np.arange(n_rows)
    names = np.asarray(groups, dtype=object)
    if names.shape != (n_rows,):
        raise ValueError(f"groups must have shape ({n_rows},); got {names.shape}.")
    numbers: dict[object, int] = {}
    result = np.array([numbers.setdefault(name, len(numbers)) for name in names])
    # Neither NaN nor pandas's NA equals itself, and the latter's answer is not even a bool.
    if any(name is None or (name == name) not in {True} for name in numbers):
        raise ValueError("groups has a missing value.")
    return result


def class_factors(class_weight: ClassWeight, classes: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """The factor on each class's cost, given the classes' total weights, of shape (..., k)."""
    if class_weight is None:
        return np.ones(totals.shape)
    if isinstance(class_weight, str):
        return totals.mean(axis=-1, keepdims=True) / totals
    factors = np.array([class_weight.get(label, 1) for label in classes.tolist()], dtype=float)
    if not (np.isfinite(factors) & (factors > 0)).all():
        raise ValueError(f"class_weight must be positive and finite; got {class_weight!r}.")
    return np.broadcast_to(factors, totals.shape)
