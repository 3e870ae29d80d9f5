"""The codes that resources use, and the CodeSystem that defines our own."""

from typing import Any

from bcct_app.clinical.eligibility import Side, Standing
from bcct_app.clinical.harris import GRADES
from bcct_app.clinical.measures import MEASURES, SCORES
from bcct_app.patients.fields import LABELS

Json = dict[str, Any]

# A URN, because it has to be the same at every installation for ever, and needs no domain.
BCCT = "urn:uuid:75d6b0f3-05f5-45ce-8f23-53489b81e202"
SNOMED = "http://snomed.info/sct"
URI = "urn:ietf:rfc:3986"
STATUSES = "http://hl7.org/fhir/observation-status"
CATEGORIES = "http://terminology.hl7.org/CodeSystem/observation-category"
ABSENCES = "http://terminology.hl7.org/CodeSystem/data-absent-reason"
# Senders still use the address that it had before R4.
IDENTIFIER_TYPES = ("http://terminology.hl7.org/CodeSystem/v2-0203", "http://hl7.org/fhir/v2/0203")
TEST_DATA = {"system": "http://terminology.hl7.org/CodeSystem/v3-ActReason", "code": "HTEST"}

PREDICTED = "predicted-grade"
CATEGORY = "exam"
BODY_SITES: dict[str, tuple[str, str]] = {
    Side.LEFT: ("80248007", "Left breast structure"),
    Side.RIGHT: ("73056007", "Right breast structure"),
    Side.BOTH: ("63762007", "Both breasts"),
}
# The components that a sender may give, each with the flat field that it holds.
FIELDS = {name: name for name in MEASURES} | {
    "reference-grade": "grade",
    "patient-opinion": "patient_opinion",
    "visit": "visit",
    "surgery-date": "surgery_date",
    "radiotherapy-end": "radiotherapy_end",
}

# Each code's display and definition.
_CONCEPTS: dict[str, tuple[str, str]] = {
    PREDICTED: (
        "Predicted Harris grade",
        "The aesthetic result of breast conserving treatment, as a model grades it from measures.",
    ),
    "reference-grade": (
        "Reference Harris grade",
        "The grade that a panel or a clinician gave. Models are trained on it.",
    ),
    "patient-opinion": (LABELS["patient_opinion"], "The grade that the patient gave."),
    "visit": (LABELS["visit"], "The unit's name for the occasion, such as “year 1”."),
    "surgery-date": (LABELS["surgery_date"], "The day of the breast conserving operation."),
    "radiotherapy-end": (LABELS["radiotherapy_end"], "The last day of radiotherapy."),
    "score": ("Model's score", "Higher is worse. Scores of different models do not compare."),
    "borderline": ("Borderline", "The score is close to the threshold between two grades."),
    "early": ("Early", Standing.EARLY.explanation),
    **{grade.value: (grade.label, grade.definition) for grade in GRADES},
    **{name: (measure.title, measure.help) for name, measure in MEASURES.items()},
    **{
        f"panel-{name}": (
            f"{MEASURES[name].title}, panel's mean",
            f"Where it is present, a model is given it in place of {name}.",
        )
        for name in SCORES
    },
}


def concept(code: str) -> Json:
    """One of our own codes, as a CodeableConcept."""
    display, _ = _CONCEPTS[code]
    return coded(BCCT, code, display)


def coded(system: str, code: str, display: str) -> Json:
    return {"coding": [{"system": system, "code": code, "display": display}], "text": display}


def code_system() -> Json:
    return {
        "resourceType": "CodeSystem",
        "id": "bcct",
        "url": BCCT,
        "name": "BCCT",
        "title": "Aesthetic result of breast cancer conservative treatment",
        "status": "active",
        "description": "The grades of the Harris scale, and the measures that predict them.",
        "caseSensitive": True,
        "content": "complete",
        "count": len(_CONCEPTS),
        "concept": [
            {"code": code, "display": display, "definition": definition}
            for code, (display, definition) in _CONCEPTS.items()
        ],
    }
