"""Worked cases. The intervals in them are statsmodels' and scipy's."""

from datetime import timedelta

import pytest
from django.utils import timezone
from scipy import stats
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from bcct_app.outcomes.forms import ComparisonForm
from bcct_app.outcomes.report.groups import percent
from bcct_app.patients.actions.later_operations import add_operation
from bcct_app.patients.models import Patient, Source
from tests.factories import ACTOR, model
from tests.outcomes.cases import operate, prose, report, seen, table, term
from tests.training import cohorts

pytestmark = pytest.mark.django_db


def wilson(count, total):
    low, high = proportion_confint(count, total, method="wilson")
    return f"{count / total:.0%} ({low:.0%} to {high:.0%})"


def newcombe(*counts):
    low, high = confint_proportions_2indep(*counts, method="newcomb")
    value = counts[0] / counts[1] - counts[2] / counts[3]
    return f"{100 * value:.1f} points ({100 * low:.1f} to {100 * high:.1f})".replace("-", "−")


def test_each_group_has_its_spread_its_missing_and_its_later_operations(trial):
    made = report()
    assert table(made, "arm", "Grades") == {
        "Boost": ["5", "1", "4", "0", "2", "1", "1", f"{wilson(2, 4)} †"],
        "Control": ["4", "1", "3", "2", "1", "0", "0", f"{wilson(3, 3)} †"],
        "(not recorded)": ["1", "0", "1", "0", "0", "0", "1", f"{wilson(0, 1)} †"],
    }
    operations = table(made, "arm", "Later operations")
    assert operations["Boost"] == ["1", "1", "2", wilson(2, 5), "5", "1", wilson(1, 5)]
    assert table(made, "all", "Why patients are missing") == {
        "With a mastectomy, and no grade in the window": ["1"],
        "With no reference grade": ["1"],
    }
    assert list(table(made, "year", "Grades")) == ["2018", "(not recorded)"]
    assert "No grade for 2 of 10 (20%)" in prose(made, "all")
    assert "For 1 of the graded, the visit or the surgery has no date" in prose(made, "all")
    assert "Fewer than 30 graded" in prose(made, "arm")
    assert "case mix" in prose(made, "cautions")
    assert "No technique is recorded" in prose(made, "technique")
    assert table(report(arm=term("Control")), "all", "Grades")["All"][0] == "4"


def test_an_operation_after_the_window_is_still_mentioned(trial):
    assert "A further 1 had a revision or mastectomy" in prose(report(end=18), "all")


def test_no_operation_on_record_is_not_passed_off_as_none_done():
    seen("A", 14, "good")
    operate("A", "other_breast", 20)
    assert "No revision or mastectomy is recorded" in prose(report(), "all")
    operate("A", "revision", 30)
    assert "No revision or mastectomy is recorded" not in prose(report(end=18), "all")


def test_those_left_out_by_a_choice_are_shown_the_way_in():
    seen("early", 6, "good")
    seen("own", 14, "good", source=Source.CLINICIAN, scar=None)
    said = prose(report(), "all")
    assert "For 1 of them, an early visit was left out" in said
    assert "For 1 of them, a clinician's own grade was left out" in said
    assert "It can be counted under “Other choices”" in said
    assert "left out" not in prose(report(early="on", clinicians="on"), "all")
    assert "needs LBC, Scar and Colour" in prose(report(grades="predicted"), "all")
    assert "not validated here" in prose(report(grades="predicted"), "cautions")
    assert "Early visits are left out" in prose(report(before="0m"), "change")


def test_a_figures_list_says_which_visits_it_is_about():
    made = report(start=12, end=23, after="36m")
    assert made.visits_in("arm.none") == "Visits 12 to 23 months after surgery."
    assert "23" not in made.visits_in("time.36m")
    assert "to her visit 36 to 59 months" in made.visits_in("change.both")


def test_a_patient_with_no_second_visit_is_missing_for_that_reason(trial):
    lost = report().behind("change.lost").results
    assert {each.missing for each in lost} == {"not_later"}


def test_each_period_counts_her_visit_in_that_period(trial):
    rows = table(report(), "time", "Grades")
    assert {name: cells[:7] for name, cells in rows.items()} == {
        "12 to 23 months": ["9", "2", "7", "3", "3", "1", "0"],
        "36 to 59 months": ["9", "6", "3", "0", "2", "0", "1"],
        "(dates not recorded)": ["1", "0", "1", "0", "0", "0", "1"],
    }


def test_change_pairs_each_patient_with_herself(trial):
    made = report()
    assert table(made, "change", "From grade to grade") == {
        "Excellent": ["0", "1", "0", "0"],
        "Good": ["0", "1", "0", "1"],
        "Fair": ["0", "0", "0", "0"],
        "Poor": ["0", "0", "0", "0"],
    }
    assert table(made, "change", "Patients graded at both")["Worse"] == ["2", "3", wilson(2, 3)]
    assert "Excellent or Good: −33.3 points" in prose(made, "change")
    assert report(before="36m", after="12m").behind("change.both") is None


def test_undated_visits_are_paired_only_by_label_and_a_change_of_source_is_said():
    seen("A", None, "good", visit="late", source=Source.CLINICIAN)
    seen("A", None, "poor", visit="first")
    assert report(clinicians="on").behind("change.both") is None
    made = report(clinicians="on", before=term("first"), after=term("late"))
    assert len(made.behind("change.both.better")) == 1
    assert "For 1, the two reference grades have different sources" in prose(made, "change")


def test_grades_stored_by_different_models_never_make_a_change():
    first = seen("A", 12, lbc=1.2)
    model(thresholds=(0.1, 0.2, 0.3), position=0)
    second = seen("A", 36, lbc=1.2)
    assert (first.prediction.grade, second.prediction.grade) == ("good", "poor")
    assert len(report(grades="predicted").behind("change.both.same")) == 1


def test_two_groups_are_compared_as_a_trial_reports_them(trial):
    made = report(ComparisonForm, model=model().name, start=12, end=23)
    assert list(table(made, "flow", "Patients").values()) == [
        ["5", "4"],
        ["4", "3"],
        ["1", "1"],
        ["12 (12 to 12)", "12 (12 to 12)"],
    ]
    share, chance, score, again, composite = table(made, "effects", "Effects").values()
    assert share == ["3 of 4 (75%)", "3 of 3 (100%)", newcombe(3, 4, 3, 3)]
    # Of 12 pairs, Boost wins 1 and ties 4.
    assert chance[2].startswith("0.25 (")
    low, high = stats.ttest_ind([1, 2, 3, 4], [0.5, 1.5], equal_var=False).confidence_interval()
    assert score == [
        "2.50 (SD 1.29) in 4",
        "1.00 (SD 0.71) in 2",
        f"1.50 ({low:.2f} to {high:.2f})".replace("-", "−"),
    ]
    assert again == ["2 of 5 (40%)", "0 of 4 (0%)", newcombe(2, 5, 0, 4)]
    assert composite == ["2 of 5 (40%)", "3 of 3 (100%)", newcombe(2, 5, 3, 3)]
    assert "from −40.0 to 5.0 points" in prose(made, "effects")  # 3/5 − 4/4 and 4/5 − 3/4.


def test_a_group_with_nobody_graded_shows_no_effect(trial):
    made = report(ComparisonForm, start=60)
    assert [cells[2] for cells in table(made, "effects", "Effects").values()][:3] == ["–"] * 3
    assert table(made, "grades", "Later operations")["Boost"][-1] == "–"
    assert "No window is chosen" in prose(report(ComparisonForm), "cautions")


def test_a_models_sensitivity_and_specificity_say_what_they_were_measured_on():
    cases = [("poor", 4), ("fair", 1.5), ("fair", 1.5), ("good", 1), ("good", 2.5), ("", 1)]
    for number, (grade, lbc) in enumerate(cases):
        seen(f"P{number}", 14, grade, lbc=lbc)
    made = report(grades="predicted", model=model().name)
    assert list(table(made, "model", "Against the reference grades").values()) == [
        ["1", "3", wilson(1, 3)],
        ["1", "2", wilson(1, 2)],
        ["3", "5", wilson(3, 5)],
        ["2", "5", wilson(2, 5)],
    ]
    assert "on the 5 of the 6 graded patients" in prose(made, "model")
    assert "trained on none of these patients" in prose(made, "model")


def test_without_reference_grades_a_models_record_is_said_to_be_unknown():
    seen("A", 14)
    assert "here are not known" in prose(report(grades="predicted"), "model")


def test_a_model_trained_on_these_patients_is_said_to_be_flattered():
    cohorts.store(cohorts.synthetic_rows((4, 4, 4, 4)))
    trained = cohorts.train(excluded=["S000"]).model
    made = report(grades="predicted", model=trained.name)
    assert "trained on 15 of these patients" in prose(made, "model")


def test_on_the_porto_cohort_the_panel_says_69_percent_and_the_model_is_recognised(reference_dir):
    cohorts.store(cohorts.porto_rows(reference_dir))
    assert table(report(), "all", "Grades")["All"] == [
        *("113", "0", "113", "14", "64", "24", "11"),
        wilson(78, 113),
    ]
    assert "seem to be the same women" in prose(
        report(grades="predicted", model="porto-lbc-1"), "model"
    )


def test_only_none_is_zero_percent_and_only_all_is_a_hundred():
    shares = (0, 0.004, 0.125, 0.145, 0.996, 1)
    assert [*map(percent, shares)] == ["0%", "<1%", "13%", "15%", ">99%", "100%"]


def test_operations_of_patients_who_are_not_yet_due_do_not_darken_a_later_window():
    today = timezone.localdate()
    seen("due", 62, "good")
    for procedure in ("mastectomy", "revision"):
        seen(procedure, None, surgery_date=today - timedelta(days=700), assessed_on=today)
        add_operation(
            actor=ACTOR,
            patient=Patient.objects.get(identifier=procedure),
            procedure=procedure,
            date=today,
        )
    assert table(report(), "time", "Grades")["60 months or more"][:2] == ["1", "0"]
    operations = table(report(start=60), "all", "Later operations")["All"]
    assert operations == ["1", "1", "2", wilson(2, 3), "1", "1", wilson(1, 1)]
