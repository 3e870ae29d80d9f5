"""Every door knows former identifiers, and those that look alike."""

import pytest

from bcct_app.patients.actions.erasure import erase_patient
from bcct_app.patients.actions.merging import merge_patients
from bcct_app.patients.actions.records import correct_patient
from bcct_app.patients.identifiers import lookalike_key
from bcct_app.patients.models import FormerIdentifier, Patient
from tests.api.clients import ASSESSMENT, Api
from tests.api.fhir.conftest import Caller
from tests.api.fhir.examples import measure, observation
from tests.exchange.files import plan, text
from tests.factories import ACTOR, assess, register
from tests.pages.forms import ENTRY, NEW, confirmed, words
from tests.photographs.factories import image_file

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("one", "other"),
    [("0012", "12"), ("H-100", "h100"), ("SÃO 1", "sao1"), ("A 007", "A7"), ("１２", "12")],
)
def test_capitals_accents_spaces_punctuation_and_leading_zeros_make_no_difference(one, other):
    assert lookalike_key(one) == lookalike_key(other)


@pytest.mark.parametrize(
    ("one", "other"), [("1-12", "11-2"), ("100", "10"), ("A1", "B1"), ("?", "#"), ("0", "")]
)
def test_other_identifiers_are_other_women(one, other):
    assert lookalike_key(one) != lookalike_key(other)


@pytest.fixture
def her():
    """She is 0012, and was once OLD-7 and TWIN."""
    patient = assess("OLD-7").visit.patient
    values = {"patient_id": "0012"}
    correct_patient(
        actor=ACTOR, patient=patient, revision=patient.revision, values=values, reason="A slip"
    )
    return merge_patients(actor=ACTOR, duplicate=register("TWIN"), into=patient, reason="One woman")


def found_by(client, text):
    response = client.post("/patients/", {"q": text}, follow=True)
    if "rows" not in response.context:  # It has opened her page.
        return [response.context["patient"].identifier]
    return [patient.identifier for patient, _ in response.context["rows"]]


@pytest.mark.parametrize("typed", ["12", "OLD-7", "old7", "TWIN"])
class TestAnIdentifierThatMayBeHers:
    def test_finds_her(self, her, clinician, typed):
        register("someone else")
        assert found_by(clinician, typed) == ["0012"]

    def test_makes_a_new_patient_only_once_confirmed(self, her, clinician, typed):
        form = ENTRY | {"patient_id": typed}
        assert f"{typed} would be a new patient" in (page := words(clinician.post(NEW, form)))
        assert "0012" in page
        assert Patient.objects.count() == 1
        confirmed(clinician, NEW, form)
        assert Patient.objects.count() == 2

    def test_is_queried_with_photographs(self, her, clinician, typed):
        form = {"patient_id": typed, "care": "yes", "front": image_file()}
        assert f"{typed} would be a new patient" in clinician.post("/photographs/new/", form).text
        assert Patient.objects.count() == 1

    def test_is_warned_of_in_a_file(self, her, typed):
        warnings = plan(text("patient_id,lbc", f"{typed},1.5")).remarks.warnings
        assert any("Row 2: This would be a new patient, but" in each for each in warnings)

    def test_is_warned_of_by_the_rest_api(self, her, typed):
        api = Api()
        for route in ("patients/", "assessments/"):
            page = api.get(route, patient_id=typed).json()
            assert page["results"] == []
            assert "0012" in page["warnings"][0]
        created = api.post("assessments/", ASSESSMENT | {"patient_id": typed})
        assert created.status_code == 201
        assert "0012" in created.json()["warnings"][-1]

    def test_is_warned_of_by_fhir(self, her, typed):
        fhir = Caller("write")
        assert str(her.public_id) in fhir.get(f"Patient?identifier={typed}")["Warning"]
        posted = observation(measure("lbc", 1.2, "cm"), subject={"identifier": {"value": typed}})
        assert "0012" in fhir.post(posted).json()["note"][-1]["text"]


def test_her_own_identifier_and_a_strangers_pass_without_a_word(her):
    for identifier in ("0012", "120"):
        assert Api().post("patients/", {"patient_id": identifier}).json()["warnings"] == []


def test_a_search_ignores_capitals_and_accents_in_any_alphabet(clinician):
    for identifier in ("SÃO-1", "ΑΘΗΝΑ-2", "other"):
        register(identifier)
    assert found_by(clinician, "são") == found_by(clinician, "sao") == ["SÃO-1"]
    assert found_by(clinician, "αθήνα") == ["ΑΘΗΝΑ-2"]


def test_former_identifiers_follow_her_through_merges_and_go_when_she_is_erased(her, clinician):
    kept = merge_patients(actor=ACTOR, duplicate=her, into=register("LAST"), reason="One woman")
    assert found_by(clinician, "OLD-7") == ["LAST"]
    assert "was OLD-7, TWIN, 0012" in words(clinician.get(kept.get_absolute_url()))
    erase_patient(actor=ACTOR, patient=kept)
    assert not FormerIdentifier.objects.exists()
