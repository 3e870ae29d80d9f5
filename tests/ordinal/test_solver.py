"""The batched, warm-started, screened and pivoting routes all reach the plain optimum."""

from unittest.mock import Mock

import numpy as np
import pytest
from numpy.testing import assert_allclose

from ordinal import OSVM, _simplex, _variations
from ordinal._replication import best_shifts, fit_rules, replicate
from ordinal._screening import Screen, solve_tall
from ordinal._simplex import lowest_vertex, solution_at, solve_one
from ordinal._solver import Guess, Problem, certify, finish, solve
from ordinal._variations import Variations, solve_variations

from .reference import (
    SoftMargin,
    equation_11,
    poor_rules_allowed,
    synthetic,
    uneven_weights,
    unknowns,
)

pytestmark = poor_rules_allowed


def as_problem(written):
    return Problem(written.constraints.T[None], written.costs[None], written.quadratic[None])


def assert_no_duality_gap(written, theta, multipliers):
    assert ((multipliers >= 0) & (multipliers <= written.costs * (1 + 1e-12))).all()
    assert_allclose(multipliers @ written.constraints, written.quadratic @ theta, atol=1e-7)
    dual = multipliers.sum() - theta @ written.quadratic @ theta / 2
    assert written.objective(theta) == pytest.approx(dual, rel=1e-10)


def awkward_problem(seed):
    """A small problem that may have ties, repeated rows, separable classes or no rule."""
    generator = np.random.default_rng(seed)
    choose = generator.choice
    X, y = synthetic(seed, 60, p=choose([1, 3, 7]), k=choose([2, 4]), noise=choose([0, 1, 100]))
    repeated = np.r_[:60, generator.integers(60, size=choose([0, 40]))]
    X, y = X[repeated].round(choose([0, 1, 8])), y[repeated]
    weights = uneven_weights(seed, len(y)) if seed % 2 else np.ones(len(y))
    return equation_11(X, y, choose([1e-3, 1, 100]) * weights, s=choose([None, 1]))


def assert_variations_are_solved(written):
    """Each variation lacks one row, and has a last row and a penalty of its own."""
    generator = np.random.default_rng(0)
    m = len(written.costs)
    own = written.constraints[-1][:, None] * generator.uniform(0.5, 1.5, (m, 1, 1))
    shared = np.column_stack([written.constraints[:-1].T, np.zeros(own.shape[1])])
    penalties = written.quadratic * generator.uniform(0.9, 1.1, (m, 1, 1))
    variations = Variations(shared, own, written.costs * (1 - np.eye(m)), penalties)
    solution = solve_variations(variations, solve(as_problem(written)).theta[0], distance=0.3)
    for i in range(m):
        constraints = np.vstack([written.constraints[:-1], own[i].T])
        varied = SoftMargin(penalties[i], constraints, variations.costs[i])
        assert_no_duality_gap(varied, solution.theta[i], solution.multipliers[i])
    return m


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
    assert_no_duality_gap(written, theta, multipliers)


def test_a_screen_holds_exactly_when_no_held_row_changes_sides():
    generator = np.random.default_rng(2)
    rows, theta = generator.normal(size=(4, 500)), generator.normal(size=4)
    moved = theta + generator.normal(size=(300, 4)) * np.geomspace(1e-3, 1, 300)[:, None]
    screen = Screen(rows, theta)
    held = np.delete(rows, screen.split(30)[0], axis=1)
    expected = ((moved @ held < 1) == (theta @ held < 1)).all(axis=1)
    assert 50 < expected.sum() < 250
    assert (screen.holds(moved, 30) == expected).all()


def try_sides(problem, theta, activity):
    theta = np.broadcast_to(theta, problem.rows.shape[:2])
    on_margin = (activity > 0) & (activity < 1)
    return finish(problem, Guess(theta, activity * problem.costs, on_margin, activity >= 1))


def test_a_wrong_guess_of_any_rows_side_is_never_called_exact():
    X, y = synthetic(3, n=20)
    problem = as_problem(equation_11(X, y, uneven_weights(3, 20)))
    solution = solve(problem)
    activity = solution.multipliers / problem.costs
    assert try_sides(problem, solution.theta, activity).exact.all()

    m = activity.size
    guesses = np.where(np.eye(m), activity < 0.5, activity)
    assert not try_sides(problem.take(np.zeros(m, dtype=int)), solution.theta, guesses).exact.any()


@pytest.mark.parametrize("broken", [np.nan, np.inf, 1e300])
def test_pivots_that_break_down_are_never_called_exact(broken):
    problem = as_problem(awkward_problem(1))
    vertex = lowest_vertex(problem)
    assert solution_at(problem, vertex).exact.all()
    for part in ("theta", "edges"):
        spoilt = vertex._replace(**{part: np.full_like(getattr(vertex, part), broken)})
        assert not solution_at(problem, spoilt).exact.any()


def test_each_optimality_condition_can_fail_alone():
    """For ½θ² + c max(0, 1 − θ), the optimum is θ = α = min(c, 1)."""
    cases = {
        (2, 1, 1): True,
        (0.5, 0.5, 0.5): True,
        (2, 1, 1 + 1e-12): False,  # Out of balance.
        (2, 1 - 1e-8, 1 - 1e-8): False,  # Short of the margin, but not at full cost.
        (2, 1 + 1e-8, 1 + 1e-8): False,  # Beyond the margin, but pulling.
        (0.5, 1, 1): False,  # Pulling with more than its cost.
    }
    costs, theta, multipliers = np.array(list(cases)).T[..., None]
    ones = np.ones((len(cases), 1, 1))
    solution = certify(Problem(ones, costs, ones), theta, multipliers)
    assert solution.exact.tolist() == list(cases.values())


@pytest.mark.parametrize("C", [10, 1e5])
@pytest.mark.parametrize("seed", range(12))
def test_the_order_of_tied_rows_does_not_choose_among_optima(seed, C):
    X, y = synthetic(seed, n=24, p=1 + seed % 3, k=2 + 2 * (seed % 2), noise=2)
    X = X.round()
    forwards, backwards = OSVM(C).fit(X, y), OSVM(C).fit(X[::-1], y[::-1])
    assert_allclose(unknowns(forwards), unknowns(backwards), atol=1e-8)


@pytest.mark.parametrize("seed", range(60))
def test_pivots_alone_reach_the_optimum_of_awkward_problems(seed):
    written = awkward_problem(seed)
    problem = as_problem(written)
    (theta,), (multipliers,), exact, _ = solution_at(problem, lowest_vertex(problem))
    assert exact.all()
    assert_no_duality_gap(written, theta, multipliers)


def test_pivots_that_stop_short_hand_over_to_the_interior_point_method(monkeypatch):
    monkeypatch.setattr(_simplex, "PIVOTS_PER_UNKNOWN", 1)
    written = equation_11(*synthetic(0, n=100), np.full(100, 10))
    problem = as_problem(written)
    assert not solution_at(problem, lowest_vertex(problem)).exact.any()
    assert_allclose(solve_one(problem).theta[0], written.solve(), atol=1e-5)


@pytest.mark.parametrize("seed", range(12))
def test_each_variation_gets_its_own_optimum_and_nearly_all_by_pivots(seed, monkeypatch):
    monkeypatch.setattr(_variations, "solve", search := Mock(wraps=solve))
    count = assert_variations_are_solved(awkward_problem(seed))
    assert sum(len(call.args[0].costs) for call in search.call_args_list) < 0.05 * count


def test_variations_that_pivots_leave_unsolved_go_to_the_interior_point_method(monkeypatch):
    monkeypatch.setattr(_variations, "PIVOTS_PER_UNKNOWN", 0)
    assert_variations_are_solved(awkward_problem(1))


@pytest.mark.parametrize(
    ("costs", "interval"),
    [
        ([1, 1], [-2, 1]),
        ([1, 0], [-2, np.inf]),
        ([0, 1], [-np.inf, 1]),
        ([0, 0], [-np.inf, np.inf]),
    ],
)
def test_the_best_shift_is_unbounded_on_a_side_with_no_rows(costs, interval):
    ends = best_shifts(np.array([[3.0, 2.0]]), np.array([-1, 1]), np.array([costs], dtype=float))
    assert np.concatenate(ends).tolist() == interval
