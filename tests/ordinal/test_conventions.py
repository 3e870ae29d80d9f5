"""What every estimator does with scikit-learn's tools and with awkward data."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from ordinal import (
    OSVM,
    CalibratedOrdinalClassifier,
    FixedMarginSVM,
    HerbrichSVM,
    MulticlassSVM,
    NoRuleWarning,
    PairwiseSVM,
    ProblemTooLargeError,
    QuantileThresholdClassifier,
)

from .reference import equation_11, poor_rules_allowed, synthetic, uneven_weights, unknowns

pytestmark = poor_rules_allowed

LINEAR = [OSVM, FixedMarginSVM, HerbrichSVM, MulticlassSVM, PairwiseSVM]
GRADES = np.array(["excellent", "good", "fair", "poor"])
every_method = pytest.mark.parametrize("method", LINEAR)


@pytest.mark.parametrize(
    "model",
    [
        *(method() for method in LINEAR),
        OSVM(kernel="rbf"),
        OSVM(kernel="poly", standardize=True),
        OSVM(standardize=True, class_weight="balanced", refine_thresholds=True),
        CalibratedOrdinalClassifier(OSVM()),
        QuantileThresholdClassifier(OSVM()),
        QuantileThresholdClassifier(Ridge()),
    ],
    ids=repr,
)
def test_scikit_learns_checks_pass_but_for_unordered_strings(model):
    results = check_estimator(model, on_skip=None, on_fail=None)
    failures = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    assert "no order" in str(failures.pop("check_classifiers_classes"))
    assert not failures


@every_method
def test_the_order_of_classes_comes_from_numbers_a_list_or_a_categorical(method):
    X, y = synthetic(0)
    expected, numbers = method().fit(X, y).predict(X), np.array([-3, 0, 10, 11])
    categorical = pd.Series(pd.Categorical(GRADES[y], GRADES, ordered=True))
    assert_array_equal(method().fit(X, numbers[y]).predict(X), numbers[expected])
    assert_array_equal(method(classes=GRADES).fit(X, GRADES[y]).predict(X), GRADES[expected])
    assert_array_equal(method().fit(X, categorical).predict(X), GRADES[expected])


def test_an_ordered_categorical_may_hold_half_grades():
    X, y = synthetic(0)
    model = OSVM().fit(X, pd.Categorical(y / 2, ordered=True))
    assert_array_equal(model.predict(X), OSVM().fit(X, y).predict(X) / 2)


def test_a_list_of_classes_overrides_the_order_of_numbers():
    X, y = synthetic(0)
    assert_allclose(OSVM(classes=[4, 3, 2, 1]).fit(X, 4 - y).coef_, OSVM().fit(X, y).coef_)


@every_method
def test_rows_of_weight_zero_count_for_nothing_even_as_a_class(method):
    X, y = synthetic(1)
    model = method(standardize=True, class_weight="balanced", classes=range(4))
    weighted = clone(model).fit(np.where(y[:, None] == 1, 1e9, X), y, y != 1)
    assert weighted.classes_.tolist() == [0, 2, 3]
    assert_allclose(weighted.coef_, model.fit(X[y != 1], y[y != 1]).coef_)


@every_method
def test_standardising_makes_units_and_origins_irrelevant(method):
    X, y = synthetic(2)
    moved = X * [1e-3, 1, 1e6] + [5, -1e4, 0]
    expected = method(standardize=True).fit(X, y).decision_function(X)
    actual = method(standardize=True).fit(moved, y).decision_function(moved)
    assert_allclose(actual, expected, atol=1e-7)


@pytest.mark.parametrize("seed", range(5))
def test_raw_features_a_million_times_apart_give_the_optimum(seed):
    X, y = synthetic(seed)
    scale, weights = np.array([1e-3, 1, 1e3]), uneven_weights(seed, len(y))
    model = OSVM().fit(X * scale, y, weights)
    # The same problem in variables that cvxopt can manage.
    problem = equation_11(X, y, 10 * weights)
    problem.quadratic[:3, :3] = np.diag(scale**-2)
    assert_allclose(unknowns(model) * np.r_[scale, 1, 1, 1], problem.solve(), atol=1e-5)


@every_method
@pytest.mark.parametrize("scale", [1, 1e6])
def test_separable_classes_are_all_recognised(method, scale):
    X, y = scale * np.array([[-9], [-8], [-1], [1], [8], [9]]), [0, 0, 1, 1, 2, 2]
    assert method().fit(X, y).predict(X).tolist() == y


@every_method
def test_a_constant_feature_gets_no_weight(method):
    X, y = synthetic(3)
    nearly_constant = np.where(y > 1, 0.1 + 0.2, 0.3)
    model = method(standardize=True).fit(np.column_stack([X, nearly_constant]), y)
    assert_allclose(model.coef_[..., 3], 0, atol=1e-12)
    assert_allclose(model.coef_[..., :3], method(standardize=True).fit(X, y).coef_, atol=1e-8)


@every_method
def test_constant_features_alone_give_no_rule(method):
    with pytest.warns(NoRuleWarning):
        model = method().fit(np.full((6, 2), 7), [0, 1, 1, 1, 1, 2])
    assert not model.has_rule_
    assert model.predict([[7, 7], [-50, 90]]).tolist() == [1, 1]


@every_method
def test_duplicate_rows_count_as_weights(method):
    X, y = synthetic(4)
    repeats = np.arange(len(y)) % 3 + 1
    repeated = method().fit(X.repeat(repeats, axis=0), y.repeat(repeats))
    weighted = method().fit(X, y, repeats)
    assert_allclose(repeated.decision_function(X), weighted.decision_function(X), atol=1e-7)


@pytest.mark.parametrize(
    ("settings", "changes", "message"),
    [
        ({}, {"X": [[0], [np.nan], [2]]}, "NaN"),
        ({}, {"X": np.array([[0], [np.inf], [2]]), "y": np.arange(3)}, "infinity"),
        ({}, {"X": np.ones((3, 1)), "y": np.arange(4)}, "inconsistent"),
        ({}, {"X": np.ones((3, 0)), "y": np.arange(3)}, "0 feature"),
        ({}, {"X": np.ones((0, 1)), "y": np.arange(0)}, "0 sample"),
        ({}, {"X": np.ma.masked_invalid([[0], [np.nan], [2]]), "y": np.arange(3)}, "NaN"),
        ({}, {"X": np.ones(3), "y": np.arange(3)}, "2D array"),
        ({}, {"y": [1, 1, 1]}, "one class"),
        ({}, {"y": [0.5, 1.5, 2.1]}, "continuous"),
        ({}, {"y": ["b", "a", "c"]}, "no order"),
        ({}, {"y": pd.Categorical(["b", "a", "c"])}, "no order"),
        ({}, {"sample_weight": [1, -1, 1]}, "not negative"),
        ({}, {"sample_weight": [1, np.nan, 1]}, "finite"),
        ({}, {"sample_weight": [1, 0, 0]}, "one class"),
        ({"classes": [0, 1]}, {}, "label 2 is not among"),
        ({"classes": [0, 1, 1, 2]}, {}, "each class once"),
        ({"class_weight": {"poor": 2}}, {}, "unknown classes"),
        ({"class_weight": {0: 0}}, {}, "positive"),
        ({"C": 0}, {}, "'C' parameter"),
        ({"h": 0}, {}, "'h' parameter"),
        ({"s": 0}, {}, "'s' parameter"),
    ],
)
def test_bad_input_is_refused_and_leaves_no_stale_rule(settings, changes, message):
    data = {"X": [[0], [1], [2]], "y": [0, 1, 2]}
    model = OSVM().fit(**data).set_params(**settings)
    with pytest.raises(ValueError, match=message):
        model.fit(**data | changes)
    with pytest.raises(NotFittedError):
        model.predict([[0]])


@pytest.mark.parametrize(
    ("model", "shape", "k"),
    [
        (HerbrichSVM(), (100_000, 3), 4),
        (OSVM(kernel="rbf"), (100_000, 3), 4),
        (MulticlassSVM(), (10, 15_000), 4),
        (FixedMarginSVM(), (10, 15_000), 4),
        (OSVM(), (20_000, 1), 4_000),
    ],
    ids=repr,
)
def test_too_large_a_problem_is_refused_with_the_limit(model, shape, k):
    with pytest.raises(ProblemTooLargeError, match=r"its limit is [\d,]+"):
        model.fit(np.ones(shape), np.arange(shape[0]) % k)


def test_a_grid_search_over_a_pipeline_takes_a_data_frame_and_keeps_the_order():
    X, y = synthetic(5, n=80, noise=0.2)
    frame = pd.DataFrame(X, columns=["a", "b", "c"])
    grades = pd.Series(pd.Categorical(GRADES[y], GRADES, ordered=True))
    search = GridSearchCV(make_pipeline(StandardScaler(), OSVM()), {"osvm__C": [1e-5, 10]})
    search.fit(frame, grades)
    assert search.best_params_ == {"osvm__C": 10}
    assert_array_equal(search.predict(frame), GRADES[OSVM(standardize=True).fit(X, y).predict(X)])


@pytest.mark.parametrize(
    "stored",
    [np.array, np.asfortranarray, np.float32, lambda X: X.repeat(2, axis=1)[:, ::2]],
)
def test_an_array_stored_in_any_way_gives_the_rule_of_a_list_and_forgets_old_names(stored):
    X, y = synthetic(6)
    X = stored(X)
    X.flags.writeable = y.flags.writeable = False
    model = OSVM().fit(pd.DataFrame(X[:, :2].tolist(), columns=["a", "b"]), y).fit(X, y)
    assert_allclose(unknowns(model), unknowns(OSVM().fit(X.tolist(), y.tolist())), atol=1e-10)
    assert model.n_features_in_ == 3
    assert not hasattr(model, "feature_names_in_")


def test_reordered_columns_are_refused():
    X, y = synthetic(6)
    frame = pd.DataFrame(X, columns=["a", "b", "c"])
    with pytest.raises(ValueError, match="same order"):
        OSVM().fit(frame, y).predict(frame[["c", "b", "a"]])
