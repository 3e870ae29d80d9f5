"""A funnel plot's limits, against exact fractions, SciPy's quantiles and simulation."""

from fractions import Fraction
from math import ceil, comb

import numpy as np
import pytest
from scipy import stats

from bcct_app.clinical.funnel import INNER, OUTER, limits

CASES = [(0.5, 30), (0.74, 41), (0.9, 30), (0.97, 120), (0.2, 75), (0.75, 4)]


def interpolated(overall, size, tail):
    """Where the line through the cumulative chances reaches `tail`, in exact arithmetic."""
    chance, so_far = Fraction(overall), Fraction(0)
    for count in range(size + 1):
        here = comb(size, count) * chance**count * (1 - chance) ** (size - count)
        if so_far + here > tail:
            break
        so_far += here
    return max(float((count - 1 + (Fraction(tail) - so_far) / here) / size), 0)


@pytest.mark.parametrize(("level", "tail"), [(INNER, 0.025), (OUTER, 0.001)])
@pytest.mark.parametrize(("overall", "size"), CASES)
def test_the_limits_are_interpolated_binomial_quantiles(overall, size, level, tail):
    low, high = limits(overall, size, level)
    assert low == pytest.approx(interpolated(overall, size, tail))
    # The direct interpolation of the upper limit is one patient lower.
    assert high == pytest.approx(min(interpolated(overall, size, 1 - tail) + 1 / size, 1))
    assert ceil(low * size) == stats.binom.ppf(tail, size, overall)


def test_a_large_groups_limits_are_the_normal_approximations():
    reach = 3.0902 * (0.7 * 0.3 / 50_000) ** 0.5
    assert limits(0.7, 50_000, OUTER) == pytest.approx((0.7 - reach, 0.7 + reach), abs=5e-5)


@pytest.mark.parametrize(("level", "least"), [(INNER, 0.03), (OUTER, 0.001)])
def test_chance_alone_raises_no_more_alarms_than_stated_and_not_far_fewer(level, least):
    chance, alarms = np.random.default_rng(2005), []
    for overall in (0.6, 0.75, 0.9):
        for size in range(30, 300, 9):
            low, high = limits(overall, size, level)
            shares = chance.binomial(size, overall, 4000) / size
            alarms.append(np.mean((shares < low) | (shares > high)))
    assert least < np.mean(alarms) < 1 - level


def test_a_faultless_group_that_chance_often_gives_is_within_the_limits():
    assert 0.9**30 > 0.025
    assert limits(0.9, 30, INNER)[1] == 1


@pytest.mark.parametrize("overall", [0, 1])
def test_where_everyone_has_one_result_that_result_is_within_the_limits(overall):
    low, high = limits(overall, 40, OUTER)
    assert 0 <= low <= overall <= high <= 1
