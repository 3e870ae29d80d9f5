import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from bcct_app.audit.models import Event
from bcct_app.patients import sync
from tests.api.clients import ASSESSMENT, refusal
from tests.factories import assess

REASON = {"reason": "Typed wrongly"}


def test_storing_creates_the_patient_grades_and_makes_no_copy(api):
    values = ASSESSMENT | {"surgeon": "Surgeon A", "grade": "fair"}
    created = api.post("assessments/", values)
    stored = created.json()
    assert created.status_code == 201
    assert values.items() <= stored.items()
    assert stored["prediction"]["predicted_grade"] == "good"
    assert stored["prediction"]["score"] == pytest.approx(1.706)
    assert (stored["visit"], stored["bra"], stored["grade_source"]) == (None, None, "import")
    assert api.get(created["Location"]).json() == stored
    assert api.get(f"patients/{stored['patient']}/").json()["surgeon"] == "Surgeon A"
    assert Event.objects.get(action="assessment.recorded").actor == f"key:{api.name}"

    same, different = (api.post("assessments/", values | {"lbc": lbc}) for lbc in (1.2, 3))
    assert (same.status_code, same.json()) == (200, stored)
    assert (refusal(different)[0], different["Location"]) == (409, created["Location"])


def test_every_fault_is_named_at_once(api):
    response = api.post("assessments/", {"color": 1, "assessed_on": "20240314", "grade": 2})
    status, *named = refusal(response)
    assert (status, {*named}) == (400, {"patient_id", "color", "assessed_on", "grade"})


def test_a_visit_that_cannot_be_graded_is_stored_and_says_why(api):
    stored = api.post("assessments/", ASSESSMENT | {"treated_side": "both"}).json()
    assert (stored["prediction"], stored["standing"]) == (None, "both_breasts")
    assert "untreated breast" in stored["why_no_grade"]


def test_a_correction_needs_a_reason_and_the_current_etag(api):
    created = api.post("assessments/", ASSESSMENT)
    address, etag, change = created["Location"], created["ETag"], {"scar": 3, **REASON}
    assert refusal(api.patch(address, change)) == (428,)
    assert refusal(api.patch(address, {"scar": 3}, if_match=etag)) == (400, "reason")
    assert refusal(api.patch(address, change | {"scars": 1}, if_match=etag)) == (400, "scars")

    corrected = api.patch(address, change, if_match=etag)
    assert corrected.json()["prediction"]["predicted_grade"] == "fair"
    assert refusal(api.patch(address, change | {"scar": 0}, if_match=etag)) == (412,)
    cleared = api.patch(address, {"lbc": None, **REASON}, if_match=corrected["ETag"]).json()
    assert (cleared["scar"], cleared["lbc"], cleared["prediction"]) == (3, None, None)


def test_a_withdrawn_assessment_leaves_the_list_until_it_is_reinstated(api):
    address = api.post("assessments/", ASSESSMENT)["Location"]
    withdrawn = api.post(f"{address}withdraw/", REASON, if_match="*")
    assert withdrawn.json()["prediction"] is None
    assert api.everything("assessments/")[0] == []
    assert api.everything("assessments/", withdrawn="true")[0] == [withdrawn.json()]
    back = api.post(f"{address}reinstate/", REASON, if_match=withdrawn["ETag"]).json()
    assert api.everything("assessments/")[0] == [back]


def test_filters_and_pages_give_each_match_once(api):
    first = assess("P1")
    assess("P2", assessed_on=first.visit.date.replace(year=2020), scar=3)
    assess("P3", grade="fair")

    def found(**query):
        return [row["patient_id"] for row in api.everything("assessments/", limit=1, **query)[0]]

    assert found() == ["P1", "P2", "P3"]
    assert found(patient_id="P3") == found(grade="fair") == ["P3"]
    assert found(patient=first.visit.patient.public_id) == ["P1"]
    assert found(assessed_until="2020-03-14") == found(predicted_grade="fair") == ["P2"]
    assert found(assessed_from="2024-03-14") == ["P1", "P3"]


def test_a_filter_that_is_unknown_empty_doubled_or_vague_is_refused(api):
    for name, value in [
        ("patientid", "P1"),
        ("patient_id", ""),
        ("patient_id", ["P1", "P2"]),
        ("updated_since", "2024-03-14T09:30:00"),
        ("updated_since", "0000-01-01T00:00:00Z"),
        ("patient_id", "P\0"),
        ("cursor", "17"),
        ("limit", 501),
    ]:
        assert refusal(api.get("assessments/", **{name: value})) == (400, name)
    assert refusal(api.post("assessments/?dry_run=1", ASSESSMENT)) == (400, "dry_run")


def test_a_page_takes_as_many_queries_whatever_its_length(api):
    def queries_with(*identifiers):
        for each in identifiers:
            assess(each, surgeon=each, colour=None)
            assess(each, operator="B", lbc=None)
        with CaptureQueriesContext(connection) as queries:
            api.get("assessments/")
        return len(queries)

    assert queries_with("P1") == queries_with("P2", "P3", "P4")


def test_an_etag_counts_however_a_compressing_proxy_has_marked_it(api):
    address = api.post("assessments/", ASSESSMENT)["Location"]
    forms = ['W/"{}"', '"{}-gzip"', '"{}-br"', 'W/"{}-zstd"', '"{}--gzip"', '"99",\t"{}-gzip"']
    for revision, form in enumerate(forms, start=1):
        change, etag = {"lbc": revision, **REASON}, form.format(revision)
        assert api.patch(address, change, if_match=etag).status_code == 200, etag
        assert refusal(api.patch(address, change, if_match=etag)) == (412,)
    assert api.get(address)["ETag"] == '"7"'
    for etag in ('"77-gzip"', '"7-8"', '"6-7"', '"*"', "7"):
        assert refusal(api.patch(address, change, if_match=etag)) == (412,), etag


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Pacific/Pago_Pago"])
def test_the_first_and_last_dates_that_can_be_written_mean_no_limit(api, settings, zone):
    settings.TIME_ZONE = zone
    api.post("assessments/", ASSESSMENT)
    sync.settle()  # Nothing commits inside a test.

    def count(**query):
        return len(api.get("assessments/", **query).json()["results"])

    assert count(assessed_from="0001-01-01", assessed_until="9999-12-31") == 1
    for offset in ("Z", "+14:00", "-23:00"):
        assert count(updated_since=f"0001-01-01T00:00:00{offset}") == 1
        assert count(updated_since=f"9999-12-31T23:59:59.999999{offset}") == 0
