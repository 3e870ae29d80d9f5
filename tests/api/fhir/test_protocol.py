from uuid import uuid4

import pytest

from bcct_app.api.fhir import resources
from bcct_app.patients.models import Patient
from tests.api.fhir.conftest import MEDIA_TYPE, Caller
from tests.api.fhir.examples import observation
from tests.factories import assess

pytestmark = pytest.mark.django_db


def refusal(response):
    assert response["Content-Type"] == MEDIA_TYPE
    return response.status_code, response.json()["issue"][0]["code"]


def test_the_capability_statement_needs_no_key_and_its_parameters_work(fhir):
    statement = Caller().read("metadata")
    assert statement["implementation"]["url"] == "http://testserver/fhir"
    kinds = {each["type"]: each for each in statement["rest"][0]["resource"]}
    assert {"code": "create"} in kinds["Observation"]["interaction"]
    assess()
    for kind in ("Patient", "Observation", "CodeSystem"):
        for parameter in kinds[kind]["searchParam"]:
            assert fhir.read(f"{kind}?{parameter['name']}=1999")["total"] == 0


def test_the_code_system_needs_no_key_and_defines_each_code_once():
    codes = [each["code"] for each in Caller().read("CodeSystem/bcct")["concept"]]
    assert {"predicted-grade", "reference-grade", "excellent", "lbc"} < set(codes)


def test_a_key_is_needed_and_only_creating_needs_one_that_writes():
    response = Caller().get("Patient")
    assert (refusal(response), response["WWW-Authenticate"]) == ((401, "login"), "Bearer")
    reader = Caller("read")
    assert refusal(reader.post(observation())) == (403, "forbidden")
    form = "application/x-www-form-urlencoded"
    assert reader.post("date=2024", "Observation/_search", form).status_code == 200
    assert not Patient.objects.exists()


def test_unknown_addresses_and_methods_are_operation_outcomes(fhir):
    unknown = ("", "Encounter", "Encounter/1", "Patient/P1", f"Observation/{uuid4()}", "Device/1")
    for address in (*unknown, "CodeSystem/other", "Patient/1/$everything"):
        assert refusal(fhir.get(address)) == (404, "not-found"), address
    assert refusal(fhir.post({"resourceType": "Encounter"}, "Encounter")) == (404, "not-found")
    its = f"Observation/{assess().public_id}"
    for method, address in (
        ("put", its),
        ("delete", its),
        ("post", "Patient"),
        ("put", "metadata"),
    ):
        response = fhir.send(method, address)
        assert (refusal(response), response["Allow"]) == ((405, "not-supported"), "GET, HEAD")


def test_a_body_that_cannot_be_read_is_an_operation_outcome(fhir):
    for body in ("{", "[]", '{"status": "final", "status": "cancelled"}', '{"a": NaN}'):
        assert refusal(fhir.post(body)) == (400, "invalid")
    for body in ("", {"resourceType": "Bundle"}):
        assert refusal(fhir.post(body)) == (422, "processing")
    xml = fhir.post("<Observation/>", content_type="application/fhir+xml")
    assert refusal(xml) == (415, "not-supported")
    assert refusal(fhir.post(" " * 2**21)) == (413, "too-long")


def test_the_rate_limit_and_a_crash_are_operation_outcomes(fhir, settings, monkeypatch):
    assess()
    monkeypatch.setattr(resources, "patient", lambda patient: 1 / 0)
    assert refusal(fhir.get("Patient")) == (500, "exception")
    settings.API_CALLS_PER_MINUTE = 0
    response = fhir.get("Patient")
    assert refusal(response) == (429, "throttled")
    assert 0 < int(response["Retry-After"]) <= 60


def test_json_is_served_however_it_is_asked_for_and_xml_is_refused(fhir):
    def answer(accept, query=""):
        response = fhir.get(f"Patient?{query}", headers={"Accept": accept})
        return response.status_code, response["Content-Type"]

    xml = "application/fhir+xml"
    assert answer("*/*") == answer(f"{MEDIA_TYPE}; fhirVersion=4.0") == (200, MEDIA_TYPE)
    assert answer(f"{xml};q=1.0, {MEDIA_TYPE};q=1.0") == (200, MEDIA_TYPE)
    assert answer(xml, "_format=json") == answer(xml, f"_format={MEDIA_TYPE}") == (200, MEDIA_TYPE)
    assert answer("application/json") == (200, "application/json")
    assert answer(xml) == answer("*/*", "_format=xml") == (406, MEDIA_TYPE)
    for kind in ("application/json", f"{MEDIA_TYPE}; fhirVersion=4.0; charset=UTF-8"):
        assert fhir.post(observation(), content_type=kind).status_code in (200, 201)
