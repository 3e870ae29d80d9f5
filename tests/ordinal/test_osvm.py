import doctest

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC
from sklearn.utils.class_weight import compute_sample_weight

from ordinal import OSVM, CrossedThresholdsWarning, NoRuleWarning, _osvm, _simplex, _solver

from .reference import equation_11, poor_rules_allowed, synthetic, uneven_weights, unknowns

pytestmark = poor_rules_allowed


@pytest.mark.parametrize(
    ("s", "rows", "objective", "w", "thresholds"),
    [
        (1, 201, 874.36077, [0.86303, 0.04870, -0.10133], [-0.51886, 2.25831, 3.56074]),
        (3, 339, 927.63484, [0.91025, 0.09805, -0.07937], [-0.36189, 2.44483, 4.18286]),
    ],
)
def test_the_porto_cohort_gives_the_reference_values(porto, s, rows, objective, w, thresholds):
    first = porto[porto["operator"] == "op1"]
    X = first[["LBC", "BRA", "UNR"]].to_numpy()
    model = OSVM(s=s).fit(X, first["grade"])

    problem = equation_11(X, first["grade"].cat.codes.to_numpy(), np.full(len(X), 10), s=s)
    assert len(problem.costs) == rows
    assert problem.objective(unknowns(model)) == pytest.approx(objective, abs=1e-5)
    assert_allclose(model.coef_, w, atol=1e-5)
    assert_allclose(model.thresholds_, thresholds, atol=1e-5)


@pytest.mark.parametrize("seed", range(60))
def test_the_fit_is_the_optimum_that_cvxopt_finds_for_equation_11(seed):
    choose = np.random.default_rng(seed).choice
    X, y = synthetic(seed, p=choose([1, 3, 6]), k=choose([2, 3, 5]), noise=choose([0, 0.5, 2]))
    X = X.round(choose([0, 8]))
    C, h, s = choose([0.1, 1, 10, 100]), choose([0.5, 10, 100]), choose([None, 1, 2])
    weights = uneven_weights(seed, len(y))  # Uneven costs make the thresholds unique.
    model = OSVM(C, h=h, s=s).fit(X, y, weights)

    problem = equation_11(X, y, C * weights, h, s)
    expected = problem.solve()
    assert problem.objective(unknowns(model)) == pytest.approx(problem.objective(expected), 1e-9)
    assert_allclose(unknowns(model), expected, atol=1e-5)


def test_more_features_than_rows_still_give_the_optimum():
    X, y = synthetic(0, n=20, p=60)
    weights = uneven_weights(0, 20)
    model = OSVM(0.01).fit(X, y, weights)
    assert_allclose(unknowns(model), equation_11(X, y, 0.01 * weights).solve(), atol=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_two_classes_give_the_ordinary_svm(seed):
    X, y = synthetic(seed, k=2)
    expected = SVC(C=1, kernel="linear", tol=1e-10).fit(X, y).decision_function(X)
    assert_allclose(OSVM(1).fit(X, y).decision_function(X), expected, atol=1e-4)


def test_a_threshold_that_is_free_over_an_interval_takes_its_midpoint():
    # Both rows are inside the margin, so w = 4C and any threshold from −0.8 to 1.4 is optimal.
    model = OSVM(0.05).fit([[-0.5], [3.5]], [0, 1])
    assert_allclose([*model.coef_, *model.thresholds_], [0.2, 0.3], atol=1e-12)


def test_a_score_on_a_threshold_takes_the_lower_class():
    model = OSVM().fit([[0.1], [0.3], [0.5]], [0, 1, 2], sample_weight=[100, 100, 100])
    assert_array_equal(model.predict([[0.2], [0.2 + 1e-9], [0.2001], [0.4]]), [0, 0, 1, 1])


@pytest.mark.parametrize("seed", range(20))
def test_the_order_of_tied_rows_changes_no_prediction(seed):
    X, y = synthetic(seed, p=2)
    X, order = X.round(), np.random.default_rng(seed).permutation(len(y))
    grid = np.mgrid[0:5:0.5, 0:5:0.5].reshape(2, -1).T
    shuffled = OSVM().fit(X[order], y[order])
    assert_array_equal(OSVM().fit(X, y).predict(grid), shuffled.predict(grid))


def test_standardising_and_balancing_respect_the_weights_and_keep_the_units_of_x():
    X, y = synthetic(1)
    X, repeats = X * [1, 50, 0.01], np.random.default_rng(1).integers(0, 4, len(y))
    model = OSVM(standardize=True, class_weight="balanced").fit(X, y, repeats)

    X, y = X.repeat(repeats, axis=0), y.repeat(repeats)
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    w, b = np.split(equation_11(Z, y, 10 * compute_sample_weight("balanced", y)).solve(), [3])
    assert_allclose((X @ model.coef_)[:, None] - model.thresholds_, (Z @ w)[:, None] + b, atol=1e-5)


def test_class_weights_multiply_the_costs():
    X, y = synthetic(2)
    by_row = OSVM().fit(X, y, np.array([5, 1, 1, 0.5])[y])
    by_class = OSVM(class_weight={0: 5, 3: 0.5}).fit(X, y)
    assert_allclose(unknowns(by_class), unknowns(by_row), atol=1e-9)


def test_bra_alone_gives_no_rule_on_the_porto_cohort(porto):
    first = porto[porto["operator"] == "op1"]
    with pytest.warns(NoRuleWarning):
        model = OSVM().fit(first[["BRA"]], first["grade"])
    assert not model.has_rule_
    assert model.coef_.tolist() == [0]
    assert set(model.predict(first[["BRA"]])) == {"good"}


@pytest.mark.filterwarnings("error::ordinal.CrossedThresholdsWarning")
@pytest.mark.parametrize("seed", range(4))
def test_equal_thresholds_are_exactly_equal_and_not_crossed(seed):
    # A row of every class at every point: the middle threshold is held by the 1/h² term alone.
    X = np.random.default_rng(seed).normal(size=(250, 3)).repeat(4, axis=0)
    model = OSVM().fit(X, np.tile(range(4), 250))
    assert model.thresholds_ordered_
    assert_allclose(model.thresholds_, [-1, -1, 1], atol=1e-7)


def test_crossed_thresholds_are_reported_and_still_counted():
    # The light middle class loses to both neighbours, whose boundaries then pass each other.
    X, y = synthetic(0, n=200, k=3, noise=0.3)
    with pytest.warns(CrossedThresholdsWarning):
        model = OSVM(s=1, class_weight={1: 0.02}).fit(X, y)
    assert model.has_rule_
    assert not model.thresholds_ordered_
    exceeded = ((X @ model.coef_)[:, None] > model.thresholds_).sum(axis=1)
    assert set(exceeded) == {0, 1, 2}
    assert_array_equal(model.predict(X), exceeded)


def test_the_decision_function_accumulates_score_minus_threshold():
    X, y = synthetic(3)
    model = OSVM().fit(X, y)
    margins = model.ordinal_score(X)[:, None] - model.thresholds_
    expected = np.column_stack([np.zeros(len(y)), margins.cumsum(axis=1)])
    assert_allclose(model.decision_function(X), expected, atol=1e-5)


@pytest.mark.parametrize("s", [None, 1])
def test_refining_puts_each_threshold_where_a_one_dimensional_svm_does(s):
    X, y = synthetic(4, n=60)
    weights = uneven_weights(4, 60)
    plain = OSVM(s=s).fit(X, y, weights)
    refined = OSVM(s=s, refine_thresholds=True).fit(X, y, weights)

    assert_allclose(refined.coef_, plain.coef_)
    assert not np.allclose(refined.thresholds_, plain.thresholds_)
    for q, threshold in enumerate(refined.thresholds_):
        near = np.abs(y - q - 0.5) < (s or 3)
        scores = (X @ plain.coef_)[near, None]
        slope, bias = equation_11(scores, (y[near] > q) * 1, 10 * weights[near]).solve()
        assert threshold == pytest.approx(-bias / slope, abs=1e-5)


def test_refining_keeps_a_threshold_whose_svm_has_no_slope():
    X, y = np.arange(21.0)[:, None], np.repeat([1, 2], [10, 11])
    y[5] = 0  # No cut on the score parts this row from the rest.
    plain, refined = OSVM().fit(X, y), OSVM(refine_thresholds=True).fit(X, y)
    assert refined.thresholds_[0] == plain.thresholds_[0]


def test_a_solver_that_runs_out_of_steps_says_so(monkeypatch):
    monkeypatch.setattr(_simplex, "PIVOTS_PER_UNKNOWN", 0)
    monkeypatch.setattr(_solver, "MAX_STEPS", 2)
    with pytest.warns(ConvergenceWarning):
        OSVM().fit(*synthetic(0))


def test_the_docstring_example_is_true():
    results = doctest.testmod(_osvm)
    assert results.attempted
    assert not results.failed
