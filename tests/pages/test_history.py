from datetime import date

from tests.clinical.markings import FIVE_POINTS
from tests.factories import assess, correct, withdraw
from tests.pages.forms import words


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
