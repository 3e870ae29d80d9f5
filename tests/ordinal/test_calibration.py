import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import GroupKFold, KFold, LeaveOneGroupOut, ShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from statsmodels.miscmodels.ordinal_model import OrderedModel

from ordinal import (
    OSVM,
    CalibratedOrdinalClassifier,
    HerbrichSVM,
    fit_proportional_odds,
    held_out_scores,
)

from .reference import poor_rules_allowed, synthetic

pytestmark = poor_rules_allowed


def test_the_calibration_is_statsmodels_ordered_logit_on_the_held_out_scores():
    X, y = synthetic(0, n=300, noise=1.5)
    model = CalibratedOrdinalClassifier(OSVM()).fit(X, y)

    held_out, scores = held_out_scores(OSVM(), X, y), model.estimator_.ordinal_score(X)
    logit = OrderedModel(y, (held_out.scores - held_out.centres)[:, None], distr="logit")
    expected = logit.fit(method="bfgs", disp=False).predict((scores - scores.mean())[:, None])
    assert_allclose(model.predict_proba(X), expected, atol=1e-3)


@pytest.mark.parametrize("seed", range(24))
def test_probabilities_are_proper_and_move_up_with_the_score(seed):
    X, y = synthetic(seed, n=30, k=2 + seed % 4, noise=[0, 1, 50][seed % 3])
    y[0] = [y[0], 9][seed % 2]
    model = CalibratedOrdinalClassifier(OSVM(s=[None, 1][seed // 12])).fit(X, y)
    points = np.vstack([X, X * 1e4, X * -1e4])
    probabilities = model.predict_proba(points[np.argsort(model.estimator_.ordinal_score(points))])

    assert (probabilities >= 0).all()
    assert_allclose(probabilities.sum(axis=1), 1)
    assert (np.diff(probabilities.cumsum(axis=1), axis=0) <= 1e-12).all()


def test_a_model_that_memorises_noise_gets_no_confidence_from_it():
    X, y = synthetic(1, n=60, p=100, k=2, noise=1e6)
    model = CalibratedOrdinalClassifier(OSVM()).fit(X, y)
    assert model.estimator_.score(X, y) == 1
    assert_allclose(model.predict_proba(X)[:, 1], y.mean(), atol=0.2)


def test_no_rule_gives_the_weighted_frequencies_whatever_the_class_weights():
    model = CalibratedOrdinalClassifier(OSVM(class_weight="balanced"))
    model.fit(np.ones((7, 1)), [0, 0, 1, 1, 2, 2, 3], sample_weight=[1, 1, 2, 3, 1, 2, 0])
    assert model.classes_.tolist() == [0, 1, 2]
    assert_allclose(model.predict_proba([[5]]), [[0.2, 0.5, 0.3]])


@pytest.mark.parametrize("estimator", [OSVM(), HerbrichSVM()])
def test_the_origin_of_the_features_does_not_matter(estimator):
    X, y = synthetic(2, n=25)
    near = CalibratedOrdinalClassifier(estimator).fit(X, y).predict_proba(X)
    far = CalibratedOrdinalClassifier(estimator).fit(X + 1e3, y).predict_proba(X + 1e3)
    assert_allclose(far, near, atol=1e-6)


def test_the_default_is_to_leave_each_group_out():
    X, y = synthetic(3)
    arguments = {"groups": np.arange(40) // 4, "sample_weight": np.arange(40) % 3}
    default = CalibratedOrdinalClassifier(OSVM()).fit(X, y, **arguments)
    explicit = CalibratedOrdinalClassifier(OSVM(), cv=LeaveOneGroupOut()).fit(X, y, **arguments)
    fewer = CalibratedOrdinalClassifier(OSVM(), cv=GroupKFold(2)).fit(X, y, **arguments)
    assert default.slope_ == pytest.approx(explicit.slope_, rel=1e-6)
    assert default.slope_ != pytest.approx(fewer.slope_, rel=1e-3)


def test_a_number_of_folds_keeps_groups_whole():
    X, y = synthetic(3)
    groups = np.arange(40) % 4
    four = CalibratedOrdinalClassifier(OSVM(), cv=4).fit(X, y, groups=groups)
    each = CalibratedOrdinalClassifier(OSVM()).fit(X, y, groups=groups)
    assert four.slope_ == pytest.approx(each.slope_, rel=1e-6)


def test_a_pipeline_is_calibrated_like_the_model_that_it_ends_in():
    X, y = synthetic(5)
    piped, plain = (
        CalibratedOrdinalClassifier(model, cv=3).fit(X, y, 1 + np.arange(40) % 3).predict_proba(X)
        for model in (make_pipeline(StandardScaler(), OSVM()), OSVM(standardize=True))
    )
    assert_allclose(piped, plain, atol=1e-6)


def test_proportional_odds_on_any_scores_are_statsmodels_on_the_repeated_rows():
    X, y = synthetic(6, n=300, p=1, noise=1.5)
    repeats, names = np.arange(300) % 3, np.array(list("edba"))
    odds = fit_proportional_odds(X[:, 0], names[y], classes=list("edcba"), sample_weight=repeats)
    logit = OrderedModel(y.repeat(repeats), X.repeat(repeats, axis=0), distr="logit")
    expected = logit.fit(method="bfgs", disp=False).predict(X)
    assert odds.classes.tolist() == list("edba")
    assert_allclose(odds.probabilities(X[:, 0]), expected, atol=1e-3)


@pytest.mark.parametrize(("y", "expected"), [([4, 4, 4, 4], [1]), ([1, 0, 0, 0], [0.75, 0.25])])
def test_one_class_or_a_falling_score_gives_the_frequencies(y, expected):
    assert_allclose(fit_proportional_odds(range(4), y).probabilities([9]), [expected])


@pytest.mark.parametrize(("scores", "message"), [([0, np.nan], "NaN"), ([0], "inconsistent")])
def test_bad_scores_are_refused(scores, message):
    with pytest.raises(ValueError, match=message):
        fit_proportional_odds(scores, [0, 1])


@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
@pytest.mark.parametrize(
    ("cv", "message"), [(KFold(), "both sides"), (ShuffleSplit(random_state=0), "exactly once")]
)
def test_splits_that_leak_or_miss_rows_are_refused(cv, message):
    with pytest.raises(ValueError, match=message):
        CalibratedOrdinalClassifier(OSVM(), cv=cv).fit(*synthetic(4), groups=np.arange(40) % 10)
