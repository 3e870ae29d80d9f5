import math
from itertools import product

import numpy as np
import pytest
from scipy import special, stats
from statsmodels.regression.linear_model import OLS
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


def trial_arm(chance, size, effect, noise=lambda chance, size: chance.normal(0, 0.6, size)):
    """Synthetic baselines, skewed as asymmetry is, and later values that regress to the mean."""
    baseline = chance.gamma(2, 0.7, size)
    later = 0.8 + 0.7 * baseline + effect + noise(chance, size)
    return list(zip(baseline, later, strict=True))


@pytest.mark.parametrize("sizes", [(1, 3), (2, 2), (12, 40), (300, 300)])
def test_an_adjusted_difference_is_statsmodels_analysis_of_covariance(sizes):
    chance = np.random.default_rng(0)
    first, second = trial_arm(chance, sizes[0], 0.4), trial_arm(chance, sizes[1], 0)
    baseline, later = np.array(first + second).T
    is_first = np.arange(len(later)) < len(first)
    fit = OLS(later, np.column_stack([np.ones(len(later)), is_first, baseline])).fit()
    expected = (fit.params[1], *fit.conf_int()[1])
    assert intervals.adjusted_difference(first, second)[:3] == pytest.approx(expected)


def test_a_mean_has_students_interval():
    values = [0.4, -1.2, 2.5, 0.9]
    expected = (0.65, *stats.ttest_1samp(values, 0).confidence_interval())
    assert intervals.mean(values)[:3] == pytest.approx(expected)


def test_changes_that_cannot_show_their_spread_have_no_interval():
    assert is_undefined(intervals.mean([])[:3])
    assert is_undefined(intervals.mean([0.3 - 0.1, 0.4 - 0.2])[1:3])
    assert is_undefined(intervals.adjusted_difference([(0, 1), (0, 2)], [(0, 2), (0, 4)])[:3])
    exact = intervals.adjusted_difference([(0.1, 1.1), (0.7, 1.7)], [(0.2, 0.2), (0.9, 0.9)])
    assert exact.value == pytest.approx(1)
    assert is_undefined(exact[1:3])


@pytest.mark.parametrize("sizes", [(15, 15), (40, 80)])
def test_the_intervals_of_a_change_cover_the_truth_in_simulated_trials(sizes):
    def skewed(chance, size):
        return chance.gamma(4, 0.3, size) - 1.2

    chance, covered, trials = np.random.default_rng(2005), np.zeros(3), 2000
    truths = (0.8 - 0.3 * 1.4 + 0.4, 0.4, 0.4)
    for _ in range(trials):
        arms = trial_arm(chance, sizes[0], 0.4, skewed), trial_arm(chance, sizes[1], 0, skewed)
        changes = [[later - baseline for baseline, later in arm] for arm in arms]
        found = (
            intervals.mean(changes[0]),
            intervals.mean_difference(*changes),
            intervals.adjusted_difference(*arms),
        )
        covered += [x.low <= truth <= x.high for x, truth in zip(found, truths, strict=True)]
    assert covered / trials == pytest.approx([0.95] * 3, abs=0.015)  # Three standard errors.
