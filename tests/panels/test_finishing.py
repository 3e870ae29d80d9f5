import pytest
from django.core.exceptions import ValidationError

from bcct_app.audit.models import Detail
from bcct_app.core.models import Conflict
from bcct_app.panels import finishing, provenance
from bcct_app.panels.models import Case, Rating
from bcct_app.panels.report import Report
from bcct_app.patients.actions.assessments import correct_assessment
from bcct_app.patients.actions.erasure import erase_patient
from bcct_app.patients.actions.merging import merge_patients
from tests.factories import ACTOR
from tests.panels.factories import close, finish, panel, rate, rated_and_finished, stored, visit

pytestmark = pytest.mark.django_db


def held(visit):
    visit = stored(visit)
    return visit.grade, visit.grade_source, visit.panel_scar, visit.panel_colour


def correct(visit, **values):
    one = visit.assessments.get()
    return correct_assessment(
        actor=ACTOR, assessment=one, revision=one.revision, values=values, reason="Mistyped"
    )


def withdraw(panel, visit):
    finishing.withdraw_case(actor=ACTOR, case=panel.cases.get(visit=visit), reason="Wrong woman")


def merge(duplicate, into):
    merge_patients(actor=ACTOR, duplicate=duplicate.patient, into=into.patient, reason="One woman")


def test_finishing_writes_what_the_preview_showed_and_grades_again():
    hers = visit(grade="good")
    delphi = panel(hers)
    rate(delphi, hers, "FFFG", scar="FFPP", colour="GGGF")
    close(delphi)
    (change,) = planned = finishing.changes(delphi)
    ((_, foreseen),) = finishing.regraded(ACTOR, planned)
    assert change.replaces_grade
    assert held(hers) == ("good", "import", None, None)

    finish(delphi)
    assert held(hers) == ("fair", "panel", 2.5, 1.25)
    assessment = hers.assessments.get()
    assert assessment.prediction.score == pytest.approx(0.33 * 1.2 + 2.5 + 0.31 * 1.25)
    assert assessment.prediction.grade == foreseen.grade == "fair"
    assert (assessment.scar, assessment.predictions.count()) == (1, 2)
    detail = Detail.objects.get(event__action="visit.graded_by_panel")
    assert (detail.before["grade"], detail.after["grade"]) == ("good", "fair")
    assert provenance.sources(stored(hers)) == dict.fromkeys(provenance.FIELDS, delphi.cases.get())
    with pytest.raises(Conflict, match="has finished"):
        finish(delphi)


@pytest.mark.parametrize(
    ("grades", "keep", "expected"),
    [
        ("GGFF", False, ("", "")),
        ("GGFF", True, ("poor", "import")),
        ("GG??", False, ("poor", "import")),
    ],
)
def test_a_divided_case_has_no_reference_grade_but_an_unjudged_one_is_left(grades, keep, expected):
    hers = visit(grade="poor")
    delphi = panel(hers)
    rate(delphi, hers, grades, scar="EGG", colour="EG")
    finish(delphi, keep_earlier_grades=keep)
    assert held(hers) == (*expected, 2 / 3, None)


def test_finishing_is_refused_in_an_open_round_or_after_a_change_since_the_preview():
    hers = visit()
    delphi = panel(hers)
    rate(delphi, hers, "GGG")
    with pytest.raises(Conflict, match="still open"):
        finishing.finish_panel(actor=ACTOR, panel=delphi, previewed="")
    close(delphi)
    previewed = finishing.fingerprint(finishing.changes(delphi))
    correct(hers, grade="poor")
    with pytest.raises(Conflict, match="since the preview"):
        finishing.finish_panel(actor=ACTOR, panel=delphi, previewed=previewed)
    assert held(hers) == ("poor", "clinician", None, None)


def test_of_two_panels_the_later_to_finish_prevails_value_by_value():
    hers = visit()
    later = panel(hers)
    rate(later, hers, "FFF", scar="PPP")
    earlier = rated_and_finished(hers, "GGG", "GGG", "EEE")
    finish(later)
    assert held(hers) == ("fair", "panel", 3, 0)
    behind = {name: case.panel for name, case in provenance.sources(stored(hers)).items()}
    assert behind == {"grade": later, "panel_scar": later, "panel_colour": earlier}


@pytest.mark.parametrize(
    ("first", "meanwhile"), [(0, ("fair", "panel", 3, None)), (1, ("good", "panel", 1, 0))]
)
def test_withdrawing_cases_in_either_order_restores_what_they_replaced(first, meanwhile):
    hers = visit(grade="poor")
    panels = [rated_and_finished(hers, "GGG", "GGG", "EEE"), rated_and_finished(hers, "FFF", "PPP")]
    withdraw(panels[first], hers)
    assert held(hers) == meanwhile
    withdraw(panels[1 - first], hers)
    assert held(hers) == ("poor", "import", None, None)
    assert hers.assessments.get().prediction.score == pytest.approx(1.706)
    assert Rating.objects.count() == 6


def test_withdrawing_a_divided_case_spares_a_grade_given_since():
    hers = visit(grade="poor")
    delphi = rated_and_finished(hers, "GGFF")
    correct(hers, grade="excellent")
    with pytest.raises(ValidationError, match="reason"):
        finishing.withdraw_case(actor=ACTOR, case=delphi.cases.get())
    withdraw(delphi, hers)
    assert held(hers) == ("excellent", "clinician", None, None)


def test_withdrawing_a_case_does_not_bring_back_a_grade_that_was_deleted_before_it():
    hers = visit(grade="poor")
    withdraw(rated_and_finished(hers, "GGG"), hers)
    correct(hers, grade="")
    withdraw(rated_and_finished(hers, "FFF"), hers)
    assert held(hers) == ("", "", None, None)


def test_withdrawing_both_cases_restores_a_grade_that_the_first_panel_removed():
    hers = visit(grade="poor")
    for delphi in [rated_and_finished(hers, "GGFF"), rated_and_finished(hers, "FFF")]:
        withdraw(delphi, hers)
    assert held(hers) == ("poor", "import", None, None)


def test_ratings_follow_a_visit_that_is_merged_or_moved_in_mid_panel():
    duplicate, moved, kept = visit("P1"), visit("P2"), visit("P3", operator="B")
    delphi = panel(duplicate, moved)
    rate(delphi, duplicate, "PPP")
    rate(delphi, moved, "EEE")
    merge(duplicate, kept)
    correct(moved, patient_id="P4")
    finish(delphi)
    assert held(kept)[:2] == ("poor", "panel")
    assert (stored(moved).patient.identifier, stored(moved).grade) == ("P4", "excellent")


def test_two_cases_of_one_woman_merge_once_one_is_withdrawn():
    duplicate, kept = visit("P1"), visit("P2", operator="B")
    delphi = panel(duplicate, kept)
    rate(delphi, duplicate, "PPP", scar="PPP")
    rate(delphi, kept, "GGG", scar="GGG")
    with pytest.raises(Conflict, match="a case before one panel"):
        merge(duplicate, kept)
    finish(delphi)
    withdraw(delphi, duplicate)
    merge(duplicate, kept)
    assert held(kept) == ("good", "panel", 1, None)
    assert kept.panel_cases.count() == 2
    assert len(Report(delphi).cases) == 1


def test_erasure_reaches_her_cases_ratings_and_their_history():
    hers, other = visit("P1", visit="her own label"), visit("P2")
    rated_and_finished(hers, "PPP")
    delphi = panel(hers, other)
    rate(delphi, hers, "PPP")
    rate(delphi, other, "GGG")
    erase_patient(actor=ACTOR, patient=hers.patient)
    assert Case.objects.get().visit == other
    assert {rating.grade for rating in Rating.objects.all()} == {"good"}
    details = str(list(Detail.objects.values()))
    assert "her own label" not in details
    assert "poor" not in details
    finish(delphi)
    assert held(other)[0] == "good"


@pytest.mark.parametrize("earlier", ["", "excellent"])
def test_after_a_merge_withdrawing_one_panels_case_leaves_the_others_consensus(earlier):
    kept, duplicate = visit("A", operator="x"), visit("B", operator="y", grade=earlier)
    rated_and_finished(kept, "PPPP")
    second = rated_and_finished(duplicate, "PPPP")
    merge(duplicate, into=kept)
    withdraw(second, kept)
    assert held(kept)[:2] == ("poor", "panel")
