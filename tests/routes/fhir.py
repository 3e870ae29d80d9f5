from bcct_app.grading.models import ModelVersion
from tests.routes import ANYONE, KEY, NOWHERE

TABLE = {
    "/fhir/metadata": ANYONE,
    "/fhir/CodeSystem": ANYONE,
    "/fhir/CodeSystem/bcct": ANYONE,
    "/fhir/Device/{device}": KEY,
    "/fhir/Patient": KEY,
    "/fhir/Patient/": KEY,
    "/fhir/Patient/_search": KEY,
    "/fhir/Patient/{patient}": KEY,
    "/fhir/Patient/{patient}/_history/{patient_version}": KEY,
    "/fhir/Observation": KEY,
    "/fhir/Observation/": KEY,
    "/fhir/Observation/_search": KEY,
    "/fhir/Observation/{assessment}": KEY,
    "/fhir/Observation/{assessment}/_history/{assessment_version}": KEY,
    "/fhir": NOWHERE,
    "/fhir/": NOWHERE,
    "/fhir/Encounter": NOWHERE,
}


def objects(world):
    for name in ("patient", "assessment"):
        world[name].refresh_from_db()
    return {
        "device": ModelVersion.objects.first().public_id,
        "patient_version": world["patient"].revision,
        "assessment_version": world["assessment"].revision,
    }
