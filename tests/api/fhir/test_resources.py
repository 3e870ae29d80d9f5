from datetime import date

import pytest

from bcct_app.clinical.measures import MEASURES
from bcct_app.grading import versions
from bcct_app.grading.models import Origin
from bcct_app.patients.actions.assessments import correct_assessment, withdraw_assessment
from bcct_app.patients.actions.erasure import erase_patient
from bcct_app.patients.actions.merging import merge_patients
from bcct_app.patients.actions.panel_results import set_panel_results
from bcct_app.patients.presenters import Outcome
from tests.api.fhir.examples import BCCT, UCUM, code_of, components_of
from tests.clinical.markings import FIVE_POINTS
from tests.factories import ACTOR, assess, fresh


@pytest.fixture
def read(fhir):
    return lambda assessment: fhir.read(f"Observation/{assessment.public_id}")


def notes(observation):
    return [note["text"] for note in observation["note"]]


def test_an_assessment_is_an_observation_whose_references_resolve(fhir, read):
    observation = read(assess(operator="ana", treated_side="left", bad=30, notes="Seroma"))
    assert (observation["status"], observation["effectiveDateTime"]) == ("final", "2024-03-14")
    assert code_of(observation["valueCodeableConcept"]) == "good"
    assert code_of(observation["bodySite"]) == "80248007"
    assert observation["performer"] == [{"display": "ana"}]
    assert observation["note"][-1] == {"text": "Seroma"}
    values = components_of(observation)
    assert values["lbc"] == {"value": 1.2, "unit": "cm", "system": UCUM, "code": "cm"}
    assert (values["bad"]["code"], values["scar"]["code"]) == ("cm2", "1")
    assert values["score"]["value"] == pytest.approx(1.706)

    assert fhir.read(observation["subject"]["reference"])["identifier"] == [{"value": "P1"}]
    assert (
        fhir.read(observation["device"]["reference"])["deviceName"][0]["name"] == "published-rule"
    )
    (entry,) = fhir.read(f"CodeSystem?url={BCCT}")["entry"]
    assert fhir.read(entry["fullUrl"])["url"] == observation["code"]["coding"][0]["system"]


def test_every_measure_has_a_code_and_a_unit_and_zero_is_a_value(read):
    values = components_of(read(assess(**dict.fromkeys(MEASURES, 0))))
    assert [values[name]["value"] for name in MEASURES] == [0] * len(MEASURES)


def test_a_predicted_grade_and_a_reference_grade_have_different_codes(read):
    observation = read(assess(grade="poor"))
    assert code_of(observation["code"]) == "predicted-grade"
    assert code_of(observation["valueCodeableConcept"]) == "good"
    assert code_of(components_of(observation)["reference-grade"]) == "poor"


def test_the_panels_mean_that_made_the_grade_stands_beside_the_operators_score(read):
    assessment = assess()
    set_panel_results(actor=ACTOR, results={assessment.visit: {"panel_scar": 2.5}})
    values = components_of(read(assessment))
    assert (values["scar"]["value"], values["panel-scar"]["value"]) == (1, 2.5)


def test_the_warnings_of_the_page_travel_with_the_grade(read):
    assessment = assess(lbc=0.4, surgery_date=date(2024, 1, 1))
    observation = read(assessment)
    assert [code_of(each) for each in observation["interpretation"]] == ["borderline", "early"]
    assert set(notes(observation)) > set(Outcome(assessment).warnings) > set()
    for words in ("Borderline", "under 12 months", "Coding assumed"):
        assert words in " ".join(notes(observation))
    assert "interpretation" not in read(assess("P2"))


def test_a_doubtful_marking_is_queried_beside_the_grade(read):
    x, y = FIVE_POINTS["scale_mark"]
    tilted = FIVE_POINTS | {"scale_mark": [x + y / 4, y]}
    assert "not straight below" in " ".join(notes(read(assess(lbc=None, landmarks=tilted))))


@pytest.mark.parametrize(
    ("values", "code", "reason"),
    [
        ({"lbc": None}, "not-performed", "For a grade, add LBC."),
        ({"treated_side": "both"}, "not-applicable", "Both breasts had been operated on"),
        ({"surgery_date": date(2024, 4, 1)}, "not-applicable", "before the day of surgery"),
    ],
)
def test_it_says_why_there_is_no_grade(read, values, code, reason):
    observation = read(assess(**values))
    assert code_of(observation["dataAbsentReason"]) == code
    assert reason in observation["dataAbsentReason"]["text"]
    assert "device" not in observation


def test_status_and_version_follow_a_correction_and_a_withdrawal(fhir, read):
    assessment, why = assess(), {"actor": ACTOR, "reason": "A slip"}
    address = f"Observation/{assessment.public_id}"

    def has(status):
        assert read(assessment)["status"] == status
        assert fhir.ids(f"Observation?status={status}") == [str(assessment.public_id)]
        assert fhir.ids(f"Observation?status:not={status}") == []

    has("final")
    correct_assessment(assessment=assessment, revision=1, values={"lbc": 5}, **why)
    has("amended")
    assert fhir.get(address)["ETag"] == fhir.get(f"{address}/_history/2")["ETag"] == 'W/"2"'
    assert fhir.get(f"{address}/_history/1").status_code == 404
    withdraw_assessment(assessment=fresh(assessment), revision=2, **why)
    has("entered-in-error")
    assert "withdrawn" in read(assessment)["dataAbsentReason"]["text"]


def test_a_merged_patients_id_leads_to_the_record_that_replaced_hers(fhir):
    assessments = [assess(name, visit=name) for name in "ABC"]
    first, second, last = (each.visit.patient for each in assessments)
    old, kept = (f"Patient/{each.public_id}" for each in (first, last))
    merge_patients(actor=ACTOR, duplicate=first, into=second, reason="One person")
    merge_patients(actor=ACTOR, duplicate=second, into=last, reason="One person")
    assess("Another")

    assert fhir.read(old)["active"] is False
    assert fhir.read(old)["link"] == [{"other": {"reference": kept}, "type": "replaced-by"}]
    assert {"other": {"reference": old}, "type": "replaces"} in fhir.read(kept)["link"]
    assert fhir.ids(f"Observation?patient={old}") == [str(each.public_id) for each in assessments]


def test_the_demonstrations_records_are_labelled_as_test_data(read, settings):
    assert "security" not in read(assess())["meta"]
    settings.DEMO = True
    assert read(assess())["meta"]["security"][0]["code"] == "HTEST"


def test_a_model_that_cannot_grade_is_no_device(fhir):
    definition = versions.definition(
        kind="multiclass", features=["lbc"], parameters={}, rule=None, summary={}
    )
    model = versions.create_version(
        actor=ACTOR, title="For comparison", origin=Origin.TRAINED, definition=definition
    )
    assert fhir.get(f"Device/{model.public_id}").status_code == 404


def test_an_erased_patient_and_her_observations_are_gone(fhir):
    assessment = assess()
    patient = assessment.visit.patient
    erase_patient(actor=ACTOR, patient=patient)
    assert fhir.get(f"Patient/{patient.public_id}").status_code == 410
    assert fhir.get(f"Observation/{assessment.public_id}").status_code == 410
