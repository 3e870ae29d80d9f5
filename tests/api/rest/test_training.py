import pytest

from tests.api.clients import CASE, Api, refusal
from tests.api.rest.conformance import assert_conforms
from tests.training import cohorts

pytestmark = pytest.mark.django_db


def test_the_first_active_model_is_the_papers_rule(api):
    active = api.everything("models/", active="true")[0]
    first = min(active, key=lambda model: model["position"])
    assert first == api.get("models/published-rule/").json()
    assert (first["position"], first["thresholds"]) == (1, [1.38, 2.52, 3.92])
    assert first["weights"] == {"lbc": 0.33, "scar": 1, "colour": 0.31}


def test_a_training_is_followed_to_its_model_and_report_and_activates_nothing():
    api = Api("train")
    cohorts.store(cohorts.synthetic_rows(counts=(6, 6, 6, 6)))
    started = api.post("models/", {"features": ["lbc", "scar"]}, idempotency_key="one")
    api.post("models/", {"features": ["lbc", "scar"]}, idempotency_key="one")
    assert (started.status_code, started.json()["state"]) == (202, "queued")
    cohorts.work()

    [job] = api.everything("jobs/")[0]
    assert (job["state"], job) == ("succeeded", api.get(started["Location"]).json())
    model, reports = (api.get(f"models/{job['model']}/{more}") for more in ("", "reports/"))
    [report] = reports.json()["results"]
    assert (report["patients"], report["leave_one_out"]["folds"]) == (24, 24)
    assert (report["thresholds"], model.json()["position"]) == (model.json()["thresholds"], None)
    assert_conforms(started, model, reports)
    assert api.post("score/", CASE).json()["model"] == "published-rule"


def test_a_training_that_cannot_work_is_refused_at_once():
    api = Api("train")
    assert refusal(api.post("models/", {"features": ["color"]})) == (400, "features.0")
    assert refusal(api.post("models/", {"features": ["lbc"], "C": "1"})) == (400, "C")
    assert refusal(api.post("models/", {"features": ["lbc"]}))[0] == 400
    assert api.everything("jobs/")[0] == []


def test_a_model_is_adapted_by_its_name_and_the_report_ends_in_advice():
    api = Api("train")
    cohorts.store(cohorts.synthetic_rows())
    adapting = {"method": "adapt", "base": "porto-lbc-1"}
    assert refusal(api.post("models/", {"method": "adapt"})) == (400, "base")
    assert refusal(api.post("models/", {"method": "osvm"})) == (400, "features")
    assert refusal(api.post("models/", adapting | {"C": 1})) == (400, "C")
    assert refusal(api.post("models/", adapting | {"base": "none"}))[0] == 400

    api.post("models/", adapting)
    cohorts.work()

    reports = api.get("models/adapted-1/reports/")
    assert_conforms(reports)
    assert reports.json()["results"][0]["advice"].keys() == {"switch", "reason"}
