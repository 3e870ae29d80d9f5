import math
from datetime import date

import pytest
from django.core.exceptions import ValidationError

from bcct_app.audit.models import Event
from bcct_app.core.models import Conflict
from bcct_app.patients.actions import assessments
from bcct_app.patients.models import Assessment, Patient, Source, Term, Visit
from tests import factories
from tests.factories import ACTOR, DAY, assess, fresh

pytestmark = pytest.mark.django_db

LATER = date(2025, 1, 1)


def correct(assessment, reason="Mistyped", **values):
    return assessments.correct_assessment(
        actor=ACTOR,
        assessment=assessment,
        revision=assessment.revision,
        values=values,
        reason=reason,
    )


def withdraw(assessment, write=assessments.withdraw_assessment):
    write(actor=ACTOR, assessment=assessment, revision=assessment.revision, reason="In error")
    return fresh(assessment)


def test_recording_creates_the_patient_grades_her_and_audits_it():
    assessment = assess("0012", grade="fair", surgeon="Surgeon A")
    prediction = assessment.prediction
    assert (prediction.grade, prediction.model.name) == ("good", "published-rule")
    assert prediction.score == pytest.approx(1.706)
    assert prediction.inputs == {"lbc": 1.2, "scar": 1, "colour": 1}
    assert assessment.visit.patient.identifier == "0012"
    assert (assessment.visit.grade, assessment.visit.grade_source) == ("fair", "import")
    event = Event.objects.get(subject=assessment.public_id)
    assert (event.actor, event.detail.after["lbc"]) == ("user:tester", 1.2)


@pytest.mark.parametrize("day", [DAY, None])
def test_recording_the_same_thing_twice_stores_it_once(day):
    first, events = assess(assessed_on=day, visit="Year 1"), Event.objects.count()
    assert assess(assessed_on=day, visit=" year1 ") == first
    assert (Assessment.objects.count(), Event.objects.count()) == (1, events)


def test_recording_different_values_under_one_identity_is_refused():
    stored = assess()
    with pytest.raises(assessments.AlreadyStored) as refusal:
        assess(lbc=2)
    assert refusal.value.assessment == stored
    assert fresh(stored).lbc == 1.2


@pytest.mark.parametrize("clash", [{"grade": "poor"}, {"treated_side": "right"}])
def test_a_second_operator_cannot_contradict_the_record(clash):
    assess(operator="a", grade="good", treated_side="left")
    with pytest.raises(Conflict) as refusal:
        assess(operator="b", **clash)
    assert refusal.value.message_dict.keys() == clash.keys()
    assert Assessment.objects.count() == 1


def test_every_fault_is_reported_at_once_and_nothing_is_stored():
    faults = {
        "lbc": 99,
        "bra": math.nan,
        "unr": "1",
        "scar": True,
        "color": 1,
        "grade": "superb",
        "assessed_on": date(2999, 1, 1),
        "operator": "zero\u200bwidth",
        "notes": "\x00",
    }
    with pytest.raises(ValidationError) as refusal:
        assess(" ", surgeon="Surgeon A", **faults)
    assert refusal.value.message_dict.keys() == {*faults, "patient_id"}
    assert not Patient.objects.exists()
    assert not Term.objects.exists()


def test_measures_that_fit_no_model_are_stored_without_a_grade():
    factories.use_only_the_published_rule()
    assert assess(scar=None).prediction is None


def test_a_panels_means_take_precedence_without_erasing_the_operators():
    assess(operator="a")
    Visit.objects.update(panel_scar=2.5)
    assessment = assess(operator="b")
    assert (assessment.scar, assessment.prediction.inputs["scar"]) == (1, 2.5)


def test_a_correction_adds_a_prediction_and_keeps_the_old_one_and_the_reason():
    assessment = correct(assess(), lbc=5)
    assert assessment.prediction.grade == "fair"
    assert sorted(assessment.predictions.values_list("grade", flat=True)) == ["fair", "good"]
    detail = Event.objects.get(action="assessment.corrected").detail
    assert (detail.before, detail.after, detail.reason) == ({"lbc": 1.2}, {"lbc": 5}, "Mistyped")


def test_correcting_a_note_adds_no_prediction():
    assert correct(assess(), notes="Seen again").predictions.count() == 1


def test_clearing_a_needed_measure_removes_the_grade():
    factories.use_only_the_published_rule()
    assert correct(assess(), scar=None).prediction is None


def test_a_correction_needs_a_reason():
    with pytest.raises(ValidationError, match="Give a reason"):
        correct(assess(), reason=" ", lbc=2)


def test_the_second_of_two_editors_gets_a_conflict():
    as_both_saw_it = assess()
    correct(as_both_saw_it, lbc=2)
    with pytest.raises(Conflict, match="Someone else"):
        correct(as_both_saw_it, lbc=3)
    assert fresh(as_both_saw_it).lbc == 2


def test_editing_a_shared_visit_through_another_assessment_is_a_conflict_too():
    first, second = assess(operator="a", grade="good"), assess(operator="b")
    correct(fresh(first), grade="fair")
    with pytest.raises(Conflict):
        correct(second, grade="good", lbc=2)


def test_a_panels_grade_cannot_be_corrected_by_anyone_else():
    with pytest.raises(Conflict, match="Only a panel"):
        correct(assess(grade="good", source=Source.PANEL), grade="poor")


def test_a_visits_only_assessment_takes_the_visit_and_its_grade_along():
    moved = correct(assess("wrong", grade="fair"), patient_id="right", assessed_on=LATER)
    visit = Visit.objects.get()
    assert (visit.patient.identifier, visit.date, visit.grade) == ("right", LATER, "fair")
    assert moved.visit == visit


def test_one_of_several_assessments_moves_alone():
    staying = assess(operator="a", grade="fair")
    moved = correct(assess(operator="b"), patient_id="P2")
    assert (moved.visit.patient.identifier, moved.visit.grade) == ("P2", "")
    assert fresh(staying).visit.patient.identifier == "P1"


def test_moving_to_a_patient_who_cannot_be_graded_removes_the_grade():
    assess("P2", assessed_on=LATER, treated_side="both")
    assert correct(assess("P1"), patient_id="P2").prediction is None


def test_a_move_that_brings_a_reference_grade_reaches_the_assessments_already_there():
    there = assess("P2", operator="a")
    correct(assess("P1", operator="b", grade="fair"), patient_id="P2")
    assert fresh(there).visit.grade == "fair"
    assert fresh(there).revision > there.revision


def test_a_move_on_to_another_assessment_is_refused_whole():
    assess("P2")
    assessment = assess("P1")
    with pytest.raises(Conflict, match="already an assessment"):
        correct(assessment, patient_id="P2", lbc=4)
    assert (fresh(assessment).visit.patient.identifier, fresh(assessment).lbc) == ("P1", 1.2)


def test_a_withdrawn_assessment_has_no_grade_and_can_be_reinstated():
    withdrawn = withdraw(assess())
    assert withdrawn.prediction is None
    assert not Assessment.objects.live().exists()
    assert withdraw(withdrawn, assessments.reinstate_assessment).prediction.grade == "good"


def test_a_withdrawn_assessment_makes_room_for_another_and_cannot_return_over_it():
    withdrawn = withdraw(assess())
    assert assess(lbc=2) != withdrawn
    with pytest.raises(Conflict):
        withdraw(fresh(withdrawn), assessments.reinstate_assessment)
