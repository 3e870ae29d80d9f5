from datetime import date

import pytest

from bcct_app.patients.actions.later_operations import add_operation
from bcct_app.patients.models import Patient, Visit
from tests.factories import ACTOR, assess
from tests.pages.forms import words

FEBRUARY = date(2025, 2, 2)


def send(client, duplicate, into, *, is_confirmed=False, **answers):
    form = {"into": into.visit.patient.identifier, "reason": "One woman", **answers}
    if is_confirmed:
        form["confirmed"] = into.visit.patient.public_id
    return client.post(f"{duplicate.visit.patient.get_absolute_url()}merge/", form)


def answer(duplicate, choice):
    return {f"visit_{duplicate.visit.public_id.hex}": choice}


def test_every_clash_is_shown_before_merging_is_offered_each_with_its_remedy(clinician):
    kept = assess("A", treated_side="left", surgeon="Silva", grade="good", patient_opinion="good")
    duplicate = assess("B", treated_side="right", surgeon="Costa", grade="poor", lbc=3)
    response = send(clinician, duplicate, kept)
    for clash in (
        "treated side is right for B, but left for A. Correct the wrong one first. Edit B",
        "surgeon is Costa for B, but Silva for A. Correct the wrong one first. Edit B",
        "reference grade is Poor for B, but Good for A. Correct or clear",
        "both visits have an assessment by an unnamed operator. Withdraw one of the two first",
    ):
        assert clash in words(response)
    assert "Merge the records" not in words(response)
    send(clinician, duplicate, kept, is_confirmed=True)
    assert Patient.objects.count() == 2


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ((FEBRUARY, "year 1"), (FEBRUARY, "")),
        ((FEBRUARY, ""), (FEBRUARY, "year 1")),
        ((None, "year 1"), (FEBRUARY, "year 1")),
    ],
)
def test_visits_that_may_be_one_are_asked_about_and_then_joined(clinician, one, other):
    kept = assess("A", assessed_on=one[0], visit=one[1], operator="a")
    duplicate = assess("B", assessed_on=other[0], visit=other[1], operator="b", grade="fair")
    assert "Visits that may be the same" in words(send(clinician, duplicate, kept))
    assert "Say whether" in words(send(clinician, duplicate, kept, is_confirmed=True))
    assert Patient.objects.count() == 2

    send(clinician, duplicate, kept, is_confirmed=True, **answer(duplicate, kept.visit.public_id))
    visit = Visit.objects.get()
    assert (visit.date, visit.label, visit.grade) == (FEBRUARY, "year 1", "fair")
    assert visit.assessments.count() == 2


def test_they_can_be_kept_apart_and_what_would_stop_joining_them_is_said_first(clinician):
    kept, duplicate = assess("A", visit="year 1"), assess("B", lbc=3)
    assert "both visits have an assessment by" in words(send(clinician, duplicate, kept))
    send(clinician, duplicate, kept, is_confirmed=True, **answer(duplicate, kept.visit.public_id))
    assert Patient.objects.count() == 2
    send(clinician, duplicate, kept, is_confirmed=True, **answer(duplicate, "separate"))
    assert Patient.objects.get().visits.count() == 2


@pytest.mark.parametrize("procedure", ["mastectomy", "other_breast"])
def test_two_dates_for_an_operation_that_ends_grading_clash_until_they_agree(clinician, procedure):
    kept, duplicate = assess("A", visit="one"), assess("B", assessed_on=FEBRUARY)
    earlier, later = date(2024, 6, 1), date(2025, 6, 1)
    for each, day in (kept, earlier), (duplicate, later):
        add_operation(actor=ACTOR, patient=each.visit.patient, procedure=procedure, date=day)
    page = words(send(clinician, duplicate, kept, is_confirmed=True))
    assert "is on 1 Jun 2025 for B, but on 1 Jun 2024 for A. Remove the wrong one first." in page

    add_operation(actor=ACTOR, patient=duplicate.visit.patient, procedure=procedure, date=earlier)
    send(clinician, duplicate, kept, is_confirmed=True)
    assert Patient.objects.get().operations.count() == 2
