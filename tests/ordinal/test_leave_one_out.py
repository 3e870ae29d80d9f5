import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, GroupKFold, LeaveOneGroupOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ordinal import OSVM, HerbrichSVM, PairwiseSVM, held_out_scores, leave_one_out, metrics

from .reference import poor_rules_allowed, synthetic, uneven_weights

pytestmark = poor_rules_allowed


def assert_same_as_refitting(model, X, y, groups=None, weights=None, every=1):
    result = held_out_scores(model, X, y, groups, weights)
    assert_array_equal(leave_one_out(model, X, y, groups, weights), result.predictions)
    groups = np.arange(len(y)) if groups is None else groups
    weights = np.ones(len(y)) if weights is None else weights
    refit = clone(model)
    for group in np.unique(groups)[::every]:
        test, train = groups == group, (groups != group) & (weights > 0)
        with config_context(assume_finite=True, skip_parameter_validation=True):  # For speed.
            scores = refit.fit(X[train], y[train], weights[train]).ordinal_score(X)
            assert result.predictions[test].tolist() == refit.predict(X[test]).tolist()
        assert abs(result.scores - scores)[test].max() < 1e-7
        assert abs(result.centres[test] - np.average(scores, weights=weights * train)).max() < 1e-7
        if len(refit.classes_) == len(result.classes):
            assert abs(result.thresholds[test] - refit.thresholds_).max() < 1e-7


def means_and_assessments(porto, features):
    """Each patient's mean as a weighted row, then each assessment as a row of weight zero."""
    summary = dict.fromkeys(features, "mean") | {"grade": "first"}
    means = porto.groupby("patient_id", as_index=False).agg(summary)
    rows = pd.concat([means, porto])
    weights = 1.0 * (np.arange(len(rows)) < len(means))
    return rows[features], rows["grade"], rows["patient_id"].to_numpy(), weights


@pytest.mark.parametrize(
    ("features", "model"),
    [
        (["LBC"], OSVM(standardize=True)),
        (["BRA"], OSVM()),
        (["LBC", "BRA", "UNR"], OSVM(s=1)),
        (["pBRA", "pLBC", "pUNR", "pBOD"], OSVM(0.1, standardize=True, class_weight="balanced")),
    ],
    ids=repr,
)
def test_the_fast_path_equals_refitting_on_the_porto_cohort(porto, features, model):
    X, y, groups, weights = means_and_assessments(porto, features)
    assert_same_as_refitting(model, X.to_numpy(), y.cat.codes.to_numpy(), groups, weights)


def test_lbc_alone_grades_two_thirds_of_the_porto_cohort(porto):
    X, y, groups, weights = means_and_assessments(porto, ["LBC"])
    predicted = leave_one_out(OSVM(standardize=True), X, y, groups, weights)[weights == 0]
    assert 1 - metrics.error_rate(porto["grade"], predicted) == pytest.approx(0.660, abs=5e-4)
    assert metrics.weighted_kappa(porto["grade"], predicted) == pytest.approx(0.45, abs=5e-3)


@pytest.mark.parametrize("seed", range(80))
def test_the_fast_path_equals_refitting_with_ties_groups_weights_and_a_lone_class(seed):
    generator = np.random.default_rng(seed)
    choose, n = generator.choice, generator.choice([16, 70])
    X, y = synthetic(seed, n, p=choose([1, 2, 4]), k=choose([2, 3, 4]), noise=choose([0, 1, 5]))
    X = X.round(choose([0, 0, 1, 8]))
    if seed % 3 == 0:
        y = 2 * y
        y[0] = choose([-1, 1, 99])
    model = OSVM(
        choose([0.01, 1, 10, 100]),
        h=choose([1, 100]),
        s=choose([None, 1]),
        standardize=choose([False, True]),
        class_weight=choose([None, "balanced", {0: 2.5}]),
    )
    groups = generator.integers(0, 16, n) if n > 16 else None
    weights = generator.integers(0, 4, n) / 3 if n > 16 and seed % 2 else None
    assert_same_as_refitting(model, X, y, groups, weights)


@pytest.mark.parametrize("decimals", [0, 2])
@pytest.mark.parametrize("settings", [{}, {"standardize": True, "class_weight": "balanced"}])
def test_a_large_cohort_needs_no_refit_and_equals_refitting(settings, decimals, monkeypatch):
    X, y = synthetic(0, n=1500)
    X, model = X.round(decimals), OSVM(**settings)
    assert_same_as_refitting(model, X, y, every=30)
    monkeypatch.setattr(OSVM, "fit", lambda *_, **__: pytest.fail("A fold was refitted."))
    leave_one_out(model, X, y)


@pytest.mark.parametrize("standardize", [False, True])
def test_a_feature_that_only_one_row_has_is_constant_in_that_rows_fold(standardize):
    X, y = synthetic(1, n=25)
    X = np.column_stack([X, np.arange(25) == 3, np.ones(25)])
    assert_same_as_refitting(OSVM(standardize=standardize), X, y)


@pytest.mark.parametrize("k", [2, 3])
def test_one_group_may_hold_every_row_near_a_margin(k):
    X = np.linspace(0, 1, 300)[:, None]
    y = (X[:, 0] * k).astype(int).clip(max=k - 1)
    far = np.abs(X - np.arange(1, k) / k).min(axis=1) > 0.1
    assert_same_as_refitting(OSVM(), X + y[:, None], y, groups=far * (1 + np.arange(300) % 3))


@pytest.mark.parametrize("scale", [1e-4, 3e-5, 1e-6])
def test_a_score_too_faint_to_be_a_rule_is_judged_as_a_refit_would(scale):
    X, y = synthetic(1, n=20, k=2)
    assert_same_as_refitting(OSVM(class_weight="balanced"), X * scale, y)


@pytest.mark.parametrize("model", [HerbrichSVM(), OSVM(kernel="rbf"), OSVM(refine_thresholds=True)])
def test_other_models_with_a_score_are_refitted(model):
    X, y = synthetic(2, n=24)
    assert_same_as_refitting(model, X, y, np.arange(24) // 4, np.arange(24) % 3)


@pytest.mark.parametrize(
    "model", [PairwiseSVM(), KNeighborsClassifier(), make_pipeline(StandardScaler(), OSVM())]
)
def test_any_classifier_gets_the_predictions_of_scikit_learns_loop(model):
    X, y = synthetic(3)
    groups = np.array(list("abcdefgh") * 5)
    expected = cross_val_predict(model, X, y, groups=groups, cv=LeaveOneGroupOut())
    assert_array_equal(leave_one_out(model, X, y, groups), expected)


def test_a_search_inside_the_folds_gets_their_groups():
    X, y = synthetic(4)
    search = GridSearchCV(OSVM(classes=list("dcba")), {"C": [1]}, cv=GroupKFold(2))
    predicted = leave_one_out(search, X, np.array(list("dcba"))[y], np.arange(40) % 4)
    expected = leave_one_out(OSVM(1), X, y, np.arange(40) % 4)
    assert_array_equal(predicted, np.array(list("dcba"))[expected])


@pytest.mark.parametrize("routing", [False, True])
def test_every_step_of_a_pipeline_gets_the_weights(routing):
    X, y = synthetic(6)
    arguments = X, y, np.arange(40) % 4, uneven_weights(6, 40)
    expected = held_out_scores(OSVM(0.1, standardize=True), *arguments)
    with config_context(enable_metadata_routing=routing):
        steps = [StandardScaler(), OSVM(0.1)]
        if routing:
            steps = [step.set_fit_request(sample_weight=True) for step in steps]
        result = held_out_scores(make_pipeline("passthrough", *steps), *arguments)
    assert_allclose(result.scores - result.centres, expected.scores - expected.centres, atol=1e-7)
    assert_array_equal(result.predictions, expected.predictions)


def test_weights_that_a_pipelines_classifier_cannot_use_are_refused():
    model = make_pipeline(StandardScaler(), KNeighborsClassifier())
    with pytest.raises(ValueError, match="sample_weight"):
        leave_one_out(model, *synthetic(6), sample_weight=uneven_weights(6, 40))


def test_a_step_of_a_pipeline_gets_the_groups():
    X, y = synthetic(7)
    search = GridSearchCV(OSVM(), {"C": [1]}, cv=GroupKFold(2))  # It fails without groups.
    result = held_out_scores(make_pipeline(search), X, y, np.arange(40) % 3)
    assert_allclose(result.scores, held_out_scores(OSVM(1), X, y, np.arange(40) % 3).scores)


def test_class_weights_in_a_pipeline_may_name_a_class_that_a_fold_lacks():
    X, y = synthetic(8)
    y[0], model, groups = 9, OSVM(class_weight={9: 3}), np.arange(40) % 3
    expected = leave_one_out(model, X, y, groups)
    assert_array_equal(leave_one_out(make_pipeline(model), X, y, groups), expected)


def test_a_fold_with_crossed_thresholds_never_predicts_the_class_that_it_lacks():
    X, y = synthetic(0, n=200, k=3, noise=0.3)
    y, groups = np.where(y == 2, 3, y), np.arange(200) // 100
    y[0], model = 2, OSVM(s=1, class_weight={1: 0.02})
    refit = clone(model).fit(X[100:], y[100:])
    assert not refit.thresholds_ordered_
    assert_array_equal(leave_one_out(model, X, y, groups)[:100], refit.predict(X[:100]))


def test_a_fold_that_lacks_a_class_leaves_its_interval_empty():
    result = held_out_scores(OSVM(), [[0], [2], [4], [6]], [0, 1, 2, 3])
    # Across the gap that a missing class leaves, h draws the free threshold towards the other.
    expected = [[-np.inf, 3, 5], [3, 3, 5], [1, 3, 3], [1, 3, np.inf]]
    assert_allclose(result.thresholds, expected, atol=1e-9)


@pytest.mark.parametrize("model", [OSVM(), PairwiseSVM()])
def test_a_fold_with_one_class_predicts_it(model):
    assert leave_one_out(model, [[0], [1], [9]], [5, 5, 7]).tolist() == [5, 5, 5]


@pytest.mark.parametrize("model", [OSVM(), PairwiseSVM()])
def test_progress_rises_to_the_number_of_groups(model):
    X, y = synthetic(5)
    y[0], calls = 9, []
    leave_one_out(model, X, y, np.arange(40) // 4, progress=lambda *call: calls.append(call))
    assert len(calls) > 1
    assert calls == sorted(calls)
    assert calls[-1] == (10, 10)
    assert not hasattr(model, "classes_")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"groups": [1, 1, 1]}, "two groups"),
        ({"groups": [1, 2]}, "shape"),
        ({"groups": [1, np.nan, 2]}, "missing"),
        ({"groups": pd.array(["a", None, "b"], dtype="string")}, "missing"),
        ({"y": [1, 1, 1]}, "one class"),
        ({"X": [[0], [1], [np.nan]], "sample_weight": [1, 1, 0]}, "NaN"),
    ],
)
def test_bad_input_is_refused(changes, message):
    with pytest.raises(ValueError, match=message):
        leave_one_out(OSVM(), **{"X": [[0], [1], [2]], "y": [0, 1, 2]} | changes)


def test_a_model_without_one_score_has_no_held_out_scores():
    with pytest.raises(TypeError, match="no single score"):
        held_out_scores(PairwiseSVM(), *synthetic(0))
