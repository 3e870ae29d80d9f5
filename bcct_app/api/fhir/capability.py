"""What this server can do, as a CapabilityStatement."""

from collections.abc import Mapping

from bcct_app.api.fhir import parameters
from bcct_app.api.fhir.parameters import Parameter
from bcct_app.api.fhir.protocol import MEDIA_TYPE
from bcct_app.api.fhir.terminology import Json
from bcct_app.audit.trail import ANONYMOUS

LAST_CHANGED = "2026-12-25"


def statement(base: str) -> Json:
    return {
        "resourceType": "CapabilityStatement",
        "name": "BCCT",
        "status": "active",
        "date": LAST_CHANGED,
        "kind": "instance",
        "software": {"name": "BCCT"},
        "implementation": {
            "description": "Grades the aesthetic result of breast cancer conservative treatment.",
            "url": base.removesuffix("/"),
        },
        "fhirVersion": "4.0.1",
        "format": [MEDIA_TYPE, "json"],
        "rest": [
            {
                "mode": "server",
                "documentation": "A search parameter that is unknown or empty is an error.",
                "security": {"description": "Send an API key as `Authorization: Bearer KEY`."},
                "resource": [
                    _record("Patient", parameters.of_patient(ANONYMOUS)),
                    _record("Observation", parameters.of_observation(ANONYMOUS, base), "create"),
                    _resource("Device", "read"),
                    _resource("CodeSystem", "read", "search-type")
                    | {"searchParam": [{"name": "url", "type": "uri"}]},
                ],
            }
        ],
    }


def _record(kind: str, searchable: Mapping[str, Parameter], *more: str) -> Json:
    return _resource(kind, "read", "vread", "search-type", *more) | {
        "versioning": "versioned",
        "readHistory": False,
        # Modifiers and chains are not parameters of their own.
        "searchParam": [
            {"name": name, "type": parameter.type}
            for name, parameter in searchable.items()
            if name.isidentifier()
        ],
    }


def _resource(kind: str, *interactions: str) -> Json:
    return {"type": kind, "interaction": [{"code": code} for code in interactions]}
