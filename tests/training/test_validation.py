"""The held-out grades, against plain loops over scikit-learn's own tools."""

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import cohen_kappa_score
from sklearn.svm import SVC
from statsmodels.miscmodels.ordinal_model import OrderedModel

import ordinal
from bcct_app.clinical.harris import Grade
from bcct_app.cohorts.cohort import Cohort, Sample
from bcct_app.cohorts.inclusion import Inclusion
from bcct_app.cohorts.selection import Selection
from bcct_app.grading.chances import chances
from bcct_app.training import calibration, tuning, validation
from bcct_app.training.agreement import agreement, gain
from bcct_app.training.plan import Plan
from bcct_app.training.validation import Validation
from tests.training import cohorts

pytestmark = pytest.mark.django_db


def held_out(report):
    cases = report.run.cases.order_by("assessment_id")
    return np.array([Grade(case.predicted).rank for case in cases])


def arrays(rows, *features):
    X = np.array([[float(row[name]) for name in features] for row in rows])
    return X, np.array([Grade(row["grade"]).rank for row in rows])


def stored_cohort(*features):
    return Cohort.of(Inclusion.take(Selection(), features).rows, features)


def test_with_two_grades_each_held_out_grade_is_libsvms():
    cohorts.store(rows := cohorts.synthetic_rows((0, 12, 12, 0), noise=0.7))
    X, y = arrays(rows, "lbc", "scar")
    expected = []
    for others in ~np.eye(len(y), dtype=bool):
        scaled = (X - X[others].mean(axis=0)) / X[others].std(axis=0)
        svm = SVC(kernel="linear", C=10, tol=1e-8).fit(scaled[others], y[others])
        expected += svm.predict(scaled[~others]).tolist()

    report = cohorts.train("lbc", "scar")

    assert held_out(report).tolist() == expected != y.tolist()
    assert report.model.rule.grades == (Grade.GOOD, Grade.FAIR)
    assert "No patient here is Poor, so nothing is known about that grade." in report.warnings


@pytest.mark.parametrize(
    ("settings", "model"),
    [
        ({"method": "multiclass"}, ordinal.MulticlassSVM()),
        ({"method": "pairwise", "C": 1}, ordinal.PairwiseSVM(1)),
        ({"refine_thresholds": True, "s": 2}, ordinal.OSVM(refine_thresholds=True, s=2)),
        (
            {"h": 0.5, "costs": {"excellent": 9, "good": 1, "fair": 1, "poor": 0.2}},
            ordinal.OSVM(h=0.5, class_weight={0: 9, 3: 0.2}),
        ),
    ],
)
def test_the_settings_reach_the_library_and_its_predictions_come_back(settings, model):
    cohorts.store(rows := cohorts.synthetic_rows((1, 8, 6, 5), noise=0.8))
    expected = ordinal.leave_one_out(
        model.set_params(standardize=True), *arrays(rows, "lbc", "scar")
    )
    assert held_out(cohorts.train("lbc", "scar", **settings)).tolist() == expected.tolist()


def test_the_ratios_with_halfway_costs_give_the_known_figures_on_porto(porto):
    ratios = ("pbra", "plbc", "punr", "pbce", "pbcd", "pbad", "pbod")
    report = cohorts.train(*ratios, costs="halfway")

    figures, (_, y) = report.as_json()["leave_one_out"], arrays(porto)
    assert figures["accuracy"] == pytest.approx(0.586, abs=0.005)
    assert figures["mae"] == pytest.approx(abs(held_out(report) - y).mean())
    assert figures["two_way_accuracy"] == pytest.approx(((held_out(report) < 2) == (y < 2)).mean())
    assert figures["weighted_kappa"] == pytest.approx(
        cohen_kappa_score(y, held_out(report), weights="linear")
    )
    assert any("wrong sign for" in warning for warning in report.warnings)
    assert any("seems to have been trained on these very" in each for each in report.warnings)


def test_intervals_count_patients_and_not_their_assessments():
    ranks = np.tile([0, 1, 2, 3], 25)
    predicted = np.where(np.arange(100) < 60, ranks, 3 - ranks)
    once = Sample([], np.empty((100, 0)), ranks, np.arange(100), np.ones(100))
    eightfold = once.take(np.arange(100).repeat(8))

    accuracy = agreement(eightfold, predicted.repeat(8))["accuracy"]

    reach = 1.96 * np.sqrt(0.6 * 0.4 / 100)
    assert list(accuracy.values()) == pytest.approx([0.6, 0.6 - reach, 0.6 + reach], abs=0.03)
    assert agreement(once, ranks)["recall"]["poor"]["low"] == pytest.approx(0.863, abs=0.001)


def test_a_few_patients_get_an_exact_interval_and_decide_no_contest():
    ranks = np.array([1, 1, 1, 1, 3])
    few = Sample([], np.empty((5, 0)), ranks, np.arange(5), np.ones(5))

    accuracy = agreement(few, np.ones(5, dtype=int))["accuracy"]

    assert list(accuracy.values()) == pytest.approx([0.8, *binomtest(4, 5).proportion_ci()])
    assert gain(few, ranks, 3 - ranks) == {"value": 1, "low": None, "high": None}


def test_the_stored_chances_are_close_to_an_ordered_logit_on_porto(porto):
    model = cohorts.train("lbc").model
    X, y = arrays(porto, "lbc")
    peer = OrderedModel(y, X, distr="logit").fit(method="bfgs", disp=False)

    for lbc in (0.3, 1.5, 3, 5):
        stated = [each.percent for each in chances(model.rule, model.summary, lbc)]
        assert stated == pytest.approx(100 * peer.predict(np.array([[lbc]]))[0], abs=10)


def test_a_large_cohort_gets_ten_folds_by_patient_and_the_heading_says_so(monkeypatch):
    rows = cohorts.synthetic_rows()
    cohorts.store([row | {"visit": visit} for row in rows for visit in ("year 1", "year 2")])
    monkeypatch.setitem(validation.MOST_FOR_LEAVE_ONE_OUT, "herbrich", 39)
    scheme = Validation(Plan(["lbc"], "herbrich"), stored_cohort("lbc"))

    for number in range(10):
        training = scheme.training_sample(number)
        assert training.totals.tolist() == [9, 9, 9, 9]
        assert len(set(training.patients)) == 36
    assert cohorts.train(method="herbrich").title.endswith("10-fold report on 40 patients")


def test_the_automatic_choice_finds_the_measure_that_matters_and_is_nested(monkeypatch):
    cohorts.store(cohorts.synthetic_rows((3, 3, 3, 3), noise=0.1))
    monkeypatch.setattr(tuning, "C_VALUES", (10,))
    seen, tune = [], tuning.fit
    monkeypatch.setattr(tuning, "fit", lambda p, s: seen.append(len(s.ranks)) or tune(p, s))

    report = cohorts.train("bra", "lbc", method="automatic")

    assert seen == [12] + [11] * 12
    assert report.model.features == ["lbc"]
    assert report.title == "Tuned oSVM on LBC: nested leave-one-out report on 12 patients"
    assert report.figures["measures_chosen"] == [["lbc", 12]]
    assert not report.run.folds.exists()


def test_the_calibration_table_recovers_known_chances_and_omits_a_withheld_grade():
    chance = np.random.default_rng(0)
    scores = chance.normal(size=4000)
    ranks = np.digitize(2 * scores + chance.logistic(size=4000), [-1.5, 1])
    ranks[:5] = 3
    tests = Sample([], np.empty((4000, 0)), ranks, np.arange(4000), np.ones(4000))

    bands = calibration.reliability(tests, scores, trained=tests)

    assert len(bands) == 5
    for band in bands:
        assert band["low"] <= band["stated"] <= band["high"]
        assert band["observed"] == pytest.approx(band["stated"], abs=0.03)
    assert bands[0]["patients"] < 3000  # Everyone's chance of the rare grade is in this band.
