"""The batched, warm-started and screened routes all reach the plain optimum."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from ordinal._replication import fit_rules, replicate
from ordinal._screening import Screen, solve_tall
from ordinal._solver import Problem, solve
from ordinal._variations import try_sides

from .reference import equation_11, poor_rules_allowed, synthetic, uneven_weights

pytestmark = poor_rules_allowed


def as_problem(written):
    return Problem(written.constraints.T[None], written.costs[None], written.quadratic[None])


@pytest.mark.parametrize("p", [4, 50])
@pytest.mark.parametrize("warm", [False, True])
def test_a_batch_with_its_own_rows_and_features_gives_each_problem_its_optimum(p, warm):
    X, y = synthetic(0, n=30, p=p, k=3)
    generator = np.random.default_rng(0)
    costs = generator.uniform(0.1, 1, (6, 30)) * (generator.random((6, 30)) < 0.7)
    columns = generator.random((6, p)) < 0.8
    replicas, batch = replicate(y, s=None), np.tile(X, (6, 1, 1))
    start = fit_rules(batch, replicas, costs, h=100) if warm else None
    rules = fit_rules(batch * columns[:, None, :], replicas, costs, 100, start, distance=0.3)

    assert rules.converged.all()
    assert not rules.w[~columns].any()
    for w, thresholds, cost, used in zip(rules.w, rules.thresholds, costs, columns, strict=True):
        expected = equation_11(X[cost > 0][:, used], y[cost > 0], cost[cost > 0]).solve()
        assert_allclose(np.r_[w[used], -thresholds], expected, atol=1e-5)


@pytest.mark.parametrize(("noise", "decimals"), [(0, 8), (0.7, 8), (0.7, 0), (100, 8)])
def test_a_screened_solution_has_no_duality_gap_on_the_whole_problem(noise, decimals):
    X, y = synthetic(1, n=3000, noise=noise)
    written = equation_11(X.round(decimals), y, 10 * uneven_weights(1, 3000))
    (theta,), (multipliers,), *_ = solve_tall(as_problem(written))

    assert ((multipliers >= 0) & (multipliers <= written.costs * (1 + 1e-12))).all()
    assert_allclose(multipliers @ written.constraints, written.quadratic @ theta, atol=1e-7)
    dual = multipliers.sum() - theta @ written.quadratic @ theta / 2
    assert written.objective(theta) == pytest.approx(dual, rel=1e-10)


def test_a_screen_holds_exactly_when_no_held_row_changes_sides():
    generator = np.random.default_rng(2)
    rows, theta = generator.normal(size=(4, 500)), generator.normal(size=4)
    moved = theta + generator.normal(size=(300, 4)) * np.geomspace(1e-3, 1, 300)[:, None]
    screen = Screen(rows, theta)
    held = np.delete(rows, screen.split(30)[0], axis=1)
    expected = ((moved @ held < 1) == (theta @ held < 1)).all(axis=1)
    assert 50 < expected.sum() < 250
    assert (screen.holds(moved, 30) == expected).all()


def test_a_wrong_guess_of_any_rows_side_is_never_called_exact():
    X, y = synthetic(3, n=20)
    problem = as_problem(equation_11(X, y, uneven_weights(3, 20)))
    solution = solve(problem)
    activity = solution.multipliers / problem.costs
    assert try_sides(problem, solution.theta, activity).exact.all()

    m = activity.size
    guesses = np.where(np.eye(m), activity < 0.5, activity)
    assert not try_sides(problem.take(np.zeros(m, dtype=int)), solution.theta, guesses).exact.any()
