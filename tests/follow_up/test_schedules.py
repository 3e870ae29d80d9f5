import pytest

from bcct_app.core.models import Conflict
from bcct_app.exchange.undoing import undo_import
from bcct_app.follow_up import schedules
from bcct_app.follow_up.models import Schedule
from bcct_app.patients.actions.term_merging import merge_terms
from bcct_app.patients.models import Patient, Term
from tests.exchange.files import load, text
from tests.factories import ACTOR, term
from tests.follow_up.cases import state_of, treated
from tests.pages.forms import words

pytestmark = pytest.mark.django_db
SCHEDULES = "/follow-up/schedules/"
USUAL = {"points": "1, 3 and 5 years", "start": "radiotherapy", "window_months": 3}


def test_a_studys_schedule_replaces_the_units_until_it_is_removed(administrator):
    hers, enrolled = treated("P1", 6), treated("P2", 6, study="Trial")
    study = {"study": term("study", "Trial").public_id, "points": "6 months"}
    administrator.post(f"{SCHEDULES}new/", USUAL | study)
    assert (state_of(hers), state_of(enrolled)) == ("no_schedule", "due")
    page = administrator.post(f"{SCHEDULES}new/", USUAL, follow=True)
    assert "The whole unit Visits at 1, 3 and 5 years after the end of radiotherapy" in words(page)
    assert (state_of(hers), state_of(enrolled)) == ("not_yet_due", "due")

    address = f"{SCHEDULES}{Schedule.objects.exclude(study=None).get().public_id}/"
    administrator.post(address, USUAL | {"points": "2 months", "revision": 1})
    assert state_of(enrolled) == "overdue"
    administrator.post(f"{address}remove/")
    assert state_of(enrolled) == "not_yet_due"
    trail = words(administrator.get("/admin/trail/"))
    for event in ("Schedule added", "Schedule changed", "Months: 6 → 2", "Schedule removed"):
        assert event in trail


@pytest.mark.parametrize(
    ("typed", "fault"),
    [
        ({"points": "2, 4"}, "Each number needs months or years"),
        ({"window_months": 0}, "Give a window of 1 to 12 months"),
        ({"window_months": "9" * 30}, "Give a window of 1 to 12 months"),
        ({"window_months": "1.5"}, "a whole number of months"),
        ({"points": "7 years"}, "It has a schedule already"),
    ],
)
def test_a_refusal_keeps_what_was_typed(data_manager, typed, fault):
    schedules.add_schedule(actor=ACTOR)
    page = data_manager.post(f"{SCHEDULES}new/", USUAL | typed)
    assert fault in words(page)
    assert all(f'value="{value}"' in page.text for value in typed.values())
    assert Schedule.objects.get().plan == ((12, 36, 60), "radiotherapy", 3)


def test_one_data_manager_does_not_overwrite_another(data_manager):
    address = f"{SCHEDULES}{schedules.add_schedule(actor=ACTOR).public_id}/"
    data_manager.post(address, USUAL | {"points": "2 years", "revision": 1})
    page = data_manager.post(address, USUAL | {"points": "4 years", "revision": 1})
    assert "Someone else changed this schedule" in words(page)
    assert Schedule.objects.get().months == [24]


def test_nobody_who_is_limited_to_centres_changes_a_schedule(limited):
    """Only a clinician can be limited: a data manager always sees every centre."""
    address = f"{SCHEDULES}{schedules.add_schedule(actor=ACTOR).public_id}/"
    client = limited("North")
    for each in (f"{SCHEDULES}new/", address, f"{address}remove/"):
        assert client.post(each, USUAL | {"revision": 1}).status_code == 403


def merge(duplicates, kept):
    """Two spellings of a study, each with its time points or with no schedule."""
    studies = term("study", "Trail"), term("study", "Trial")
    for study, points in zip(studies, (duplicates, kept), strict=True):
        if points:
            schedules.add_schedule(actor=ACTOR, study=study, points=points)
    merge_terms(actor=ACTOR, duplicate=studies[0], into=studies[1])


@pytest.mark.parametrize("points", [("2 years", ""), ("", "2 years"), ("2 years", "24 months")])
def test_merged_spellings_of_a_study_keep_its_schedule(points):
    merge(*points)
    assert [(str(each.study), each.months) for each in Schedule.objects.all()] == [("Trial", [24])]


def test_spellings_with_different_schedules_are_not_merged():
    with pytest.raises(Conflict, match="different follow-up schedules"):
        merge("1 year", "2 years")
    assert Term.objects.count() == Schedule.objects.count() == 2


def test_undoing_an_import_keeps_a_study_that_has_been_given_a_schedule():
    run = load(text("patient_id,lbc,study", "P1,1.5,Scheduled", "P2,1.5,Unscheduled"))
    schedules.add_schedule(actor=ACTOR, study=term("study", "Scheduled"))
    undo_import(actor=ACTOR, run=run)
    assert not Patient.objects.exists()
    assert Term.objects.get() == Schedule.objects.get().study
