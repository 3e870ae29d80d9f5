"""What CSVME does with scikit-learn's tools and with awkward data."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from ensemble import CSVME
from ordinal import NoRuleWarning, ProblemTooLargeError, held_out_scores, leave_one_out

from .reference import poor_rules_allowed, synthetic

pytestmark = [
    poor_rules_allowed,
    pytest.mark.filterwarnings("error::RuntimeWarning"),
    pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning"),
]

GRADES = np.array(["excellent", "good", "fair", "poor"])
both_fusions = pytest.mark.parametrize("fusion", ["svm", "vote"])


def small(**settings):
    return CSVME(**{"n_estimators": 8, "cv": 3, "random_state": 0} | settings)


def assert_same_model(first, second):
    assert_array_equal(first.ranking_, second.ranking_)
    assert_allclose(first.cv_errors_["svm"], second.cv_errors_["svm"])
    assert_allclose(first.coef_, second.coef_, atol=1e-7)
    assert_allclose(first.thresholds_, second.thresholds_, atol=1e-7)


@both_fusions
def test_scikit_learns_checks_pass_but_for_unordered_strings_and_repeated_rows(fusion):
    results = check_estimator(small(n_estimators=3, fusion=fusion), on_skip=None, on_fail=None)
    failures = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    assert "no order" in str(failures.pop("check_classifiers_classes"))
    # Repeated rows are drawn separately unless they share a group, as in the next test.
    assert list(failures) == ["check_sample_weight_equivalence_on_dense_data"]


def test_a_weight_counts_as_repeats_within_a_group():
    X, y = synthetic(0)
    repeats = np.arange(60) % 3 + 1
    rows = np.arange(60).repeat(repeats)
    model = small(n_features=4, standardize=True, class_weight="balanced")
    assert_same_model(
        clone(model).fit(X[rows], y[rows], groups=rows), model.fit(X, y, sample_weight=repeats)
    )


def test_rows_of_weight_zero_count_for_nothing_even_as_a_class_or_a_group():
    X, y = synthetic(1)
    groups, used = np.arange(60) % 25, y != 1
    model = small(standardize=True, class_weight={1: 5, 2: 2}, classes=range(4))
    weighted = clone(model).fit(np.where(used[:, None], X, 1e9), y, groups, used)
    assert weighted.classes_.tolist() == [0, 2, 3]
    assert_same_model(weighted, model.fit(X[used], y[used], groups[used]))


def test_the_seed_decides_the_model():
    X, y = synthetic(2)
    assert_array_equal(small().fit(X, y).coef_, small().fit(X, y).coef_)
    assert not np.allclose(small().fit(X, y).coef_, small(random_state=1).fit(X, y).coef_)


def test_standardising_makes_units_and_origins_irrelevant():
    X, y = synthetic(3, p=3)
    moved, model = X * [1e-3, 1, 1e6] + [5, -1e4, 0], small(standardize=True)
    expected = model.fit(X, y).decision_function(X)
    assert_allclose(model.fit(moved, y).decision_function(moved), expected, atol=1e-6)


@both_fusions
def test_the_order_of_classes_comes_from_numbers_a_list_or_a_categorical(fusion):
    X, y = synthetic(4)
    model, numbers = small(fusion=fusion), np.array([-3, 0, 10, 11])
    expected = model.fit(X, y).predict(X)
    categorical = pd.Series(pd.Categorical(GRADES[y], GRADES, ordered=True))
    assert_array_equal(model.fit(X, numbers[y]).predict(X), numbers[expected])
    assert_array_equal(model.fit(X, categorical).predict(X), GRADES[expected])
    assert_array_equal(
        model.set_params(classes=GRADES).fit(X, GRADES[y]).predict(X), GRADES[expected]
    )


@both_fusions
@pytest.mark.parametrize("sizes", [(1, 1), (1, 6), (2, 2), (3, 1, 4), (1, 1, 1, 1), (1, 9, 9, 2)])
def test_classes_of_fewer_than_ten_are_all_recognised(sizes, fusion):
    y = np.repeat(np.arange(len(sizes)), sizes)
    X = 10.0 * y[:, None] + np.random.default_rng(0).uniform(size=(len(y), 2))
    model = CSVME(10, fusion=fusion, random_state=0).fit(X, y)
    assert_array_equal(model.predict(X), y)
    # Only a class's sole member cannot be recognised when it is held out.
    assert_allclose(model.cv_errors_[fusion].min(), sizes.count(1) / len(y))


def test_features_with_no_variance_get_no_weight_and_are_preselected_last():
    X, y = synthetic(5)
    padded = np.column_stack([np.full(60, 7), np.where(y > 1, 0.1 + 0.2, 0.3), X])
    model = small(standardize=True).fit(padded, y)
    assert_allclose(model.coef_, [0, 0, *small(standardize=True).fit(X, y).coef_], atol=1e-8)
    assert small(n_features=5).fit(padded, y).selected_features_.tolist() == [2, 3, 4, 5, 6]


@both_fusions
def test_constant_features_alone_give_no_rule(fusion):
    with pytest.warns(NoRuleWarning):
        model = small(fusion=fusion).fit(np.full((12, 2), 7), [0, *[1] * 10, 2])
    assert not model.has_rule_
    assert model.predict([[7, 7], [-50, 90]]).tolist() == [1, 1]


def test_a_vote_has_no_linear_rule_even_after_a_fit_that_had_one():
    X, y = synthetic(6)
    model = small().fit(X, y).set_params(fusion="vote").fit(X, y)
    assert not any(hasattr(model, name) for name in ["coef_", "thresholds_", "ordinal_score"])


def test_the_error_curves_count_a_class_that_training_lacked_and_refuse_a_stranger():
    X, y = synthetic(7)
    model = small(classes=GRADES).fit(X[y > 0], GRADES[y[y > 0]])
    weights = np.arange(60)
    error = model.errors_by_size(X, GRADES[y], weights)["svm"][model.n_selected_ - 1]
    assert error == pytest.approx(1 - model.score(X, GRADES[y], weights))
    with pytest.raises(ValueError, match="'Good' is not among"):
        model.errors_by_size(X[:1], ["Good"])


def test_leave_one_out_repeats_the_construction_with_each_folds_groups():
    X, y = synthetic(8, n=30)
    groups, weights = np.array([f"P{i // 3}" for i in range(30)]), np.tile([0.5, 0.5, 0], 10)
    model = small(standardize=True)
    scores, predictions = np.empty(30), np.empty(30)
    for held in groups == np.unique(groups)[:, None]:
        model.fit(X[~held], y[~held], groups[~held], weights[~held])
        scores[held], predictions[held] = model.ordinal_score(X[held]), model.predict(X[held])
    assert_array_equal(leave_one_out(model, X, y, groups, weights), predictions)
    assert_allclose(held_out_scores(model, X, y, groups, weights).scores, scores)


def test_a_grid_search_routes_groups_through_a_pipeline_on_a_data_frame():
    X, y = synthetic(9, p=3)
    frame, groups = pd.DataFrame(X, columns=["a", "b", "c"]), np.arange(60) // 2
    with config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(StandardScaler(), small().set_fit_request(groups=True))
        search = GridSearchCV(pipeline, {"csvme__C": [1e-5, 1]}, cv=GroupKFold(2))
        search.fit(frame, y, groups=groups)
    expected = small(standardize=True).fit(frame, y, groups).decision_function(frame)
    assert_allclose(search.decision_function(frame), expected, atol=1e-7)


@pytest.mark.parametrize(
    ("settings", "changes", "message"),
    [
        ({}, {"X": [[0], [np.nan], [2]]}, "NaN"),
        ({}, {"y": [1, 1, 1]}, "one class"),
        ({}, {"y": ["b", "a", "c"]}, "no order"),
        ({}, {"groups": ["a", "b"]}, "groups must have shape"),
        ({}, {"groups": ["a", None, "b"]}, "missing value"),
        ({}, {"groups": ["a", "a", "a"]}, "two groups or more"),
        ({}, {"sample_weight": [1, -1, 1]}, "not negative"),
        ({"n_estimators": 0}, {}, "'n_estimators' parameter"),
        ({"max_samples": 50}, {}, "'max_samples' parameter"),
        ({"cv": 1}, {}, "'cv' parameter"),
        ({"fusion": "mean"}, {}, "'fusion' parameter"),
    ],
)
def test_bad_input_is_refused_and_leaves_no_stale_rule(settings, changes, message):
    data = {"X": [[0], [1], [2]], "y": [0, 1, 2]}
    model = small().fit(**data).set_params(**settings)
    with pytest.raises(ValueError, match=message):
        model.fit(**data | changes)
    with pytest.raises(NotFittedError):
        model.predict([[0]])


@pytest.mark.parametrize(
    ("model", "shape"),
    [(CSVME(), (100_000, 3)), (CSVME(5_000), (20, 3)), (CSVME(2), (20_000, 100))],
    ids=repr,
)
def test_too_large_a_problem_is_refused_with_the_limit(model, shape):
    with pytest.raises(ProblemTooLargeError, match=r"its limit is [\d,]+"):
        model.fit(np.ones(shape), np.arange(shape[0]) % 4)
