from datetime import UTC, date, datetime
from urllib.parse import quote
from uuid import uuid4

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from bcct_app.audit import inclusions
from bcct_app.audit.models import Event
from bcct_app.patients import sync
from bcct_app.patients.actions.erasure import erase_patient
from bcct_app.patients.models import Assessment, Patient, Stamp
from tests.api.fhir.examples import BCCT
from tests.factories import ACTOR, assess

MRN = "urn:oid:2.999.1"
FORM = "application/x-www-form-urlencoded"


@pytest.fixture
def rows(db):
    """Assessments by a letter each. a and b are one patient's."""
    return {
        "a": assess("P1", assessed_on=date(2024, 3, 14)),
        "b": assess("P1", assessed_on=date(2023, 12, 31)),
        "c": assess("P10", assessed_on=date(2024, 3, 15)),
        "d": assess("x,y|z", assessed_on=date(2024, 2, 29)),
        "e": assess("P2", assessed_on=None),
        "f": assess("P3", assessed_on=date(2024, 3, 14)),
    }


@pytest.fixture
def find(fhir, rows):
    letters = {str(each.public_id): letter for letter, each in rows.items()}
    return lambda query: "".join(letters[id] for id in fhir.ids(f"Observation?{query}"))


def test_dates_compare_as_the_spans_that_their_precision_leaves(find):
    expected = {
        "2024": "acdf",
        "2024-02": "d",
        "eq2023-12": "b",
        "2024-03-14": "af",
        "ne2024-03-14": "bcd",
        "gt2024-03-14": "c",
        "ge2024-03-14": "acf",
        "lt2024-03-14": "bd",
        "le2024-03-14": "abdf",
        "sa2024-02": "acf",
        "eb2024-02": "b",
        "gt2023": "acdf",
        "le2024-02": "bd",
        # A whole day is neither inside a minute nor wholly to one side of it, but overlaps both.
        "2024-03-14T10:00": "",
        "gt2024-03-14T10:00": "acf",
        "lt2024-03-14T10:00": "abdf",
        "sa2024-03-14T10:00": "c",
        "eb2024-03-14T10:00": "bd",
        "lt2024-03-14T00:00:00+11:00": "bd",
        "ge2024-03-14T23:59:59-05:00": "acf",
        "2023,2024-02": "bd",
        "ge2024-01-01&date=lt2024-03-15": "adf",
    }
    assert {value: find(f"date={value}") for value in expected} == expected


def test_patients_are_found_by_reference_and_by_identifier(find, rows, settings):
    hers, other = (rows[letter].visit.patient.public_id for letter in "ac")
    expected = {
        f"patient={hers}": "ab",
        f"subject=Patient/{hers}": "ab",
        f"subject:Patient={hers}": "ab",
        f"patient=http://testserver/fhir/Patient/{hers}": "ab",
        f"patient=http://elsewhere.example/fhir/Patient/{hers}": "",
        f"subject=Group/{hers}": "",
        f"patient={hers},{other}": "abc",
        f"patient={hers}&patient={other}": "",
        f"patient={hers}&date=2023": "b",
        f"patient={uuid4()}": "",
        "patient=P1": "",
        "patient.identifier=P1": "ab",
        "subject:Patient.identifier=P1,P2": "abe",
        "subject:identifier=|P1": "ab",
        "patient.identifier=p1": "",
        "patient.identifier=P1%20": "ab",
        f"patient.identifier={MRN}|P1": "",
        r"patient.identifier=x\,y\|z": "d",
    }
    assert {query: find(query) for query in expected} == expected
    settings.FHIR_IDENTIFIER_SYSTEM = MRN
    found = [find(f"patient.identifier={value}") for value in ("P1", f"{MRN}|P1", "|P1", "o|P1")]
    assert found == ["ab", "ab", "", ""]


def test_the_other_tokens_of_an_observation(find, rows):
    expected = {
        f"_id={rows['b'].public_id},{rows['c'].public_id},7": "bc",
        f"identifier=urn:ietf:rfc:3986|urn:uuid:{rows['d'].public_id}": "d",
        "identifier=P1": "",
        f"code={BCCT}|predicted-grade&category=exam": "abcdef",
        "code=other,predicted-grade": "abcdef",
        "code=http://loinc.org|predicted-grade": "",
        "code=reference-grade": "",
        "status:not=entered-in-error,cancelled": "abcdef",
        "status:not=amended,final": "",
    }
    assert {query: find(query) for query in expected} == expected


def test_a_patient_is_searched_for_by_get_or_by_post(fhir, rows):
    hers = str(rows["a"].visit.patient.public_id)
    assert fhir.ids("Patient?identifier=P1") == fhir.ids(f"Patient/?_id={hers}") == [hers]
    bundle = fhir.post("identifier=P1,P2", "Patient/_search?identifier=P1,P3", FORM).json()
    assert [entry["resource"]["id"] for entry in bundle["entry"]] == [hers]
    assert fhir.post({"identifier": "P1"}, "Patient/_search").status_code == 415


def test_the_links_of_a_posted_search_hold_no_identifier_and_lead_to_the_rest(fhir, settings):
    hers = [str(assess("SECRET-7", visit=f"year {n}").public_id) for n in range(3)]
    assess("P2")
    others = ",".join(f"{MRN}|SECRET-{n}" for n in range(100, 190))
    form = f"patient.identifier=SECRET-7,{others}&_count=1"
    bundle, found = fhir.post(form, "Observation/_search", FORM).json(), []
    while True:
        found += [entry["resource"]["id"] for entry in bundle["entry"]]
        links = {link["relation"]: link["url"] for link in bundle["link"]}
        assert all("SECRET" not in url and len(url) < 1000 for url in links.values())
        assert fhir.read(links["self"])["entry"] == bundle["entry"]
        if "next" not in links:
            break
        bundle = fhir.read(links["next"])
    assert found == hers
    # A link that cannot be opened must not become a search for everyone.
    assert fhir.get("Observation?_sealed=").status_code == 400
    settings.SECRET_KEY = "another" * 8
    assert fhir.get(links["self"]).status_code == 400


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Pacific/Pago_Pago"])
def test_the_first_and_last_dates_that_can_be_written_mean_no_limit(find, settings, zone):
    settings.TIME_ZONE = zone
    sync.settle()  # Nothing commits inside a test.
    late = ("9999", "9999-12", "9999-12-31", "9999-12-31T23:59:60Z", "9999-12-31T23:59:59.9-23:00")
    early = ("0001", "0001-01-01T00:00:00Z", "0001-01-01T00:00:00%2B14:00", "0999-12-31")
    for name, everything in (("date", "abcdf"), ("_lastUpdated", "abcdef")):
        for moments, towards, away in ((late, "le", "gt"), (early, "ge", "lt")):
            for moment in moments:
                assert find(f"{name}={towards}{moment}") == everything, moment
                assert find(f"{name}={away}{moment},{moment}") == "", moment


def test_no_faulty_parameter_widens_a_search(fhir, rows):
    faulty = (
        "patinet=P1 Patient=P1 patient= patient patient.identifier=P1, patient.identifier=| "
        f"patient.identifier={MRN}| patient.identifier=a|b|c patient.identifier=%00 "
        "patient.name=Ana patient:missing=true code:text=grade _include=Observation:patient "
        "date=14/03/2024 date=2024-02-30 date=0000 date=ap2024 date=2024-03-14T10 "
        "_count=-1 _count=1&_count=2 _sort=code _summary=true _cursor=x _cursor=1.1 "
        f"_sort=date&_cursor=1 _id={'1,' * 100}1"
    )
    for address in (
        *(f"Observation?{query}" for query in faulty.split()),
        *(f"Patient?{query}" for query in ("name=Ana", "identifier=", "_sort=date")),
    ):
        assert fhir.get(address, headers={"Prefer": "handling=lenient"}).status_code == 400, address


def test_last_updated_has_the_precision_that_it_is_given(find, rows, settings):
    settings.TIME_ZONE = "Asia/Tokyo"
    moment = datetime(2024, 5, 1, 20, 0, 0, 500_000, UTC)
    Assessment.objects.filter(pk=rows["a"].pk).update(updated_at=moment)
    expected = {
        "2024-05-02": "a",
        "2024-05-01T20:00:00Z": "a",
        "2024-05-01T21:00:00.5+01:00": "a",
        "2024-05-01T20:00:00.4Z": "",
        "gt2024-05-01T20:00:00Z": "bcdef",
        "ge2024-05-01T20:00:00Z": "abcdef",
        "lt2024-05-01T20:00:00Z": "",
        "le2024-05-01T20:00:00Z": "a",
    }
    assert {value: find(f"_lastUpdated={value}") for value in expected} == expected


def test_what_was_still_being_written_at_the_last_search_counts_as_newer(fhir, find, rows):
    for each in rows.values():
        Stamp.objects.filter(at=each.updated_at).update(committed_by=each.updated_at)
    looked = quote(fhir.read("Observation")["timestamp"])
    assert find(f"_lastUpdated=gt{looked}") == ""
    Stamp.objects.filter(at=rows["c"].updated_at).update(committed_by=datetime.now(UTC))
    assert find(f"_lastUpdated=gt{looked}") == find(f"_lastUpdated=ge{looked}") == "c"


def test_pages_keep_their_order_and_their_conditions(fhir, find):
    for count in (1, 2, 6):
        assert find(f"_count={count}&_sort=date") == "ebdafc"
        assert find(f"_count={count}&_sort=-date") == "cfadbe"
        assert find(f"_count={count}&date=gt2023&date=lt2024-03-15") == "adf"
    assert [len(page) for page in fhir.pages("Observation?_count=3")] == [3, 3]
    for query in ("_count=0", "_summary=count"):
        assert fhir.read(f"Observation?date=2024&{query}")["total"] == 4
        assert find(query) == ""


def test_undated_visits_are_paged_like_the_rest(fhir, rows):
    undated = [rows["e"], assess("P8", assessed_on=None), assess("P9", assessed_on=None)]
    expected = [str(each.public_id) for each in (*undated, *map(rows.get, "bdafc"))]
    for count in (1, 2):
        assert fhir.ids(f"Observation?_count={count}&_sort=date") == expected
        assert fhir.ids(f"Observation?_count={count}&_sort=-date") == expected[::-1]


def test_the_total_is_given_when_it_is_free_or_asked_for(fhir, rows):
    totals = {"": 6, "_count=2": None, "_count=2&_total=accurate": 6, "_cursor=1": None}
    assert {query: fhir.read(f"Observation?{query}").get("total") for query in totals} == totals


def test_pages_neither_skip_nor_repeat_while_rows_come_and_go(fhir, rows):
    pages = fhir.pages("Observation?_count=2")
    seen = next(pages)
    erase_patient(actor=ACTOR, patient=rows["a"].visit.patient)
    newcomer = assess("P4")
    seen += [id for page in pages for id in page]
    assert seen == [str(each.public_id) for each in (*rows.values(), newcomer)]


def test_a_bundle_takes_a_fixed_number_of_queries(fhir):
    def queries_with(names):
        for name in names:
            assess(name, treated_side="left", surgeon=name)
            assess(name, visit="ungraded", lbc=None)
            assess(name, visit="by a later model", colour=None)
        with CaptureQueriesContext(connection) as queries:
            assert fhir.ids("Observation")
            assert fhir.ids("Patient")
        return len(queries)

    assert queries_with("A") == queries_with("BCDE")


def test_each_patient_in_an_answer_has_the_reading_in_her_trail(find, rows):
    find("date=2024-03-14")
    read = inclusions.held_by(Event.objects.latest("pk"))
    assert {her.public_id for her in Patient.objects.filter(public_id__in=list(read))} == {
        rows[letter].visit.patient.public_id for letter in "af"
    }
