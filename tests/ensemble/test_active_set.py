"""The active-set method, against libsvm and the interior-point method."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.svm import SVC

from ensemble import _batches
from ensemble._active_set import pivot_rules
from ensemble._batches import H, guess, solve_batch
from ordinal._replication import fit_rules, replicate


def batch(seed, p, k, C=1.0, whole_numbers=False):
    """Twenty synthetic problems on 36 rows, some of them left out."""
    generator = np.random.default_rng(seed)
    ranks = np.arange(36) % k
    features = generator.normal(size=(20, 36, p)) + (ranks[:, None] - (k - 1) / 2) / np.sqrt(p)
    costs = C * generator.integers(0, 3, (20, 36))
    costs[:, :k] = C
    return features.round() if whole_numbers else features, replicate(ranks, None), costs


def assert_same_rules(actual, expected):
    assert actual.converged.all()
    assert_allclose(actual.w, expected.w, atol=1e-6)
    assert_allclose(actual.thresholds, expected.thresholds, atol=1e-5)


@pytest.mark.parametrize("p", [3, 80])
def test_two_classes_give_libsvms_weights(p):
    features, replicas, costs = batch(0, p, k=2)
    rules = pivot_rules(features, replicas, costs, H, None, 500)
    for X, cost, w in zip(features, costs, rules.w, strict=True):
        svc = SVC(kernel="linear", tol=1e-9)
        svc.fit(X[cost > 0], replicas.sign[cost > 0], sample_weight=cost[cost > 0])
        assert_allclose(w, svc.coef_[0], atol=1e-4)  # libsvm holds its kernel in single precision.


@pytest.mark.parametrize("whole_numbers", [False, True])
@pytest.mark.parametrize("C", [0.01, 1, 100])
@pytest.mark.parametrize(("p", "k"), [(2, 2), (3, 4), (60, 2), (60, 4)])
def test_cold_and_warm_starts_reach_the_interior_point_solution(p, k, C, whole_numbers):
    features, replicas, costs = batch(1, p, k, C, whole_numbers)
    cold = pivot_rules(features, replicas, costs, H, None, 1_000)
    assert_same_rules(cold, fit_rules(features, replicas, costs, H))
    warm = pivot_rules(features[..., 1:], replicas, costs, H, cold.multipliers, 1_000)
    assert_same_rules(warm, fit_rules(features[..., 1:], replicas, costs, H))


def test_a_warm_start_needs_few_steps_and_an_unfinished_problem_says_so():
    features, replicas, costs = batch(2, 60, k=4)
    start = fit_rules(features * 1.01, replicas, costs, H).multipliers
    assert pivot_rules(features, replicas, costs, H, start, 5).converged.all()
    assert not pivot_rules(features, replicas, costs, H, None, 5).converged.any()


def test_what_the_active_set_cannot_prove_goes_to_the_interior_point_method():
    features, replicas, costs = batch(3, 40, k=3)
    features[::2, :, 0] *= 1e6
    proved = pivot_rules(features, replicas, costs, H, None, 1_000).converged
    assert 0 < proved.sum() < len(proved)
    assert_same_rules(
        solve_batch(features, replicas, costs), fit_rules(features, replicas, costs, H)
    )


@pytest.mark.parametrize(("p", "k"), [(2, 2), (7, 4)])
def test_a_guess_saves_most_of_the_steps(p, k):
    features, replicas, costs = batch(4, p, k)
    guessed = guess(features, replicas, costs[:, None])
    assert pivot_rules(features, replicas, costs, H, guessed, 4).converged.mean() >= 0.8
    assert pivot_rules(features, replicas, costs, H, None, 4).converged.mean() <= 0.2


@pytest.mark.parametrize("whole_numbers", [False, True])
@pytest.mark.parametrize(("p", "k"), [(1, 2), (3, 4)])
@pytest.mark.parametrize("misled_by", [1, -1, 0, 1e30, "another problem"])
def test_no_guess_changes_the_solution(misled_by, p, k, whole_numbers):
    features, replicas, costs = batch(5, p, k, whole_numbers=whole_numbers)
    seen = features[:, ::-1] if misled_by == "another problem" else features * misled_by
    guessed = guess(seen, replicas, costs[:, None])
    assert ((guessed >= 0) & (guessed <= costs[:, replicas.source])).all()
    assert_same_rules(
        solve_batch(features, replicas, costs, guessed), fit_rules(features, replicas, costs, H)
    )


@pytest.mark.parametrize("spoil", [np.zeros_like, np.ones_like, lambda costs: costs.round() % 2])
def test_a_start_that_is_out_of_balance_is_not_taken_for_the_optimum(spoil):
    features, replicas, costs = batch(7, 3, k=4)
    start = (spoil(costs) * costs)[:, replicas.source]
    assert not pivot_rules(features, replicas, costs, H, start, 2).converged.any()
    assert_same_rules(
        solve_batch(features, replicas, costs, start), fit_rules(features, replicas, costs, H)
    )


def test_what_the_interior_point_method_leaves_goes_to_the_active_set(monkeypatch):
    features, replicas, costs = batch(6, 3, k=2)
    expected = fit_rules(features, replicas, costs, H)
    stalled = expected._replace(w=0 * expected.w, converged=~expected.converged)
    monkeypatch.setattr(_batches, "fit_rules", lambda *_: stalled)
    assert_same_rules(solve_batch(features, replicas, costs), expected)
