import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from bcct_app.clinical.agreement import bland_altman, icc

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

NAN = math.nan
SHROUT_AND_FLEISS = np.array(
    [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]], float
)


def long_form(values):
    wide = pd.DataFrame(values).rename_axis(index="case", columns="rater")
    return wide.stack().dropna().rename("value").reset_index()


def test_shrout_and_fleiss_example_gives_their_value():
    assert icc(SHROUT_AND_FLEISS.tolist()).value == pytest.approx(0.29, abs=0.005)


@pytest.mark.filterwarnings("ignore:The inplace keyword")
@pytest.mark.parametrize("operators", [8, 2])
def test_every_measure_of_the_porto_operators_matches_pingouin(
    reference_dir, monkeypatch, operators
):
    import pingouin

    monkeypatch.setitem(pingouin.options, "round.column.CI95", None)
    rows = pd.read_csv(reference_dir / "data/porto/assessments.csv")
    rows = rows[rows.operator <= f"op{operators}"]
    measures = rows.columns[2:-1]
    assert (len(measures), len(rows)) == (30, 113 * operators)
    for name in measures:
        table = pingouin.intraclass_corr(rows, "patient_id", "operator", name).set_index("Type")
        theirs = table.loc["ICC(A,1)"]
        ours = icc(rows.pivot(index="patient_id", columns="operator", values=name))
        assert ours[:3] == pytest.approx((theirs.ICC, *theirs.CI95), abs=1e-9), name


def test_with_gaps_it_matches_the_adjusted_sums_of_squares_of_statsmodels():
    from statsmodels.formula.api import ols
    from statsmodels.stats.anova import anova_lm

    values = SHROUT_AND_FLEISS.copy()
    values[[0, 0, 2, 5], [1, 3, 0, 3]] = NAN
    table = anova_lm(ols("value ~ C(case) + C(rater)", long_form(values)).fit(), typ=2)
    error = table.sum_sq["Residual"] / table.df["Residual"]
    cases, raters, _ = table.sum_sq - table.df * error
    cases, raters = cases / (20 - 4), raters / (20 - 6)
    assert icc(values).value == pytest.approx(cases / (cases + raters + error))


def test_a_case_read_once_and_an_observer_who_read_nothing_change_nothing():
    padded = np.pad(SHROUT_AND_FLEISS, ((0, 2), (0, 2)), constant_values=NAN)
    padded[-1, -1] = 100
    assert icc(padded)[:3] == pytest.approx(icc(SHROUT_AND_FLEISS)[:3])


@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1e9, 0), (1, 1e8)])
def test_the_unit_does_not_matter(scale, shift):
    assert icc(SHROUT_AND_FLEISS * scale + shift)[:3] == pytest.approx(icc(SHROUT_AND_FLEISS)[:3])


@pytest.mark.parametrize(
    "values",
    [np.empty((0, 2)), [[1], [2], [3]], [[1, 2]], [[0.1, 0.1]] * 3, [[1, NAN], [NAN, 2]]],
    ids=["no case", "one observer", "one case", "no variance", "no pair"],
)
def test_it_is_undefined_without_cases_to_tell_apart(values):
    assert np.isnan(icc(values)).all()
    assert np.isnan(icc(values, groups=range(len(values)))).all()


def test_perfect_agreement_is_exactly_one():
    assert icc([[0.1, 0.1, 0.1], [0.7, 0.7, NAN], [0.3, 0.3, 0.3]])[:3] == (1, 1, 1)


def test_a_constant_offset_counts_against_agreement():
    found = icc([[1, 2], [2, 3], [3, 4]])
    assert found.value == pytest.approx(1 / (1 + 0.5))
    assert found.low < found.value < found.high < 1


def test_one_patients_visits_give_no_interval():
    found = icc(SHROUT_AND_FLEISS, groups=["her"] * 6)
    assert found.value == pytest.approx(icc(SHROUT_AND_FLEISS).value)
    assert np.isnan(found[1:]).all()


def test_the_standard_error_is_that_of_leaving_each_group_out():
    values = SHROUT_AND_FLEISS.copy()
    values[2:, 3] = NAN  # Leaving out the first group leaves out this observer.
    groups = np.array([0, 0, 1, 1, 2, 3])
    refits = [icc(values[groups != group]).value for group in range(4)]
    assert icc(values, groups=groups).standard_error == pytest.approx(np.std(refits) * 3**0.5)


@pytest.mark.parametrize("values", [[1, 2, 3], [[1, math.inf], [2, 3]]])
def test_what_is_no_table_of_numbers_is_refused(values):
    with pytest.raises(ValueError, match="values must be a table of cases by raters"):
        icc(values)


def test_the_bias_has_the_paired_t_interval_and_the_limits_their_definition():
    first, second = SHROUT_AND_FLEISS[:, 0], SHROUT_AND_FLEISS[:, 3]
    found = bland_altman([*first, NAN], [*second, 50])
    interval = stats.ttest_rel(first, second).confidence_interval()
    assert found.bias[:3] == pytest.approx((1, *interval))
    assert found[1:] == pytest.approx((1 - 1.96 * 2.8**0.5, 1 + 1.96 * 2.8**0.5))


def test_too_few_pairs_give_no_limits():
    assert math.isnan(bland_altman([1, NAN], [NAN, 2]).bias.value)
    alone = bland_altman([3], [1])
    assert alone.bias.value == 2
    assert np.isnan([alone.bias.low, alone.lower, alone.upper]).all()


def coverage(patients, observers, missing=0.0, trials=400):
    """How often each interval holds the truth, in synthetic trials with three visits a patient.

    Her asymmetry is skewed and mostly lasts, and so does half of an observer's error on her.
    """
    chance = np.random.default_rng(0)
    groups = np.repeat(range(patients), 3)
    truth = 1 / (1 + 0.3**2)
    held = []
    for _ in range(trials):
        size = chance.gamma(2.6, (0.9 / 2.6) ** 0.5, patients)[groups]
        size += chance.normal(0, 0.1**0.5, len(groups))
        errors = chance.normal(size=(patients, observers))[groups]
        errors += chance.normal(size=errors.shape)
        values = size[:, None] + 0.3 * errors / 2**0.5
        values[chance.random(values.shape) < missing] = NAN
        plain, grouped = icc(values), icc(values, groups=groups)
        bias = bland_altman(values[:, 0], values[:, 1], groups=groups).bias
        intervals = [(plain, truth), (grouped, truth), (bias, 0)]
        held.append([each.low <= wanted <= each.high for each, wanted in intervals])
    return np.mean(held, axis=0)


@pytest.mark.parametrize(("observers", "missing"), [(2, 0), (3, 0.3)])
def test_intervals_over_patients_hold_the_truth_where_the_plain_one_fails(observers, missing):
    plain, grouped, bias = coverage(100, observers, missing)
    assert plain < 0.85
    assert 0.92 < grouped < 0.98
    assert 0.92 < bias < 0.98


def test_tiny_tables_with_ties_and_gaps_give_an_ordered_interval_or_none():
    chance = np.random.default_rng(0)
    for _ in range(1000):
        values = chance.choice([0, 1, 2, NAN], chance.integers(2, (6, 5)))
        for groups in (None, chance.integers(3, size=len(values))):
            value, low, high, _ = icc(values, groups=groups)
            assert np.isnan([low, high]).all() or low <= value <= high <= 1, values
