from bcct_app.exchange import uploads
from bcct_app.exchange.models import Upload
from bcct_app.patients.models import Assessment
from tests.api.clients import Api, refusal
from tests.factories import ACTOR, assess
from tests.training.cohorts import work

VAGUE = "patient_id,assessed_on,Drop (cm)\nP1,03/04/2024,1.5\nP2,05/06/2024,2.5\n"


def confirm(api, run, **choices):
    return api.post(f"imports/{run['id']}/confirm/", {"digest": run["review"]["digest"], **choices})


def test_an_open_question_is_answered_as_on_the_command_line(api):
    uploaded = api.upload(VAGUE, column="Drop (cm)=lbc")
    review = uploaded.json()["review"]
    [question] = [each for each in review["questions"] if not each["answer"]]
    assert (uploaded.status_code, review["digest"]) == (201, None)
    assert (question["name"], question["choices"]) == ("date_order", ["dmy", "mdy"])
    assert confirm(api, uploaded.json(), digest="a guess").status_code == 409

    answers = {"date_order": "mdy", "column": ["Drop (cm)=lbc"]}
    checked = api.post(f"{uploaded['Location']}check/", answers).json()
    assert (checked["review"]["new"], Assessment.objects.count()) == (2, 0)
    stored = confirm(api, checked).json()
    assert (stored["state"], stored["new"], stored["review"]) == ("stored", 2, None)
    rows = api.everything("assessments/")[0]
    assert [(row["assessed_on"], row["lbc"]) for row in rows] == [
        ("2024-03-04", 1.5),
        ("2024-05-06", 2.5),
    ]
    assert confirm(api, checked).status_code == 409


def test_faults_and_changes_each_need_their_own_consent(api):
    assess("P1")
    text = "patient_id,assessed_on,lbc (cm)\nP1,2024-03-14,1.5\nP2,2024-03-14,wide\n"
    run = api.upload(text).json()
    assert [(each["row"], each["value"]) for each in run["review"]["faults"]] == [(3, "wide")]
    assert [(each["before"], each["after"]) for each in run["review"]["changes"]] == [
        ("1.2", "1.5")
    ]
    assert refusal(confirm(api, run)) == (400, "skip_faults")
    assert refusal(confirm(api, run, skip_faults="yes")) == (400, "skip_faults")
    assert refusal(confirm(api, run, skip_faults=True)) == (400, "update")
    stored = confirm(api, run, skip_faults=True, update=True).json()
    assert (stored["changed"], stored["left_out"], Assessment.objects.get().lbc) == (1, 1, 1.5)


def test_a_large_file_goes_to_a_worker(api, monkeypatch):
    monkeypatch.setattr(uploads, "LARGE_BYTES", 10)
    uploaded = api.upload(VAGUE, date_order="dmy", column="Drop (cm)=lbc")
    assert (uploaded.status_code, uploaded.json()["review"]) == (202, None)
    assert "No worker is running" in uploaded.json()["job"]["message"]
    work()
    assert confirm(api, api.get(uploaded["Location"]).json()).status_code == 202
    work()
    stored = api.get(uploaded["Location"]).json()
    assert (stored["state"], stored["job"]["state"], stored["new"]) == ("stored", "succeeded", 2)


def test_a_wrong_option_or_an_unreadable_file_is_refused(api):
    assert refusal(api.upload(VAGUE, dateorder="dmy")) == (400, "dateorder")
    assert refusal(api.upload(VAGUE, column="lbc")) == (400, "column")
    assert refusal(api.upload("")) == (400, "file")
    assert refusal(api.upload("%PDF-1.7\n"))[0] == 400


def test_a_new_key_sees_the_old_ones_imports_but_no_persons(api):
    by_key = api.upload(VAGUE).json()["id"]
    by_person = uploads.upload(actor=ACTOR, name="a.csv", content=VAGUE.encode()).public_id
    assert [each["id"] for each in Api().everything("imports/")[0]] == [by_key]
    assert refusal(api.post(f"imports/{by_person}/undo/")) == (404,)


def test_confirming_a_file_that_is_no_longer_kept_says_so(api):
    run = api.upload("patient_id,lbc (cm)\nP1,1.5\n").json()
    Upload.objects.all().delete()
    reply = api.post(f"imports/{run['id']}/confirm/", {"digest": run["review"]["digest"]})
    assert "Upload it again" in reply.json()["detail"]
