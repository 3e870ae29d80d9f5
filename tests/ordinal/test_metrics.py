from functools import partial

import numpy as np
import pandas as pd
import pytest
import sklearn.metrics
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import bootstrap

from ordinal import metrics

GRADES = np.array(["excellent", "good", "fair", "poor"])


@pytest.mark.filterwarnings("ignore")  # scikit-learn warns wherever a metric is undefined.
@pytest.mark.parametrize("seed", range(30))
def test_every_metric_agrees_with_scikit_learn_whichever_classes_are_absent(seed):
    generator, n = np.random.default_rng(seed), [1, 2, 3, 6, 40][seed % 5]
    (true, predicted), weights = generator.integers(0, 4, (2, n)), generator.uniform(0.1, 5, n)
    weighted, labelled = {"sample_weight": weights}, {"labels": range(4), "sample_weight": weights}

    def ours(metric, **options):
        return metric(GRADES[true], GRADES[predicted], classes=GRADES, **weighted, **options)

    def theirs(name, **options):
        return getattr(sklearn.metrics, name)(true, predicted, **options)

    assert_allclose(ours(metrics.confusion_matrix), theirs("confusion_matrix", **labelled))
    assert_allclose(ours(metrics.error_rate), theirs("zero_one_loss", **weighted), atol=1e-12)
    assert_allclose(ours(metrics.mean_absolute_error), theirs("mean_absolute_error", **weighted))
    recall = theirs("recall_score", average=None, zero_division=np.nan, **labelled)
    assert_allclose(ours(metrics.recall_per_class), recall)
    for kind in ("linear", "quadratic"):
        kappa = theirs("cohen_kappa_score", weights=kind, **labelled)
        assert_allclose(ours(metrics.weighted_kappa, weights=kind), kappa, atol=1e-9)


@pytest.mark.parametrize(("weights", "kappa"), [("linear", 0.65238), ("quadratic", 0.70233)])
def test_stuarts_vision_data_give_the_published_kappa(reference_dir, weights, kappa):
    counts = pd.read_csv(reference_dir / "data/agreement/stuart_vision.csv", index_col=0)
    right, left = np.divmod(range(16), 4)
    value = metrics.weighted_kappa(right, left, weights=weights, sample_weight=np.ravel(counts))
    assert value == pytest.approx(kappa, abs=1e-5)


@pytest.mark.parametrize(("s", "loss"), [(1, 3 / 4), (2, 5 / 4), (3, 6 / 4), (None, 6 / 4)])
def test_the_bounded_loss_caps_each_mistake_at_s(s, loss):
    assert metrics.bounded_loss([0, 0, 0, 0], [0, 1, 2, 3], s=s) == loss


def test_an_absent_class_does_not_shorten_a_distance():
    ends = pd.Categorical(["excellent", "poor"], GRADES, ordered=True)
    assert metrics.mean_absolute_error(ends, ["poor", "excellent"]) == 3
    assert metrics.mean_absolute_error([1, 4], [4, 1]) == 3
    assert metrics.mean_absolute_error([10, 40], [40, 10], classes=[10, 20, 30, 40]) == 3
    assert metrics.bootstrap_interval(
        metrics.mean_absolute_error, [1, 4], [4, 1], n_resamples=9
    ) == (3, 3, 3)


@pytest.fixture
def ratings():
    generator = np.random.default_rng(0)
    true = generator.integers(0, 4, 150)
    return true, np.clip(true + generator.integers(-2, 3, 150), 0, 3)


@pytest.mark.parametrize("metric", [metrics.mean_absolute_error, metrics.weighted_kappa])
def test_the_interval_is_scipys_percentile_bootstrap(ratings, metric):
    estimate = metrics.bootstrap_interval(metric, *ratings, confidence=0.8)
    options = {"paired": True, "method": "percentile", "confidence_level": 0.8, "n_resamples": 2000}
    expected = bootstrap(ratings, metric, random_state=0, **options).confidence_interval
    assert estimate.value == metric(*ratings)
    assert_allclose(estimate[1:], expected, atol=0.01)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("classes", [None, [7, 0, 1, 3]])
@pytest.mark.parametrize(
    ("metric", "options"),
    [
        (metrics.error_rate, {}),
        (metrics.mean_absolute_error, {}),
        (metrics.bounded_loss, {"s": 2}),
        (metrics.recall_per_class, {}),
        (metrics.weighted_kappa, {"weights": "quadratic"}),
    ],
)
def test_our_metrics_get_the_interval_that_a_call_for_each_resample_gives(metric, options, classes):
    # So few that some resamples lack a class, or have no kappa.
    data = [0, 0, 0, 1, 7], [0, 0, 0, 7, 1]
    options = options | {"classes": classes, "n_resamples": 200, "confidence": 0.5}
    at_once = metrics.bootstrap_interval(metric, *data, **options)
    assert_allclose(at_once, metrics.bootstrap_interval(partial(metric), *data, **options))


def test_measuring_each_patient_eight_times_does_not_narrow_the_interval(ratings):
    def interval(*data, **options):
        return metrics.bootstrap_interval(
            metrics.bounded_loss, *data, s=1, n_resamples=200, **options
        )

    once, repeated = interval(*ratings), [np.tile(column, 8) for column in ratings]
    assert_allclose(interval(*repeated, groups=np.tile(range(150), 8)), once)
    as_if_independent = interval(*repeated)
    assert as_if_independent.high - as_if_independent.low < (once.high - once.low) / 2


def test_the_interval_depends_on_the_seed_and_not_on_rows_of_weight_zero(ratings):
    def interval(*data, **options):
        return metrics.bootstrap_interval(metrics.weighted_kappa, *data, n_resamples=200, **options)

    padded = [np.r_[column, column[::-1]] for column in ratings]
    assert interval(*padded, sample_weight=np.arange(300) < 150) == interval(*ratings)
    assert interval(*ratings, random_state=1) != interval(*ratings)


@pytest.mark.filterwarnings("error")
def test_an_absent_class_has_no_recall_and_a_lone_patient_no_interval():
    recall = metrics.bootstrap_interval(
        metrics.recall_per_class, [0, 0, 2], [0, 1, 2], classes=range(3), n_resamples=200
    )
    assert_array_equal(recall, [[0.5, np.nan, 1], [0, np.nan, 1], [1, np.nan, 1]])
    lone = metrics.bootstrap_interval(
        metrics.error_rate, [0, 1], [0, 0], groups=["a", "a"], n_resamples=9
    )
    assert_array_equal(lone, [0.5, np.nan, np.nan])


@pytest.mark.parametrize(
    ("true", "predicted", "options", "message"),
    [
        (["good"], ["fair"], {}, "no order"),
        ([0, 1], [0, 5], {"classes": [0, 1]}, "label 5"),
        ([0, 1], [0, np.nan], {}, "NaN"),
        ([0, 1], [0], {}, "equally long"),
        ([], [], {}, "not empty"),
        ([0, 1], [0, 1], {"weights": "cubic"}, "linear"),
    ],
)
def test_bad_input_is_refused(true, predicted, options, message):
    with pytest.raises(ValueError, match=message):
        metrics.weighted_kappa(true, predicted, **options)
