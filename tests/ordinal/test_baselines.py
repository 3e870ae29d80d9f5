"""Each baseline against cvxopt on its own problem, written out from its paper."""

import itertools
from unittest.mock import Mock

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from ordinal import FixedMarginSVM, HerbrichSVM, MulticlassSVM, PairwiseSVM, _fixed_margin

from .reference import (
    SoftMargin,
    equation_11,
    poor_rules_allowed,
    synthetic,
    uneven_weights,
    unknowns,
)

pytestmark = poor_rules_allowed


@pytest.fixture(params=range(6))
def data(request):
    seed = request.param
    X, y = synthetic(seed, n=24, k=2 + seed % 3)
    return X.round(8 if seed < 3 else 0), y, uneven_weights(seed, len(y))


def test_the_fixed_margin_model_solves_shashua_and_levins_problem(data, monkeypatch):
    X, y, weights = data
    monkeypatch.delattr(_fixed_margin, "solve")  # The fallback must not stand in for cvxopt here.
    expected = equation_11(X, y, 10 * weights, h=np.inf, s=1).solve()
    assert_allclose(unknowns(FixedMarginSVM().fit(X, y, weights)), expected, atol=1e-5)


def test_a_fixed_margin_threshold_in_a_wide_gap_takes_its_middle():
    model = FixedMarginSVM().fit([[0], [2], [12]], [0, 1, 2])
    assert_allclose(unknowns(model), [1, -1, -7], atol=1e-9)


def test_the_fixed_margin_model_reaches_the_optimum_if_cvxopt_stalls_or_is_absent(
    data, monkeypatch
):
    expected = unknowns(FixedMarginSVM().fit(*data))
    monkeypatch.setitem(_fixed_margin._OPTIONS, "maxiters", 1)
    assert_allclose(unknowns(FixedMarginSVM().fit(*data)), expected, atol=1e-8)
    monkeypatch.setattr(_fixed_margin, "cvxopt", None)
    assert_allclose(unknowns(FixedMarginSVM().fit(*data)), expected, atol=1e-8)


@pytest.mark.parametrize("error", [ValueError("domain error"), ZeroDivisionError()])
def test_the_fixed_margin_model_reaches_the_optimum_if_cvxopt_breaks_down(data, error, monkeypatch):
    X, y, weights = data
    expected = equation_11(X, y, 10 * weights, h=np.inf, s=1).solve()
    monkeypatch.setattr("cvxopt.solvers.qp", Mock(side_effect=error))
    assert_allclose(unknowns(FixedMarginSVM().fit(X, y, weights)), expected, atol=1e-5)


def test_herbrichs_model_solves_the_svm_on_pairs_and_then_one_for_each_threshold(data):
    X, y, weights = data
    model = HerbrichSVM().fit(X, y, weights)

    i, j = np.transpose([(i, j) for i, j in np.ndindex(len(y), len(y)) if y[i] > y[j]])
    w = SoftMargin(np.eye(3), X[i] - X[j], 10 * weights[i] * weights[j]).solve()
    assert_allclose(model.coef_, w, atol=1e-5)
    for q, threshold in enumerate(model.thresholds_):
        slope, bias = equation_11((X @ w)[:, None], (y > q) * 1, 10 * weights).solve()
        assert threshold == pytest.approx(-bias / slope, abs=1e-4)


def test_the_multiclass_model_solves_franc_and_hlavacs_problem(data):
    X, y, weights = data
    model, k = MulticlassSVM().fit(X, y, weights), y.max() + 1

    constraints, costs = [], []
    for i, rival in itertools.product(range(len(y)), range(k)):
        if rival != y[i]:
            row = np.zeros((k, 4))
            row[y[i]], row[rival] = np.r_[X[i], 1], -np.r_[X[i], 1]
            constraints.append(row.ravel())
            costs.append(10 * weights[i])
    problem = SoftMargin(np.eye(4 * k), np.array(constraints), np.array(costs))
    expected = problem.solve().reshape(k, 4)
    assert_allclose(np.column_stack([model.coef_, model.intercept_]), expected, atol=1e-5)
    unseen = synthetic(99)[0]
    assert_array_equal(model.predict(unseen), (unseen @ expected.T[:3] + expected.T[3]).argmax(1))


def test_the_pairwise_model_is_an_svm_for_each_two_neighbours(data):
    X, y, weights = data
    model = PairwiseSVM().fit(X, y, weights)
    for q in range(y.max()):
        pair = np.isin(y, [q, q + 1])
        expected = equation_11(X[pair], y[pair] - q, 10 * weights[pair]).solve()
        assert_allclose(np.r_[model.coef_[q], model.intercept_[q]], expected, atol=1e-5)


def test_pairwise_votes_that_disagree_are_counted():
    # The first SVM looks only at x₁ and the second only at x₂.
    model = PairwiseSVM().fit([[0, 0], [2, 0], [2, 2]], [0, 1, 2])
    assert_array_equal(model.predict([[0, 0], [2, 0], [2, 2], [0, 2]]), [0, 1, 2, 1])
