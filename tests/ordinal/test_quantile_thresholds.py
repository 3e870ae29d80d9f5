import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ordinal import OSVM, QuantileThresholdClassifier, quantile_thresholds

from .reference import synthetic

GRADES = np.array(["excellent", "good", "fair", "poor"])


@pytest.mark.parametrize("seed", range(10))
def test_each_threshold_lies_between_numpys_weighted_quantile_and_the_next_score(seed):
    chance = np.random.default_rng(seed)
    scores, y = chance.normal(size=60), chance.permutation(np.arange(60) % 4)
    times = chance.integers(1, 4, 60)

    unweighted = quantile_thresholds(scores, y)

    below = np.quantile(scores, [0.25, 0.5, 0.75], method="inverted_cdf")
    assert_allclose(unweighted, [(each + scores[scores > each].min()) / 2 for each in below])
    assert_allclose(
        quantile_thresholds(scores, y, sample_weight=times),
        quantile_thresholds(scores.repeat(times), y.repeat(times)),
    )


def test_a_tie_is_not_parted_and_cannot_squeeze_a_rare_class_out():
    scores, y = [0, 0, 0, 0, 0, 1, 2], [0, 0, 0, 1, 2, 2, 2]
    assert_allclose(quantile_thresholds(scores, y), [0.5, 1.5])


def test_an_absent_class_gets_an_empty_interval():
    cuts = quantile_thresholds([1, 2, 3, 4], ["good", "good", "poor", "poor"], classes=GRADES)
    assert_array_equal(cuts, [-np.inf, 2.5, 2.5])


def test_a_score_that_is_not_a_number_is_refused():
    with pytest.raises(ValueError, match="scores"):
        quantile_thresholds([0, np.nan], [0, 1])


@pytest.mark.parametrize(
    "scorer", [OSVM(classes=GRADES), make_pipeline(StandardScaler(), LinearRegression())], ids=repr
)
def test_any_scorer_then_gives_each_class_as_often_as_it_occurs(scorer):
    X, y = synthetic(0)
    predicted = QuantileThresholdClassifier(scorer, classes=GRADES).fit(X, GRADES[y]).predict(X)
    assert sorted(predicted) == sorted(GRADES[y])


def test_a_frozen_model_keeps_its_score_and_takes_the_new_populations_shares():
    (X, y), (new_X, new_y) = synthetic(0), synthetic(1)
    base, stricter = OSVM().fit(X, y), (new_y + 1).clip(max=3)

    adapted = QuantileThresholdClassifier(FrozenEstimator(base)).fit(new_X, stricter)

    assert_array_equal(adapted.ordinal_score(new_X), base.ordinal_score(new_X))
    assert sorted(adapted.predict(new_X)) == sorted(stricter)
