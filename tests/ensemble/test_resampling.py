import numpy as np
import pytest
from numpy.random import RandomState
from numpy.testing import assert_allclose, assert_array_equal

from ensemble._resampling import deal_folds, draw_samples


def test_a_sample_is_half_the_rows_drawn_evenly_with_replacement():
    samples = draw_samples(np.arange(100) % 2, np.arange(100), 2_000, 0.5, RandomState(0))
    assert set(samples.sum(axis=1)) == {50}
    assert_allclose(samples.mean(axis=0), 0.5, atol=0.06)
    assert (samples == 0).mean() == pytest.approx(0.99**50, abs=0.005)


@pytest.mark.parametrize("share", [0.001, 0.5])
def test_every_sample_holds_whole_patients_and_every_class(share):
    groups, ranks = np.arange(20).repeat(3), np.r_[0, 3, [1] * 40, [2] * 18]
    samples = draw_samples(ranks, groups, 200, share, RandomState(0))
    assert_array_equal(samples, samples[:, ::3].repeat(3, axis=1))
    assert all(set(ranks[sample > 0]) == {0, 1, 2, 3} for sample in samples)


@pytest.mark.parametrize("seed", range(5))
def test_folds_hold_whole_patients_and_share_out_each_class_evenly(seed):
    ranks = RandomState(seed).permutation(np.repeat([0, 1, 2, 3], [14, 64, 24, 2]))
    folds = deal_folds(ranks.repeat(2), np.arange(104).repeat(2), 10, RandomState(seed))
    assert_array_equal(folds[::2], folds[1::2])
    counts = np.array([np.bincount(folds[::2][ranks == rank], minlength=10) for rank in range(4)])
    assert np.ptp(counts, axis=1).max() == np.ptp(counts.sum(axis=0)) == 1


def test_with_fewer_patients_than_folds_each_is_a_fold():
    assert sorted(deal_folds(np.array([0, 0, 1]), np.arange(3), 10, RandomState(0))) == [0, 1, 2]
