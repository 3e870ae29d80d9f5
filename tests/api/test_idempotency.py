import json

import pytest
from django.db.models import F

from bcct_app.api import idempotency
from bcct_app.api.models import Reply
from bcct_app.api.rest import assessments
from bcct_app.audit import trail
from bcct_app.core import hooks
from bcct_app.exchange.models import Import
from bcct_app.patients.actions.erasure import erase_patient
from bcct_app.patients.models import Assessment, Patient
from tests.api.clients import ASSESSMENT, Api, refusal
from tests.factories import ACTOR

pytestmark = pytest.mark.django_db


def store(api, key="one", **values):
    return api.post("assessments/", ASSESSMENT | values, idempotency_key=key)


def test_a_retry_gets_the_first_reply_however_its_json_is_laid_out(api):
    first = store(api)
    body = json.dumps(ASSESSMENT, sort_keys=True, indent=2)
    again = api.post("assessments/", body, idempotency_key="one")
    assert (again.status_code, again.content) == (201, first.content)
    assert [again[name] for name in ("Location", "ETag")] == [first["Location"], first["ETag"]]
    assert (first.get("Idempotent-Replayed"), again["Idempotent-Replayed"]) == (None, "true")


def test_the_same_key_with_another_body_or_route_does_nothing(api):
    store(api)
    assert refusal(store(api, patient_id="P2")) == (422,)
    assert refusal(api.post("patients/", ASSESSMENT, idempotency_key="one")) == (422,)
    assert Patient.objects.count() == 1


def test_each_api_key_has_idempotency_keys_of_its_own(api):
    store(api)
    assert store(Api(), patient_id="P2").json()["patient_id"] == "P2"


def test_a_refused_call_leaves_its_key_free(api):
    assert refusal(store(api, lbc=-1)) == (400, "lbc")
    assert store(api).status_code == 201
    assert refusal(store(api, key="x" * 256)) == (400,)


def test_a_failure_after_the_write_takes_the_write_back(api, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr(assessments, "graded", lambda outcome: 1 / 0)
        assert refusal(store(api)) == (500,)
    assert not Assessment.objects.exists()
    assert store(api).status_code == 201


def test_a_file_is_known_by_its_content(api):
    key, text = {"idempotency_key": "one"}, "patient_id,lbc (cm)\nP1,1.5\n"
    assert api.upload(text, key).json() == api.upload(text, key).json()
    assert refusal(api.upload(text + "P2,2.5\n", key)) == (422,)
    assert Import.objects.count() == 1


def test_a_worker_discards_replies_after_a_day(api):
    store(api, "old")
    Reply.objects.update(created_at=F("created_at") - idempotency.KEPT_FOR)
    store(api, "new", patient_id="P2")
    hooks.run("heartbeat")
    assert ["P2" in reply.body for reply in Reply.objects.all()] == [True]


def test_erasure_reaches_her_replies_and_a_late_retry_does_not_bring_her_back(api):
    store(api, "key-of-SECRET", patient_id="SECRET")
    mislaid = store(api, "mislaid", patient_id="WRONG", notes="SECRET")
    move = {"patient_id": "SECRET", "visit": "other", "reason": "Wrong patient"}
    assert api.patch(mislaid["Location"], move, if_match="*").status_code == 200
    store(api, "another", patient_id="P2")
    changing = "patient_id,assessed_on,lbc (cm)\nP2,2024-03-14,1.5\nP3,2024-03-14,SECRET\n"
    assert "SECRET" in api.upload(changing, {"idempotency_key": "file"}).text

    erase_patient(actor=ACTOR, patient=Patient.objects.get(identifier="SECRET"))
    assert "SECRET" not in str(list(Reply.objects.values()))
    assert refusal(store(api, "key-of-SECRET", patient_id="SECRET")) == (410,)
    assert not Patient.objects.filter(identifier="SECRET").exists()
    assert store(api, "another", patient_id="P2").status_code == 201


def test_a_correction_that_is_retried_is_made_once_and_gets_its_first_reply(api):
    stored = store(api)
    hers = f"patients/{stored.json()['patient']}/"
    for address, name, values in ((stored["Location"], "scar", (2, 3)), (hers, "arm", "AB")):
        first, later = ({name: value, "reason": "Typed wrongly"} for value in values)
        headers = {"idempotency_key": name, "if_match": api.get(address)["ETag"]}
        answer = api.patch(address, first, **headers)
        api.patch(address, later, if_match="*")
        again = api.patch(address, first, **headers)
        assert (again.status_code, again.content) == (200, answer.content)
        assert (again["ETag"], again["Idempotent-Replayed"]) == (answer["ETag"], "true")
        assert api.get(address).json()[name] == later[name]
        assert refusal(api.patch(address, later, **headers)) == (412,)


@pytest.mark.parametrize("key", ["one", ""])
def test_a_program_may_send_one_key_with_a_post_and_with_each_of_its_corrections(api, key):
    address = store(api)["Location"]
    for scar in (2, 3, 2):
        change = {"scar": scar, "reason": "Typed wrongly"}
        api.patch(address, change, idempotency_key=key, if_match="*")
        assert Assessment.objects.get().scar == scar
    assert "Idempotent-Replayed" in api.patch(address, change, idempotency_key=key, if_match="*")


@pytest.mark.parametrize("erased", ["FORMER", "LATTER"])
def test_the_reply_to_a_move_belongs_to_both_patients(api, erased):
    address = store(api, patient_id="FORMER")["Location"]

    def move():
        change = {"patient_id": "LATTER", "reason": "Wrong patient"}
        return api.patch(address, change, idempotency_key="move", if_match="*")

    assert all(name in move().text for name in ("FORMER", "LATTER"))  # The second is a replay.
    patient = Patient.objects.get(identifier=erased)
    assert trail.about([patient.public_id]).filter(action="api.patch.assessment").count() == 2
    erase_patient(actor=ACTOR, patient=patient)
    assert erased not in str(list(Reply.objects.values()))
    assert refusal(move()) == (410,)


def test_the_schema_offers_the_header_on_every_call_that_stores(client):
    without = set()
    for path, operations in client.get("/api/v1/schema/").json()["paths"].items():
        for method in operations.keys() - {"get"}:
            names = [each["name"] for each in operations[method].get("parameters", [])]
            if "Idempotency-Key" not in names:
                without.add(path.removeprefix("/api/v1/"))
    assert without == {"score/", "score/batch/", "photographs/{id}/proposal/"}
