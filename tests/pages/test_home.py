from datetime import date

from django.db import connection
from django.test.utils import CaptureQueriesContext

from bcct_app.grading.models import ActiveModel
from bcct_app.jobs.models import Job, State
from tests.factories import assess
from tests.photographs.factories import photograph


def test_an_empty_installation_tells_each_role_how_to_begin(client_as):
    roles = ("rater", "clinician", "data_manager", "administrator")
    pages = [client_as(role).get("/").text for role in roles]
    steps = ("How to begin", "Have experts grade", "Give your colleagues accounts")
    assert [sum(step in page for step in steps) for page in pages] == [0, 1, 2, 3]
    assess("P1")
    assert "How to begin" not in client_as("clinician").get("/").text
    assert ">P1<" in client_as("clinician").get("/").text
    assert ">P1<" not in client_as("rater").get("/").text


def test_only_assessments_that_could_have_a_grade_are_waiting_for_one(clinician):
    assess("graded")
    assess("unmeasured", lbc=None)
    assess("before surgery", lbc=None, surgery_date=date(2024, 6, 1))
    waiting = clinician.get("/").context["ungraded"]
    assert [(each.visit.patient.identifier, need) for each, need in waiting] == [
        ("unmeasured", "For a grade, add LBC.")
    ]


def test_a_clinician_sees_her_own_unfinished_jobs_and_a_data_manager_all(clinician, data_manager):
    mine = clinician.user.actor_name
    Job.objects.create(title="Mine", requested_by=mine, state=State.RUNNING, percent=40)
    Job.objects.create(title="Done", requested_by=mine, state=State.SUCCEEDED)
    Job.objects.create(title="Theirs", requested_by="user:other")
    response = clinician.get("/")
    assert [job.title for job in response.context["jobs"]] == ["Mine"]
    assert "running, 40%" in response.text
    assert len(data_manager.get("/").context["jobs"]) == 2


def test_more_assessments_make_no_more_queries(data_manager):
    def queries_after(name):
        assess(name)
        assess(f"{name} ungraded", lbc=None)
        with CaptureQueriesContext(connection) as queries:
            data_manager.get("/")
        return len(queries)

    queries_after("A")
    assert queries_after("B") == queries_after("C")


def test_proposals_are_not_listed_among_the_jobs(data_manager):
    photograph()
    assert Job.objects.filter(state=State.QUEUED).exists()
    assert not data_manager.get("/").context["jobs"]


def test_no_model_is_named_but_having_none_is_said(clinician):
    model = assess().prediction.model
    for address in ("/", "/patients/"):
        page = clinician.get(address).text
        assert ">P1<" in page
        assert model.name not in page
        assert model.title not in page
    assert "No model is active" not in clinician.get("/").text
    ActiveModel.objects.all().delete()
    assert "No model is active" in clinician.get("/").text
