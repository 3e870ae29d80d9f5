"""Looking at a patient leaves an event in her trail. Downloads are checked in test_access.py."""

from bcct_app.audit.models import Event
from tests.panels import factories as panels


def test_each_page_that_shows_her_record_is_in_her_trail(clinician):
    visit = panels.visit()
    case = panels.rated_and_finished(visit, "GGGG").cases.get()
    her, assessment = visit.patient.get_absolute_url(), visit.assessments.get().get_absolute_url()
    pages = [
        *(her + page for page in ("", "history/", "edit/", "merge/", "consent/")),
        *(assessment + page for page in ("", "correct/", "mark/")),
        panels.url("photographs", visit),
        visit.photographs.get().get_absolute_url(),
        case.get_absolute_url(),
    ]
    hers = Event.objects.filter(actor="user:clinician", patient=visit.patient.public_id)
    for page in pages:
        before = hers.count()
        assert clinician.get(page).status_code == 200
        assert hers.count() == before + 1, page


def test_the_list_of_patients_is_recorded_as_one_event(clinician):
    clinician.get("/patients/")
    assert Event.objects.get(actor="user:clinician").action == "patients.listed"
