"""What every route shares: keys, scopes, limits, strict JSON and the audit of calls."""

import pytest
from django.utils import timezone

from bcct_app.accounts.keys.models import ApiKey
from bcct_app.api import rate_limit
from bcct_app.audit import trail
from bcct_app.audit.models import Detail, Event
from bcct_app.grading.grader import Grader
from tests.api.clients import ASSESSMENT, CASE, Api, refusal
from tests.factories import assess

pytestmark = pytest.mark.django_db


def calls(api):
    events = Event.objects.filter(actor=f"key:{api.name}", action__startswith="api.")
    return list(events.order_by("pk").values_list("action", "detail__after__status"))


@pytest.mark.parametrize("ended", ["revoked_at", "expires_at"])
def test_a_key_that_has_ended_is_refused(api, ended):
    ApiKey.objects.update(**{ended: timezone.now()})
    response = api.post("score/", CASE)
    assert (refusal(response), response["WWW-Authenticate"]) == ((401,), "Bearer")


def test_a_browser_session_is_no_key(administrator):
    assert administrator.post("/api/v1/score/", CASE, "application/json").status_code == 401


@pytest.mark.parametrize(
    ("scope", "storing", "training"), [("read", 403, 403), ("write", 201, 403), ("train", 403, 400)]
)
def test_every_key_reads_and_a_scope_adds_only_its_own_right(scope, storing, training):
    api = Api(scope)
    assert api.get("assessments/").status_code == api.post("score/", CASE).status_code == 200
    assert api.post("assessments/", ASSESSMENT).status_code == storing
    assert api.post("models/").status_code == training


def test_a_body_that_could_be_read_in_two_ways_or_in_none_is_refused(api):
    for body, expected in [
        ('{"lbc": NaN}', (400, "lbc")),
        ('{"lbc": -Infinity}', (400, "lbc")),
        ('{"lbc": 1e999}', (400, "lbc")),
        ('{"lbc": 1, "lbc": 2}', (400, "lbc")),
        ('{"landmarks": {"notch": [NaN, 1]}}', (400,)),
        ('{"\\ud800": 1}', (400,)),
        ('{"lbc": ' + "9" * 5000 + "}", (400,)),
        ("[" * 100_000, (400,)),
        (b'{"\xe9": 1}', (400,)),
        ("{", (400,)),
        ("[1]", (400,)),
        ("null", (400,)),
        (" " * 2**20 + "{}", (413,)),
    ]:
        assert refusal(api.post("score/", body)) == expected, body[:40]


def test_a_wrong_address_method_or_type_gets_a_problem_and_no_redirect(api, client):
    assert refusal(api.post("assessments", ASSESSMENT)) == (404,)
    assert refusal(api.get("assessments/17/")) == (404,)
    assert refusal(client.delete("/api/v1/patients/", headers=api.headers)) == (405,)
    assert refusal(client.post("/api/v1/score/", CASE, headers=api.headers)) == (415,)


def test_a_key_past_its_limit_waits_for_the_next_minute_and_holds_up_no_other(
    api, settings, monkeypatch
):
    settings.API_CALLS_PER_MINUTE = 2
    monkeypatch.setattr(rate_limit, "time", lambda: 600 + 45.5)
    responses = [api.post("score/", CASE) for _ in range(4)]
    assert [each.status_code for each in responses] == [200, 200, 429, 429]
    assert (refusal(responses[2]), responses[2]["Retry-After"]) == ((429,), "15")
    assert Api().post("score/", CASE).status_code == 200
    assert [status for _, status in calls(api)] == [None, None, 429]
    monkeypatch.setattr(rate_limit, "time", lambda: 600 + 45.5 + 15)
    assert api.post("score/", CASE).status_code == 200


def test_each_call_is_attributed_with_nothing_of_its_query_or_body(api):
    api.post("score/", CASE | {"lbc": 7.777})
    api.get("patients/", patient_id="SECRET")
    api.post("assessments/", {"patient_id": "SECRET", "lbc": 777.7})
    assert calls(api) == [
        ("api.post.score", None),
        ("api.get.patients", None),
        ("api.post.assessments", 400),
    ]
    everything = str([*Event.objects.values(), *Detail.objects.values()])
    assert not any(secret in everything for secret in ("SECRET", "7.777", "777.7"))


def test_a_read_shows_in_the_trail_of_each_patient_that_it_gave_out(api):
    first, second = (assess(name) for name in ("P1", "P2"))
    api.get("assessments/")
    api.get(f"patients/{first.visit.patient.public_id}/")
    reads = [
        trail.about([each.visit.patient.public_id]).filter(action__startswith="api.").count()
        for each in (first, second)
    ]
    assert reads == [2, 1]


def test_nothing_is_given_out_that_could_not_be_put_on_record(api, monkeypatch):
    assess("SECRET")
    monkeypatch.setattr(trail, "record_read", lambda **_: 1 / 0)
    response = api.get("patients/")
    assert refusal(response) == (500,)
    assert "SECRET" not in response.text


def test_an_unexpected_error_is_logged_and_answered_as_a_problem(api, monkeypatch, caplog):
    monkeypatch.setattr(Grader, "grade", lambda *_: 1 / 0)
    assert refusal(api.post("score/", CASE)) == (500,)
    assert "ZeroDivisionError" in caplog.text
