"""From a photograph to a grade through the API, on synthetic torsos."""

import io

import pytest
from PIL import Image

from bcct_app.audit.models import Event
from bcct_app.patients.models import Assessment, Patient
from bcct_app.photographs.consent import is_given, record_consent
from bcct_app.photographs.models import Photograph, Purpose
from tests.api.clients import Api, refusal
from tests.factories import ACTOR, register
from tests.photographs.conftest import stored_files  # noqa: F401
from tests.photographs.torsos import RED_AND_SCARRED, stored_torso, torso

pytestmark = pytest.mark.django_db

HERS = {"patient_id": "P1", "assessed_on": "2024-03-14", "consent": "care"}


@pytest.fixture
def api(db):
    return Api("photographs")


@pytest.fixture
def route(db):
    return f"photographs/{stored_torso().public_id}/"


def every_call(api, route):
    confirmed = {"landmarks": torso().marking, "operator": "ana"}
    return [
        *(api.get(f"{route}{part}") for part in ("", "picture/", "proposal/")),
        api.post(f"{route}proposal/", {"landmarks": {}}),
        api.post(f"{route}marking/", confirmed),
    ]


def test_a_photograph_is_added_proposed_on_and_graded_once_confirmed(api):
    picture = torso(RED_AND_SCARRED)
    added = api.add_photograph(picture.jpeg, **HERS)
    assert added.status_code == 201
    route = added["Location"]
    assert api.get(route).json() == added.json()
    api.headers["Accept"] = "image/jpeg"
    stored = Image.open(io.BytesIO(api.get(f"{route}picture/").getvalue()))
    del api.headers["Accept"]
    assert stored.size == (added.json()["width"], added.json()["height"])
    assert Event.objects.filter(action="photograph.viewed", actor=f"key:{api.name}").exists()

    proposal = api.get(f"{route}proposal/").json()
    assert "synthetic" in proposal["caveat"]
    assert proposal["landmarks"]["image_size"] == list(stored.size)
    assert not Assessment.objects.exists()

    confirmed = {"landmarks": proposal["landmarks"], "operator": "ana", "scar": 2}
    first, again = (api.post(f"{route}marking/", confirmed) for _ in range(2))
    assert (first.status_code, again.status_code) == (201, 200)
    assessment = first.json()
    assert (assessment["patient_id"], assessment["assessed_on"]) == ("P1", "2024-03-14")
    assert assessment["landmarks"]["origin"] == "proposal"
    assert assessment["skin_de"] == pytest.approx(picture.colours["skin_de"], rel=0.2)
    assert assessment["prediction"]["predicted_grade"]
    assert Assessment.objects.get().marked_on.photograph == Photograph.objects.get()


def test_it_carries_on_from_the_points_that_it_is_sent(api, route):
    notch = [each + 3 for each in torso().marking["notch"]]
    proposal = api.post(f"{route}proposal/", {"landmarks": {"notch": notch}}).json()
    assert proposal["landmarks"]["notch"] == notch
    assert "image_left_contour" in proposal["landmarks"]


@pytest.mark.parametrize("scope", ["read", "write", "train"])
def test_no_other_key_gains_sight_of_a_picture(route, scope):
    other = Api(scope)
    calls = [*every_call(other, route), other.add_photograph(torso().jpeg, **HERS)]
    assert {each.status_code for each in calls} == {403}


def test_its_key_can_write_nothing_else(api, route):
    assert api.post("assessments/", {"patient_id": "P2", "lbc": 1}).status_code == 403
    graded = {"landmarks": torso().marking, "operator": "ana", "grade": "good"}
    assert refusal(api.post(f"{route}marking/", graded)) == (400, "grade")


def test_everything_stops_when_she_withdraws_her_consent(api, route):
    record_consent(actor=ACTOR, patient=Patient.objects.get(), purpose=Purpose.CARE, given=False)
    assert {each.status_code for each in every_call(api, route)} == {403}


def test_nothing_is_stored_without_her_consent(api, stored_files):  # noqa: F811
    assert refusal(api.add_photograph(torso().jpeg, patient_id="P1")) == (400, "consent")
    assert not Patient.objects.exists()
    assert not stored_files()


@pytest.mark.parametrize(
    ("refused", "sent"), [("care", "care"), ("care", ""), ("review", "review")]
)
def test_a_system_cannot_overturn_her_refusal(api, refused, sent):
    patient = register("P1")
    record_consent(actor=ACTOR, patient=patient, purpose=Purpose(refused), given=False)
    assert api.add_photograph(torso().jpeg, **HERS | {"consent": sent}).status_code == 409
    assert not is_given(patient, Purpose(refused))
    assert not Photograph.objects.exists()


def test_another_spelling_of_her_identifier_does_not_get_round_her_record(api):
    register("p1")
    assert api.add_photograph(torso().jpeg, **HERS).status_code == 409


def test_consent_on_record_is_enough_and_a_repeat_is_stored_once(api, route):
    again = api.add_photograph(torso().jpeg, patient_id="P1", assessed_on="2024-03-14")
    assert again["Location"].endswith(route)


def test_a_file_that_is_no_picture_is_refused_by_name(api):
    assert refusal(api.add_photograph(b"Dear colleague", **HERS)) == (400, "file")


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"operator": ""}, "operator"),
        ({"landmarks": None}, "landmarks"),
        ({"landmarks": torso().marking | {"image_size": [500, 375]}}, "landmarks"),
        ({"landmarks": torso().marking | {"photograph": "0" * 32}}, "landmarks"),
        ({"landmarks": torso().marking | {"scale_mark": [500, 751]}}, "landmarks"),
        ({"landmarks": torso().marking | {"scar_line": [[900, 300], [1001, 300]]}}, "landmarks"),
    ],
)
def test_a_marking_needs_a_person_and_this_very_picture(api, route, change, field):
    body = {"landmarks": torso().marking, "operator": "ana"} | change
    assert refusal(api.post(f"{route}marking/", body)) == (400, field)


def test_a_side_view_is_stored_but_not_measured(api):
    route = api.add_photograph(torso().jpeg, view="left_side", **HERS)["Location"]
    assert [each.status_code for each in every_call(api, route)] == [200, 200, 409, 409, 409]


def test_with_proposals_off_a_marking_is_still_taken(api, route, settings):
    settings.PROPOSALS = False
    assert [each.status_code for each in every_call(api, route)] == [200, 200, 409, 409, 201]
    assert Assessment.objects.get().landmarks["origin"] == "hand"


def test_a_proposal_is_not_replayed_once_she_has_withdrawn_her_consent(api, route):
    api.headers["Idempotency-Key"] = "once"
    assert api.post(f"{route}proposal/", {"landmarks": {}}).status_code == 200
    record_consent(actor=ACTOR, patient=Patient.objects.get(), purpose=Purpose.CARE, given=False)
    assert api.post(f"{route}proposal/", {"landmarks": {}}).status_code == 403
