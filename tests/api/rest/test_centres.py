"""Keys that are limited to centres: their writes, their replays and their change feed."""

import random
from contextlib import suppress

import pytest
from django.core.exceptions import ValidationError

from bcct_app.exchange import undoing
from bcct_app.exchange.models import Import
from bcct_app.patients.actions.erasure import erase_patient
from bcct_app.patients.actions.merging import merge_patients
from bcct_app.patients.actions.term_merging import merge_terms
from bcct_app.patients.centres import IN_USE_ELSEWHERE
from bcct_app.patients.models import Assessment, Patient
from tests.api.clients import ASSESSMENT, Api, refusal
from tests.factories import ACTOR, assess, correct, correct_her, register, term
from tests.photographs.factories import image_file, photograph
from tests.studies.factories import marking

pytestmark = pytest.mark.django_db


class Mirror:
    """A copy that is kept as docs/api.md says."""

    def __init__(self, *centres):
        self.api, self.centres = Api("read", centres=centres), centres
        self.copy, self.last_look = {}, {}

    def sync(self):
        for route in ("patients/", "assessments/", "removals/"):
            since = self.last_look.get(route, "2000-01-01T00:00:00Z")
            records, self.last_look[route] = self.api.everything(route, updated_since=since)
            assert len({each["id"] for each in records}) == len(records)
            for record in records:
                self.copy[record["id"]] = record.get("revision")
                if route == "removals/":
                    del self.copy[record["id"]]
        return self.copy


def stored(*centres):
    patients = (
        Patient.objects.filter(centre__name__in=centres) if centres else Patient.objects.all()
    )
    rows = [*patients, *Assessment.objects.filter(visit__patient__in=patients)]
    return {str(each.public_id): each.revision for each in rows}


@pytest.fixture
def committed(django_capture_on_commit_callbacks):
    """Without it, every change in a test would count as new for ever."""
    return lambda: django_capture_on_commit_callbacks(execute=True)


def change_something(chance, number):
    centre = chance.choice(["Porto", "Braga", "Leeds", ""])
    patients = list(Patient.objects.order_by("pk"))
    assessments = list(Assessment.objects.order_by("pk"))
    kind = chance.choice(["add", "transfer", "transfer", "transfer", "move", "merge", "erase"])
    if kind == "add" or len(patients) < 3 or not assessments:
        assess(f"P{number}", centre=centre, operator=str(number))
    elif kind == "transfer":
        correct_her(chance.choice(patients), centre=centre)
    elif kind == "move":
        correct(chance.choice(assessments), patient_id=chance.choice(patients).identifier)
    elif kind == "merge":
        duplicate, into = chance.sample(patients, 2)
        with suppress(ValidationError):  # Two centres clash.
            merge_patients(actor=ACTOR, duplicate=duplicate, into=into, reason="One woman")
    else:
        erase_patient(actor=ACTOR, patient=chance.choice(patients))


@pytest.mark.parametrize("seed", range(2))
def test_a_copy_holds_exactly_its_centres_records_whatever_moves(committed, monkeypatch, seed):
    monkeypatch.setattr("bcct_app.patients.fragments._overwrite_if_quick", lambda: None)
    chance, mirrors = random.Random(seed), [Mirror("Porto"), Mirror("Porto", "Braga"), Mirror()]
    for number in range(45):
        with committed():
            change_something(chance, number)
        for mirror in mirrors:
            if chance.random() < 0.35:
                assert mirror.sync() == stored(*mirror.centres)


def test_only_the_key_whose_centres_she_left_is_told_that_she_has_gone():
    assessment = assess(centre="Porto")
    patient = correct_her(assessment.visit.patient, centre="Leeds")
    porto = Api(centres=["Porto"])

    assert {(each["id"], each["cause"]) for each in porto.everything("removals/")[0]} == {
        (str(each.public_id), "left_centre") for each in (patient, assessment)
    }
    for route in (f"patients/{patient.public_id}/", f"/fhir/Observation/{assessment.public_id}"):
        assert porto.get(route).status_code == 410
        assert "Leeds" not in porto.get(route).text
        assert Api(centres=["Braga"]).get(route).status_code == 404
    for centres in ([], ["Leeds"], ["Leeds", "Porto"], ["Braga"]):
        assert Api(centres=centres).everything("removals/")[0] == []


def test_a_copy_follows_the_merging_of_two_centres(committed):
    with committed():
        leaving = assess("P1", centre="Oporto").visit.patient
        assess("P2", centre="Oporto")
        assess("P3", centre="Porto")
    mirrors = [Mirror("Oporto"), Mirror("Porto")]
    for mirror in mirrors:
        mirror.sync()

    with committed():
        correct_her(leaving, centre="Leeds")
        merge_terms(actor=ACTOR, duplicate=term("centre", "Oporto"), into=term("centre", "Porto"))

    assert len(stored("Porto")) == 4
    assert [mirror.sync() for mirror in mirrors] == [stored("Porto")] * 2


def test_a_copy_follows_an_import_that_moves_her_and_its_undoing(committed):
    assess("P1", centre="Porto")
    mirrors, api = [Mirror("Porto"), Mirror("Leeds")], Api()

    def check():
        assert [each.sync() for each in mirrors] == [stored("Porto"), stored("Leeds")]

    check()
    with committed():
        file = "patient_id,lbc (cm),centre\nP1,1.5,Leeds\nP2,1.5,Leeds"
        sent = api.upload(file, column="centre=centre").json()
        api.post(
            f"imports/{sent['id']}/confirm/", {"digest": sent["review"]["digest"], "update": True}
        )
    assert stored("Porto") == {}
    check()
    with committed():
        undoing.undo_import(actor=ACTOR, run=Import.objects.get())
    assert stored("Leeds") == {}
    check()


def add_photograph(api, **values):
    return api.add_photograph(image_file().read(), patient_id="P1", consent="care", **values)


DOORS = {
    "patient": ("write", lambda api, **more: api.post("patients/", {"patient_id": "P1", **more})),
    "assessment": ("write", lambda api, **more: api.post("assessments/", ASSESSMENT | more)),
    "photograph": ("photographs", add_photograph),
}


@pytest.mark.parametrize("door", DOORS)
def test_a_new_patient_gets_one_of_the_keys_centres(door):
    scope, send = DOORS[door]
    term("centre", "Braga")
    several = Api(scope, centres=["Braga", "Porto"])
    assert refusal(send(several)) == refusal(send(several, centre="Leeds")) == (400, "centre")
    assert not Patient.objects.exists()

    assert send(several, centre="braga").status_code == 201
    assert str(Patient.objects.get().centre) == "Braga"

    Patient.objects.all().delete()
    assert send(Api(scope, centres=["Porto"])).status_code == 201
    assert str(Patient.objects.get().centre) == "Porto"


@pytest.mark.parametrize("door", DOORS)
def test_a_clash_is_the_same_whatever_is_stored_about_her(door):
    scope, send = DOORS[door]
    register("P1", centre="Leeds")
    api = Api(scope, centres=["Porto"])
    bare = send(api)
    assess("P1", lbc=3.21)

    assert (refusal(bare), send(api).json()) == ((409, "patient_id"), bare.json())
    assert IN_USE_ELSEWHERE in bare.text
    assert "Location" not in send(api)


def test_a_marking_cannot_claim_another_centres_photograph():
    register("P2", centre="Leeds")
    theirs = photograph("P2")
    body = {"patient_id": "P1", "landmarks": marking(photograph=str(theirs.public_id))}
    assert Api(centres=["Porto"]).post("assessments/", body).status_code == 201
    assert not theirs.markings.exists()


def test_a_reply_is_not_replayed_once_its_patient_has_left():
    api = Api(centres=["Porto"])

    def send(identifier):
        body = ASSESSMENT | {"patient_id": identifier}
        return api.post("assessments/", body, Idempotency_Key=identifier)

    assert send("P1").status_code == send("P2").status_code == 201
    correct_her(Patient.objects.get(identifier="P1"), centre="Leeds")

    assert refusal(send("P1")) == (410,)
    assert send("P2")["Idempotent-Replayed"] == "true"


def test_a_limited_key_has_only_its_own_imports():
    ours, theirs = Api(centres=["Porto"]), Api(centres=["Leeds"])
    own, other = (api.upload("patient_id,lbc (cm)\nP1,1.5").json()["id"] for api in (ours, theirs))

    assert [each["id"] for each in ours.everything("imports/")[0]] == [own]
    assert ours.get(f"imports/{other}/").status_code == 404
    assert len(Api().everything("imports/")[0]) == 2
