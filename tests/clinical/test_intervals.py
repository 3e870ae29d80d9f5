import math
from itertools import product

import numpy as np
import pytest
from scipy import special, stats
from statsmodels.stats.nonparametric import rank_compare_2ordinal
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from bcct_app.clinical import intervals

COUNTS = [(0, 1), (1, 1), (0, 12), (12, 12), (1, 29), (81, 263), (49_999, 50_000)]


def is_undefined(numbers):
    return all(map(math.isnan, numbers))


@pytest.mark.parametrize(("count", "total"), COUNTS)
def test_a_share_has_wilsons_interval(count, total):
    expected = (count / total, *proportion_confint(count, total, method="wilson"))
    assert intervals.share(count, total)[:3] == pytest.approx(expected, abs=1e-12)


def test_none_and_all_reach_exactly_zero_and_one():
    assert all(intervals.share(0, n).low == 0 for n in range(1, 200))
    assert all(intervals.share(n, n).high == 1 for n in range(1, 200))


def test_a_difference_has_newcombes_interval():
    for one, other in product(COUNTS, COUNTS):
        found = intervals.difference(intervals.share(*one), intervals.share(*other))
        expected = confint_proportions_2indep(*one, *other, method="newcomb")
        assert found[1:3] == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    ("cells", "published"),
    [  # Newcombe, Statistics in Medicine 17 (1998), 2635–2650: Table III, method 10.
        ((36, 12, 2, 0), (0.0569, 0.3404)),
        ((20, 12, 2, 16), (0.0562, 0.3292)),
        ((35, 14, 0, 1), (0.1461, 0.4175)),
        ((2, 97, 1, 0), (0.8721, 0.9854)),
        ((0, 30, 0, 0), (0.8395, 1)),
        ((54, 0, 0, 0), (-0.0664, 0.0664)),
        ((30, 0, 0, 24), (-0.0358, 0.0358)),
    ],
)
def test_a_paired_difference_has_the_published_interval(cells, published):
    named = dict(zip(("both", "first_only", "second_only", "neither"), cells, strict=True))
    assert intervals.paired_difference(**named)[1:3] == pytest.approx(published, abs=1e-4)


def test_superiority_counts_pairs_and_a_tie_as_half():
    # Excellent and Good, against Good and Fair: three wins and a tie in four pairs.
    assert intervals.superiority([1, 1, 0, 0], [0, 1, 1, 0]).value == 3.5 / 4


def test_superiority_has_brunner_and_munzels_variance_on_the_logit_scale():
    chance = np.random.default_rng(0)
    for first, second in chance.integers(0, 15, (50, 2, 4)):
        peer = rank_compare_2ordinal(first[::-1], second[::-1])
        value = peer.prob1
        reach = (peer.conf_int()[1] - value) / (value * (1 - value))
        ends = special.expit(special.logit(value) + np.array([-reach, reach]))
        assert intervals.superiority(first, second)[:3] == pytest.approx((value, *ends))


def test_superioritys_interval_covers_the_truth_in_small_trials():
    chance = np.random.default_rng(0)
    first, second = np.array([0.4, 0.4, 0.15, 0.05]), np.array([0.12, 0.45, 0.28, 0.15])
    truth = np.triu(np.outer(first, second), 1).sum() + first @ second / 2
    trials = zip(*(chance.multinomial(20, each, 1000) for each in (first, second)), strict=True)
    found = [intervals.superiority(*trial) for trial in trials]
    assert 0.935 < np.mean([each.low <= truth <= each.high for each in found]) < 0.975


def test_a_difference_of_means_has_welchs_interval():
    first, second = [1.2, 3.4, 0.3, 2.2], [2.5, 2.6, 4.0, 3.1, 2.9, 3.3]
    expected = stats.ttest_ind(first, second, equal_var=False).confidence_interval()
    assert intervals.mean_difference(first, second)[:3] == pytest.approx(
        (1.775 - 18.4 / 6, *expected)
    )


def test_an_empty_group_determines_nothing():
    assert is_undefined(intervals.share(0, 0))
    assert is_undefined(intervals.difference(intervals.share(0, 0), intervals.share(3, 5)))
    assert is_undefined(intervals.paired_difference(both=0, first_only=0, second_only=0, neither=0))
    assert is_undefined(intervals.superiority([0, 0, 0, 0], [1, 2, 3, 4]))
    assert is_undefined(intervals.mean_difference([], [1, 2]))


@pytest.mark.parametrize(
    ("estimate", "value"),
    [
        (intervals.superiority([3, 4, 0, 0], [0, 0, 7, 3]), 1),
        (intervals.superiority([0, 0, 7, 3], [3, 4, 0, 0]), 0),
        (intervals.superiority([0, 5, 0, 0], [0, 9, 0, 0]), 0.5),
        (intervals.superiority([1, 0, 0, 0], [1, 1, 0, 0]), 0.75),
        (intervals.mean_difference([0.1] * 3, [0.1] * 7), 0),
        (intervals.mean_difference([3], [1, 2]), 1.5),
    ],
)
def test_one_patient_or_no_variation_gives_no_interval_rather_than_a_certain_one(estimate, value):
    assert estimate.value == pytest.approx(value)
    assert is_undefined(estimate[1:3])
