"""Checking a resource with fhir.resources, and against the rules that it leaves out."""

from fhir.resources.R4B import get_fhir_model_class

from bcct_app.api.fhir.terminology import BCCT, code_system

DISPLAYS = {each["code"]: each["display"] for each in code_system()["concept"]}


def validate(resource):
    get_fhir_model_class(resource["resourceType"]).model_validate(resource)
    for part in parts(resource):
        assert part not in (None, "", [], {})
        if isinstance(part, dict) and part.get("system") == BCCT:
            assert DISPLAYS[part["code"]] == part["display"]
        if isinstance(part, dict) and part.get("resourceType") == "Observation":
            assert ("valueCodeableConcept" in part) != ("dataAbsentReason" in part)  # obs-6
            assert part["code"] not in [each["code"] for each in part.get("component", [])]  # obs-7
    return resource


def parts(value):
    yield value
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from parts(each)
