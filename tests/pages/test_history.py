from datetime import date

from bcct_app.photographs.storing import delete_photograph
from tests.clinical.markings import FIVE_POINTS
from tests.factories import ACTOR, assess, correct, reinstate, withdraw
from tests.pages.forms import words
from tests.photographs.factories import photograph


def history(client, patient):
    return words(client.get(f"{patient.get_absolute_url()}history/"))


def test_each_change_names_its_visit_and_gives_scores_as_words(clinician):
    assess(assessed_on=date(2023, 1, 1), visit="year 1")
    assessment = assess(visit="year 2", operator="ana", grade="good")
    correct(assessment, scar=2, colour=0.5)
    withdraw(assessment)
    text = history(clinician, assessment.visit.patient)
    assert "14 Mar 2024, year 2, by ana Assessment corrected" in text
    assert "14 Mar 2024, year 2, by ana Assessment withdrawn" in text
    assert "1 Jan 2023, year 1 Assessment recorded" in text
    for change in ("Scar: Good → Fair", "Colour: Good → 0.5", "Reference grade: Good → blank"):
        assert change in text


def test_a_corrected_marking_says_what_was_moved(clinician):
    assessment = assess(lbc=None, landmarks=FIVE_POINTS)
    x, y = FIVE_POINTS["image_left_nipple"]
    correct(assessment, landmarks=FIVE_POINTS | {"image_left_nipple": [x, y + 9]})
    text = history(clinician, assessment.visit.patient)
    assert "Marking: changed her right nipple" in text
    assert "marked → marked" not in text


def test_a_visit_that_has_moved_to_another_patient_is_still_named_in_both_histories(clinician):
    assessment = assess("A", visit="year 1")
    moved = correct(assessment, patient_id="B")
    for patient in (assessment.visit.patient, moved.visit.patient):
        assert "14 Mar 2024, year 1 Assessment moved" in history(clinician, patient)


def test_all_that_happened_to_it_before_it_moved_still_names_its_visit(clinician):
    assessment = assess("A", visit="year 1", grade="good")
    correct(assessment, scar=2)
    withdraw(assessment)
    reinstate(assessment)
    correct(assessment, patient_id="B")
    text = history(clinician, assessment.visit.patient)
    assert text.count("14 Mar 2024, year 1 Assessment") == 5
    assert text.count("14 Mar 2024, year 1 Grade or opinion") == 2


def test_a_deleted_photograph_is_named_by_its_take(clinician):
    first, _ = photograph(colour="red"), photograph(colour="blue")
    delete_photograph(actor=ACTOR, photograph=first, reason="Blurred")
    deletion, *_ = history(clinician, first.visit.patient).split("Blurred")
    assert "View: Facing, arms down, take 1 of 2" in deletion
