"""Recording an assessment from a posted Observation."""

from collections.abc import Iterator
from datetime import date
from typing import Any, NamedTuple

from django.conf import settings
from django.core.exceptions import ValidationError

from bcct_app.api.fhir import identities, quantities, terminology, times
from bcct_app.api.fhir.elements import Element
from bcct_app.audit.trail import Actor
from bcct_app.clinical.harris import GRADES
from bcct_app.clinical.measures import MEASURES
from bcct_app.patients import fields
from bcct_app.patients.actions.assessments import record_assessment
from bcct_app.patients.actions.locks import lock_patient
from bcct_app.patients.fields import FlatRecord
from bcct_app.patients.models import Assessment, Source

_READ = ("status", "code", "subject", "effectiveDateTime", "performer", "bodySite", "note")
# These file the resource at its sender, and say nothing about the patient's result.
_IGNORED = ("id", "meta", "language", "text", "identifier", "category", "issued", "encounter")
_NEEDS_CENTRE = (
    "She is new, and this key has several centres. Store her first, with her centre, by a POST to "
    "/api/v1/patients/."
)

# A flat field, its value, and the element that gave it.
Finding = tuple[str, Any, Element]


class Posted(NamedTuple):
    values: FlatRecord
    paths: dict[str, str]  # Each one's place in the resource.


def read_observation(actor: Actor, resource: Any, base: str) -> Posted:
    """Call it in the transaction that records it, since it may lock the patient."""
    posted = Posted({}, {})
    for name, value, element in _findings(actor, Element(resource, "Observation"), base):
        if name in posted.values:
            element.refuse(f"{fields.LABELS[name]} is given twice. Send one value.")
        posted.values[name], posted.paths[name] = value, element.path
    return posted


def record_observation(*, actor: Actor, posted: Posted) -> tuple[Assessment, bool]:
    """As `record_assessment`, but each fault is named by its place in the resource."""
    try:
        return record_assessment(actor=actor, values=posted.values, grade_source=Source.IMPORT)
    except ValidationError as error:
        if not hasattr(error, "error_dict"):
            raise
        if "centre" in error.message_dict:
            raise ValidationError({posted.paths["patient_id"]: _NEEDS_CENTRE}) from error
        faults = error.message_dict.items()
        by_path = {posted.paths.get(name, "Observation"): why for name, why in faults}
        raise type(error)(by_path) from error


def _findings(actor: Actor, observation: Element, base: str) -> Iterator[Finding]:
    _require_a_request_for_a_grade(observation)
    yield "patient_id", _patient(actor, observation["subject"], base), observation["subject"]
    if effective := observation["effectiveDateTime"]:
        yield "assessed_on", _day(effective), effective
    for performer in observation["performer"].items():
        who = performer.only("display", "reference", "type", "identifier")["display"]
        if not who.text().strip():
            who.refuse("Give the name of whoever measured: it tells two assessments apart.")
        yield "operator", who.text(), performer
    if site := observation["bodySite"]:
        sides = {code: side for side, (code, _) in terminology.BODY_SITES.items()}
        yield "treated_side", sides[site.code(terminology.SNOMED, sides)], site
    if notes := observation["note"].items():
        yield "notes", "\n\n".join(map(_note, notes)), observation["note"]
    for component in observation["component"].items():
        name = terminology.FIELDS[component["code"].code(terminology.BCCT, terminology.FIELDS)]
        yield name, _value(name, component), component


def _require_a_request_for_a_grade(observation: Element) -> None:
    if observation["resourceType"].text() != "Observation":
        observation.refuse('Send one resource, whose resourceType is "Observation".')
    if observation["status"].text() != "final":
        observation["status"].refuse(
            "The status must be final. Correct or withdraw an assessment in BCCT or by its API."
        )
    if grade := observation["valueCodeableConcept"]:
        grade.refuse(
            "Leave the value out: BCCT predicts it. A grade that a panel or a clinician gave goes "
            "in a reference-grade component. Never send a model's grade there."
        )
    observation.only("resourceType", *_READ, "component", *_IGNORED)
    observation["code"].code(terminology.BCCT, [terminology.PREDICTED])
    # A security label can restrict who may read it, or mark it as test data.
    observation["meta"].only("versionId", "lastUpdated", "source", "profile", "tag")
    if observation["text"] and observation["text"]["status"].text() not in ("generated", "empty"):
        observation["text"].refuse("This narrative adds to the data. Send what it adds as a note.")


def _patient(actor: Actor, subject: Element, base: str) -> str:
    """Her identifier."""
    subject.only("reference", "type", "identifier", "display")
    if subject["type"].text() not in ("", "Patient"):
        subject["type"].refuse("The subject must be a Patient.")
    identifier = _identifier(subject["identifier"])
    if not (reference := subject["reference"]):
        return identifier
    patient = identities.patient_at(actor, reference.text(), base)
    if patient is None:
        reference.refuse("No patient here has that id. Leave it out, and give subject.identifier.")
    # Locked, or a merge or an erasure just now would leave her identifier to a new patient.
    patient = lock_patient(patient)
    if identifier not in ("", patient.identifier):
        subject.refuse("The reference and the identifier do not name the same patient.")
    return patient.identifier


def _identifier(identifier: Element) -> str:
    identifier.only("system", "value", "use", "type", "assigner")
    ours = settings.FHIR_IDENTIFIER_SYSTEM
    if identifier["system"].text() not in ("", ours):
        identifier["system"].refuse(
            "The same number in another system may be another patient. "
            + (
                f"Send her identifier in {ours}."
                if ours
                else "If BCCT's identifiers belong to this one, set BCCT_FHIR_IDENTIFIER_SYSTEM "
                "to it, or leave the system out."
            )
        )
    return identifier["value"].text()


def _note(note: Element) -> str:
    note.only("text", "authorString", "time")
    signature = ", ".join(filter(None, (note["authorString"].text(), note["time"].text())))
    return note["text"].text() + (f" ({signature})" if signature else "")


def _value(name: str, component: Element) -> Any:
    def sole(kind: str) -> Element:
        if not component.only("code", kind)[kind]:
            component.refuse(f"Give {kind}, or leave the component out.")
        return component[kind]

    if component["dataAbsentReason"]:
        sole("dataAbsentReason")
        return None
    if name in MEASURES:
        if component["valueInteger"] and not MEASURES[name].unit:
            return sole("valueInteger").number()
        return quantities.read_quantity(sole("valueQuantity"), MEASURES[name])
    if name in fields.JUDGEMENTS:
        return sole("valueCodeableConcept").code(terminology.BCCT, GRADES)
    return sole("valueString").text() if name == "visit" else _day(sole("valueDateTime"))


def _day(element: Element) -> date:
    try:
        return times.read_day(element.text())
    except ValueError:
        element.refuse(
            "Give a day, as 2024-03-14, or a time with its offset: 2024-03-14T09:30:00Z."
        )
