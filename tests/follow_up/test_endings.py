import pytest

from bcct_app.clinical.eligibility import Procedure
from bcct_app.core.models import Conflict
from bcct_app.exchange.undoing import undo_import
from bcct_app.follow_up import endings, schedules
from bcct_app.follow_up.models import Ending
from bcct_app.patients.actions.erasure import erase_patient
from bcct_app.patients.actions.later_operations import add_operation
from bcct_app.patients.models import Patient
from tests.exchange.files import load, text
from tests.factories import ACTOR, assess
from tests.follow_up.cases import ago, end, state_of, treated
from tests.pages.forms import words
from tests.patients.test_erasure import tables_holding

pytestmark = pytest.mark.django_db


@pytest.fixture
def her():
    schedules.add_schedule(actor=ACTOR)
    return treated("P1", 20)


def test_a_clinician_ends_her_follow_up_and_resumes_it(her, clinician):
    address = her.get_absolute_url()
    assert "Overdue Visit at 1 year, was due by" in words(clinician.get(address))
    form = {"reason": "moved_away", "date": ago(2), "note": "To the coast"}
    page = words(clinician.post(f"{address}follow-up/end/", form, follow=True))
    assert f"Follow-up ended Moved away, {ago(2).day} {ago(2):%b %Y}" in page
    assert ("Resume follow-up" in page, "End follow-up" in page) == (True, False)
    assert "ended already" in words(clinician.post(f"{address}follow-up/end/", form))

    assess("P1", assessed_on=ago(0))
    assert "She has been seen since" in words(clinician.get(address))
    for _ in range(2):
        clinician.post(f"{address}follow-up/resume/")
    assert state_of(her) == "not_yet_due"
    history = words(clinician.get(f"{address}history/"))
    for entry in ("Follow-up ended", "because: Moved away", "To the coast", "Follow-up resumed"):
        assert history.count(entry) == 1


@pytest.mark.parametrize(
    ("typed", "fault"),
    [
        ({"reason": ""}, "Choose why"),
        ({"date": ago(-1)}, "The date is in the future"),
        ({"date": ago(21)}, "before her first surgery"),
        ({"date": ago(15)}, "She was seen after that"),
        ({"reason": "other", "note": " "}, "what the other reason is"),
        ({"note": "x" * 20_000}, "The note must be at most"),
    ],
)
def test_an_ending_that_cannot_be_right_is_refused(her, clinician, typed, fault):
    assess("P1", assessed_on=ago(14))
    form = {"reason": "died", "date": ago(1)} | typed
    page = clinician.post(f"{her.get_absolute_url()}follow-up/end/", form)
    assert fault in words(page)
    assert f'value="{form["date"]}"' in page.text
    assert not Ending.objects.exists()


@pytest.mark.parametrize(
    ("duplicates", "kept", "standing"),
    [
        (("declined", 3), None, "Declined"),
        (None, ("declined", 3), "Declined"),
        (("declined", 1), ("lost", 3), "Declined"),
        (("declined", 3), ("lost", 1), "Lost to follow-up"),
        (("died", 3), ("lost", 1), "Died"),
    ],
)
def test_a_merge_keeps_a_death_or_else_the_later_ending(her, clinician, duplicates, kept, standing):
    duplicate = treated("P2", 20)
    for patient, ending in (duplicate, duplicates), (her, kept):
        if ending:
            end(patient, *ending)
    address, form = f"{duplicate.get_absolute_url()}merge/", {"into": "P1", "reason": "One woman"}
    assert f"({standing}, " in words(clinician.post(address, form))
    clinician.post(address, form | {"confirmed": her.public_id})
    ending = Ending.objects.get()
    assert (ending.patient, ending.get_reason_display()) == (Patient.objects.get(), standing)
    history = words(clinician.get(f"{her.get_absolute_url()}history/"))
    assert (f"→ {standing}" in history) == bool(duplicates and kept)


def test_erasure_takes_every_ending_and_note_of_hers_and_of_a_merged_record(her, clinician):
    duplicate = treated("P2", 20)
    end(duplicate, "declined", note="Too far to come")
    endings.resume_follow_up(actor=ACTOR, patient=duplicate, note="Changed her mind")
    end(duplicate, "lost", months_ago=2), end(her, note="To the coast")
    merge = {"into": "P1", "reason": "One woman", "confirmed": her.public_id}
    clinician.post(f"{duplicate.get_absolute_url()}merge/", merge)
    notes = ("Too far to come", "Changed her mind", "To the coast")
    traces = (*notes, "Declined", "Lost to follow-up", "Moved away", "moved_away")
    assert all(list(tables_holding(trace)) for trace in traces)
    erase_patient(actor=ACTOR, patient=Patient.objects.get())
    assert not [trace for trace in traces if list(tables_holding(trace))]


@pytest.mark.parametrize("procedure", [Procedure.MASTECTOMY, Procedure.OTHER_BREAST])
def test_her_page_says_when_an_operation_has_taken_her_off_the_list(her, clinician, procedure):
    add_operation(actor=ACTOR, patient=her, procedure=procedure, date=ago(2))
    assert "listed as due" in words(clinician.get(her.get_absolute_url()))


@pytest.mark.parametrize("lines", [("patient_id,lbc", "P2,1.5"), ("patient_id,surgeon", "P2,Ames")])
def test_the_import_that_made_her_cannot_be_undone_while_her_follow_up_is_ended(lines):
    run, patient = load(text(*lines)), Patient.objects.get()
    end(patient)
    with pytest.raises(Conflict, match="cannot be undone"):
        undo_import(actor=ACTOR, run=run)
    endings.resume_follow_up(actor=ACTOR, patient=patient)
    undo_import(actor=ACTOR, run=run)
    assert not Patient.objects.exists()
