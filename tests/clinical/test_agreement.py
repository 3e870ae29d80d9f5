import itertools
import math
from functools import partial

import numpy as np
import pytest
from statsmodels.stats import inter_rater

from bcct_app.clinical.agreement import cohen_kappa, fleiss_kappa, krippendorff_alpha
from bcct_app.clinical.consensus import Majority, Spread
from bcct_app.clinical.harris import GRADES
from ordinal.metrics import weighted_kappa

NAN = math.nan


def first_two(ratings, **options):
    ratings = np.asarray(ratings, dtype=float)
    return cohen_kappa(ratings[:, 0], ratings[:, -1], weights="linear", **options)


COEFFICIENTS = {
    "fleiss": fleiss_kappa,
    "weighted": partial(fleiss_kappa, weights="linear"),
    "alpha": krippendorff_alpha,
    "cohen": first_two,
}
each_coefficient = pytest.mark.parametrize("coefficient", COEFFICIENTS.values(), ids=COEFFICIENTS)


@pytest.fixture
def table(reference_dir):
    folder = reference_dir / "data" / "agreement"
    return lambda name: np.genfromtxt(folder / f"{name}.csv", delimiter=",", skip_header=1)


def simulated(generator, cases, raters, missing=0.0):
    seen = generator.normal(1.3, 0.9, (cases, 1)) + generator.normal(0, 0.5, (cases, raters))
    return np.where(generator.random(seen.shape) < missing, NAN, seen.round().clip(0, 3))


def test_fleiss_diagnoses_give_his_kappa(table):
    assert fleiss_kappa(table("fleiss_diagnoses")).value == pytest.approx(0.4302445, abs=5e-8)


def test_krippendorffs_example_with_gaps_gives_the_published_values(table):
    ratings = table("krippendorff_gaps")[:, 1:]
    assert krippendorff_alpha(ratings, level="nominal").value == pytest.approx(0.743, abs=5e-4)
    assert krippendorff_alpha(ratings, level="ordinal").value == pytest.approx(0.815, abs=5e-4)
    kappa = fleiss_kappa(ratings)
    assert (kappa.value, kappa.standard_error) == pytest.approx((0.76117, 0.15302), abs=5e-6)
    assert kappa.low < kappa.value < kappa.high == 1


def test_the_anaesthetists_first_readings_give_the_reference_values(table):
    ratings = np.full((45, 5), NAN)
    for item, rater, rating in table("anaesthesia").astype(int)[::-1]:
        ratings[item - 1, rater - 1] = rating
    assert fleiss_kappa(ratings).value == pytest.approx(0.58244, abs=5e-6)
    assert krippendorff_alpha(ratings).value == pytest.approx(0.81189, abs=5e-6)
    spreads = [Spread.of(GRADES[int(rating) - 1] for rating in case) for case in ratings]
    agreed = [sum(bool(each.consensus(rule, 3)) for each in spreads) for rule in Majority]
    assert agreed == [44, 34]


@pytest.mark.parametrize(
    ("weights", "expected"), [(None, 0.59539), ("linear", 0.65238), ("quadratic", 0.70233)]
)
def test_stuarts_eyes_give_cohens_kappas_and_the_textbook_error(table, weights, expected):
    counts = table("stuart_vision")[:, 1:].astype(int)
    right, left = np.indices(counts.shape).reshape(2, -1).repeat(counts.ravel(), axis=1)
    kappa = cohen_kappa(right, left, weights=weights)
    assert kappa.value == pytest.approx(expected, abs=5e-6)
    textbook = inter_rater.cohens_kappa(counts, wt=weights)
    assert kappa.standard_error == pytest.approx(textbook.std_kappa, rel=1e-3)


@pytest.mark.parametrize("seed", range(5))
def test_they_match_other_implementations_and_the_definition(seed):
    ratings = simulated(np.random.default_rng(seed), 25, 5)
    theirs = inter_rater.fleiss_kappa(inter_rater.aggregate_raters(ratings)[0])
    assert fleiss_kappa(ratings).value == pytest.approx(theirs)
    assert first_two(ratings).value == pytest.approx(weighted_kappa(ratings[:, 0], ratings[:, -1]))

    within = np.array([a - b for case in ratings for a, b in itertools.permutations(case, 2)])
    anywhere = np.subtract.outer(ratings.ravel(), ratings.ravel())
    linear = 1 - np.abs(within).mean() / np.abs(anywhere).mean()
    assert fleiss_kappa(ratings, weights="linear").value == pytest.approx(linear)
    interval = 1 - (within**2).mean() / ((anywhere**2).sum() / (125 * 124))
    assert krippendorff_alpha(ratings, level="interval").value == pytest.approx(interval)


@each_coefficient
def test_intervals_cover_the_truth_about_95_times_in_100(coefficient):
    generator = np.random.default_rng(0)
    truth = coefficient(simulated(generator, 40_000, 24)).value
    panels = [coefficient(simulated(generator, 60, 24, missing=0.1)) for _ in range(1000)]
    assert 0.92 <= np.mean([each.low <= truth <= each.high for each in panels]) <= 0.98


@each_coefficient
def test_copies_of_a_patient_do_not_narrow_the_interval(coefficient):
    ratings = simulated(np.random.default_rng(1), 40, 4)
    copied = ratings.repeat(4, axis=0)
    error = coefficient(ratings).standard_error
    assert coefficient(copied).standard_error < 0.6 * error
    grouped = coefficient(copied, groups=np.arange(40).repeat(4))
    assert grouped.standard_error == pytest.approx(error, rel=0.02)


@each_coefficient
def test_a_case_that_nobody_rated_changes_nothing(coefficient):
    ratings = simulated(np.random.default_rng(2), 20, 4, missing=0.2)
    assert coefficient(np.vstack([ratings, [NAN] * 4])) == pytest.approx(coefficient(ratings))


@each_coefficient
def test_total_agreement_is_one(coefficient):
    estimate = coefficient([[0, 0, 0], [1, NAN, 1], [3, 3, 3], [1, 1, 1]])
    assert estimate == pytest.approx((1, 1, 1, 0))


@each_coefficient
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "ratings",
    [[[0, NAN], [1, NAN], [2, NAN]], [[1, 1], [1, 1]], [[NAN, NAN]], np.empty((0, 2))],
    ids=["one rater", "one grade", "no ratings", "no cases"],
)
def test_what_cannot_be_measured_is_nan_without_a_warning(coefficient, ratings):
    assert np.isnan(coefficient(ratings)).all()


@each_coefficient
def test_one_case_has_a_value_but_no_interval(coefficient):
    value, *interval = coefficient([[0, 0, 1]])
    assert value <= 0
    assert np.isnan(interval).all()


def test_a_grade_that_nobody_used_keeps_its_width():
    close, far = [[0, 0], [1, 1], [2, 2], [1, 2]], [[0, 0], [1, 1], [3, 3], [1, 3]]
    assert COEFFICIENTS["weighted"](far).value < COEFFICIENTS["weighted"](close).value


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fleiss_kappa([1, 2]), "cases by raters"),
        (lambda: fleiss_kappa([[1, 2]], weights="cubic"), "weights must be"),
        (lambda: fleiss_kappa([[1, 2]], groups=[1, 2]), "one entry for each"),
        (lambda: krippendorff_alpha([[1, 2]], level="ratio"), "level must be"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(
    ("votes", "half", "two_thirds"),
    [
        ((12, 12, 0, 0), None, None),
        ((12, 6, 6, 0), None, None),
        ((0, 13, 11, 0), "good", None),
        ((0, 7, 15, 2), "fair", None),
        ((0, 8, 16, 0), "fair", "fair"),
        ((0, 0, 0, 2), None, None),
        ((0, 0, 0, 3), "poor", "poor"),
    ],
)
def test_exactly_half_is_no_consensus_and_exactly_two_thirds_is(votes, half, two_thirds):
    assert [Spread(votes).consensus(rule, fewest=3) for rule in Majority] == [half, two_thirds]


def test_those_who_could_not_assess_are_not_in_the_denominator():
    spread = Spread.of(["good", "good", "poor", "cannot_assess", "cannot_assess", ""])
    assert (spread.total, spread.cannot_assess) == (3, 2)
    assert (spread.mean, spread.discord) == pytest.approx((5 / 3, 4 / 3))
    assert spread.consensus(Majority.MORE_THAN_HALF, fewest=3) == "good"
