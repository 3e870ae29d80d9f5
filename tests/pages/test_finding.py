"""From an identifier to her page, or to a new record."""

import pytest

from bcct_app.patients.models import Patient
from tests.factories import DAY, assess, correct_her, register


def search(client, text, **filters):
    return client.post("/patients/", {"q": text, **filters}, follow=True)


def opened(response):
    is_her_page = response.resolver_match.url_name == "patient"
    return response.context["patient"].identifier if is_her_page else None


@pytest.mark.parametrize(
    ("stored", "typed", "expected"),
    [
        (["P1", "P12"], "P1", "P1"),
        (["P1", "P12"], " p1 ", "P1"),
        (["P12"], "P1", None),
        (["P-012"], "P12", None),
        (["É1"], "E1", None),
        (["P1", "p1"], "P1", None),  # A tablet may have changed the capital.
        (["P1", "P01"], "p1", None),
        (["P1"], "", None),
    ],
)
def test_only_a_whole_identifier_of_one_woman_opens_her_page(clinician, stored, typed, expected):
    for identifier in stored:
        register(identifier)
    assert opened(search(clinician, typed)) == expected


def test_an_exact_identifier_opens_her_page_and_names_a_lookalike(clinician):
    register("12")
    register("0012")
    response = search(clinician, "12")
    assert opened(response) == "12"
    assert "there is also a 0012" in response.text


def test_a_former_identifier_opens_her_page_until_another_woman_has_it(clinician):
    correct_her(register("OLD"), patient_id="NEW")
    response = search(clinician, "OLD")
    assert opened(response) == "NEW"
    assert "The record that was OLD is now NEW." in response.text
    register("OLD")
    assert len(search(clinician, "OLD").context["rows"]) == 2


def test_a_filter_that_leaves_her_out_is_not_overruled(clinician):
    register("P1")
    surgeon = register("P2", surgeon="A").surgeon
    assert opened(search(clinician, "P1", surgeon=surgeon.public_id)) is None


def test_an_unknown_identifier_offers_a_new_record(clinician):
    assess("P12")
    assert "Start a record for &lt;b&gt;" in search(clinician, "<b>").text
    assert "Start a record for P1" in search(clinician, "P1").text
    assert "Start a record" not in clinician.get("/patients/").text
    for _ in ("once", "a double tap"):
        assert opened(clinician.post("/patients/new/", {"patient_id": "P1"}, follow=True)) == "P1"
    assert Patient.objects.count() == 2


def test_a_new_record_that_looks_like_another_is_queried_first(clinician):
    register("0012")
    query = clinician.post("/patients/new/", {"patient_id": "12"})
    assert "there is a 0012" in query.text
    assert Patient.objects.count() == 1
    confirmed = {"patient_id": "12", "confirmed": query.context["form"].confirmation}
    assert opened(clinician.post("/patients/new/", confirmed, follow=True)) == "12"


def test_a_limited_account_opens_and_starts_only_its_own_centres_patients(limited):
    correct_her(register("X", centre="North"), patient_id="HERS")
    register("X", centre="West")
    register("W", centre="West")
    register("S", centre="South")
    clinician = limited("North", "South")
    assert opened(search(clinician, "X")) is None
    new = {"patient_id": "W", "centre": "North"}
    assert "outside your centres" in clinician.post("/patients/new/", new).text
    assert "Give her centre" in clinician.post("/patients/new/", {"patient_id": "Y"}).text
    clinician.post("/patients/new/", new | {"patient_id": "Y"})
    assert Patient.objects.get(identifier="Y").centre.name == "North"


@pytest.mark.parametrize(
    ("visits", "is_unsure"),
    [
        ([("year 1", None), ("baseline", None)], True),
        ([("year 1", DAY), ("year 2", None)], True),
        ([("year 1", None), ("year 1", None)], False),  # Two observers of one visit.
        ([("year 1", DAY), ("year 2", DAY.replace(year=2025))], False),
    ],
)
def test_the_list_says_when_it_cannot_tell_her_latest_visit(clinician, visits, is_unsure):
    assess("P2", assessed_on=None)
    for observer, (label, day) in enumerate(visits):
        assess(visit=label, assessed_on=day, operator=f"observer {observer}")
    assert clinician.get("/patients/").text.count("An undated visit may be later") == is_unsure
