from bcct_app.patients.models import Assessment
from tests.api.fhir.examples import components_of, observation
from tests.factories import correct, correct_her, fresh


def test_fhir_neither_gives_nor_disturbs_variables_and_bcct_cores_grade(fhir, age, fibrosis):
    sent = observation()
    created = fhir.post(sent).json()
    assessment = Assessment.objects.get()
    correct(assessment, visit_fibrosis="Mild", bcct_core_grade="poor")
    patient = correct_her(assessment.visit.patient, patient_age=61)

    assert components_of(fhir.read(f"Observation/{created['id']}")) == components_of(created)
    assert "patient_age" not in str(fhir.read(f"Patient/{patient.public_id}"))
    assert fhir.post(sent).status_code == 200
    after = fresh(assessment)
    assert (after.bcct_core_grade, after.visit.variables) == ("poor", {"visit_fibrosis": "Mild"})
