"""Our records as FHIR resources."""

from collections.abc import Iterator
from datetime import date
from typing import Any

from django.conf import settings

from bcct_app.api.fhir import identities, terminology
from bcct_app.api.fhir.quantities import quantity
from bcct_app.api.fhir.terminology import Json, coded, concept
from bcct_app.api.rest.grades import graded
from bcct_app.clinical.measures import MEASURES
from bcct_app.core.models import Record
from bcct_app.grading import evidence
from bcct_app.grading.grader import Grader
from bcct_app.grading.models import ModelVersion
from bcct_app.patients import fields
from bcct_app.patients.models import Assessment, Patient
from bcct_app.patients.presenters import UNUSED_GRADE, Outcome


def patient(patient: Patient) -> Json:
    return _pruned(
        {
            **_head("Patient", patient),
            "identifier": [identities.identifier(patient)],
            "active": True,
            "link": [_link("replaces", id) for id in patient.merged_ids],
        }
    )


def merged_patient(id: str, into: Patient) -> Json:
    """All that is left of a merged record: the way to the one that replaced it."""
    link = _link("replaced-by", str(into.public_id))
    return {"resourceType": "Patient", "id": id, "active": False, "link": [link]}


def device(model: ModelVersion) -> Json:
    notes = [model.caveat, *evidence.standing_warnings(model), evidence.track_record(model)]
    return _pruned(
        {
            "resourceType": "Device",
            "id": str(model.public_id),
            "deviceName": [
                {"name": model.name, "type": "model-name"},
                {"name": model.title, "type": "user-friendly-name"},
            ],
            "type": {"text": "Software model that predicts the Harris grade"},
            "note": [{"text": note} for note in notes],
        }
    )


def observation(assessment: Assessment, grader: Grader) -> Json:
    """Fetch the assessment `for_grading`."""
    visit, outcome = assessment.visit, Outcome(assessment, grader)
    site = terminology.BODY_SITES.get(visit.patient.treated_side)
    return _pruned(
        {
            **_head("Observation", assessment),
            "identifier": [{"system": terminology.URI, "value": assessment.public_id.urn}],
            "status": _status(assessment),
            "category": [coded(terminology.CATEGORIES, terminology.CATEGORY, "Exam")],
            "code": concept(terminology.PREDICTED),
            "subject": {
                "reference": f"Patient/{visit.patient.public_id}",
                "identifier": identities.identifier(visit.patient),
            },
            "effectiveDateTime": visit.date and visit.date.isoformat(),
            "performer": [{"display": assessment.operator}],
            **_grade(outcome),
            "note": [
                *map(note, _cautions(outcome)),
                {"text": assessment.notes},
            ],
            "bodySite": site and coded(terminology.SNOMED, *site),
            "component": [
                {"code": concept(code), **value} for code, value in _components(assessment)
            ],
        }
    )


def note(caution: str) -> Json:
    return {"authorString": "BCCT", "text": caution}


def _status(assessment: Assessment) -> str:
    if assessment.withdrawn_at:
        return "entered-in-error"
    return "final" if assessment.revision == 1 else "amended"


def _grade(outcome: Outcome) -> Json:
    if not outcome.explanation:
        return {"dataAbsentReason": _absence(outcome.assessment) | {"text": outcome.why_ungraded}}
    result = outcome.explanation.result
    return {
        "valueCodeableConcept": concept(result.grade),
        "interpretation": [
            concept("borderline") if outcome.explanation.is_borderline else None,
            concept("early") if outcome.is_early else None,
        ],
        "device": {"reference": f"Device/{result.model.public_id}", "display": result.model.name},
    }


def _absence(assessment: Assessment) -> Json:
    if assessment.withdrawn_at:
        return coded(terminology.ABSENCES, "error", "Error")
    if assessment.visit.standing.is_graded:
        return coded(terminology.ABSENCES, "not-performed", "Not Performed")
    return coded(terminology.ABSENCES, "not-applicable", "Not Applicable")


def _cautions(outcome: Outcome) -> Iterator[str]:
    """In words, for the many systems that show notes but know none of our codes."""
    if outcome.assessment.visit.has_unused_grade:
        yield UNUSED_GRADE
    if not (explanation := outcome.explanation):
        return
    if explanation.is_borderline:
        yield " ".join(("Borderline.", *explanation.distances))
    yield from graded(outcome)["warnings"]
    if explanation.single_rater_note:
        yield explanation.single_rater_note


def _components(assessment: Assessment) -> Iterator[tuple[str, Json]]:
    visit, patient = assessment.visit, assessment.visit.patient
    dates = {"surgery_date": patient.surgery_date, "radiotherapy_end": patient.radiotherapy_end}
    values = fields.filled(fields.assessment_values(assessment) | dates)
    for code, name in terminology.FIELDS.items():
        if name in values:
            yield code, _value(name, values[name])
    for name, mean in visit.panel_scores.items():
        yield f"panel-{name}", _value(name, mean)
    if assessment.prediction:
        yield "score", {"valueQuantity": quantity(assessment.prediction.score)}


def _value(name: str, value: Any) -> Json:
    if name in MEASURES:
        return {"valueQuantity": quantity(value, MEASURES[name].unit)}
    if name in fields.JUDGEMENTS:
        return {"valueCodeableConcept": concept(value)}
    if isinstance(value, date):
        return {"valueDateTime": value.isoformat()}
    return {"valueString": value}


def _head(kind: str, record: Record) -> Json:
    updated = record.updated_at.isoformat(timespec="microseconds")
    meta: Json = {"versionId": str(record.revision), "lastUpdated": updated}
    if settings.DEMO:
        meta["security"] = [terminology.TEST_DATA]
    return {"resourceType": kind, "id": str(record.public_id), "meta": meta}


def _link(kind: str, id: str) -> Json:
    return {"other": {"reference": f"Patient/{id}"}, "type": kind}


def _pruned(value: Any) -> Any:
    """FHIR's JSON has no nulls, and no empty text, arrays or objects."""
    empty: tuple[Any, ...] = (None, "", [], {})
    if isinstance(value, dict):
        return {name: kept for name, each in value.items() if (kept := _pruned(each)) not in empty}
    if isinstance(value, list):
        return [kept for each in value if (kept := _pruned(each)) not in empty]
    return value
