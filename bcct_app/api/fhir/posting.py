"""Recording an assessment from a posted Observation."""

from collections.abc import Iterator
from datetime import date
from typing import Any, NamedTuple

from django.core.exceptions import ValidationError

from bcct_app.api.fhir import meaning, quantities, subjects, terminology, times
from bcct_app.api.fhir.elements import Element
from bcct_app.audit.trail import Actor
from bcct_app.clinical.harris import GRADES
from bcct_app.clinical.measures import MEASURES
from bcct_app.patients import fields
from bcct_app.patients.actions.assessments import record_assessment
from bcct_app.patients.fields import FlatRecord
from bcct_app.patients.models import Assessment, Source

_NEEDS_CENTRE = (
    "She is new, and this key has several centres. Store her first, with her centre, by a POST to "
    "/api/v1/patients/."
)

# A flat field, its value, and the element that gave it.
Finding = tuple[str, Any, Element]


class Posted(NamedTuple):
    values: FlatRecord
    paths: dict[str, str]  # Each one's place in the resource.
    doubts: list[str]


def read_observation(actor: Actor, resource: Any, base: str) -> Posted:
    """Call it in the transaction that records it, since it may lock the patient."""
    observation, posted = Element(resource, "Observation"), Posted({}, {}, [])
    for name, value, element in _findings(actor, observation, base):
        if name in posted.values:
            element.refuse(f"{fields.LABELS[name]} is given twice. Send one value.")
        posted.values[name], posted.paths[name] = value, element.path
    posted.doubts.extend(subjects.doubts(observation["subject"]))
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
    meaning.require_a_request_for_a_grade(observation)
    subject = observation["subject"]
    yield "patient_id", subjects.identifier_of(actor, subject, base), subject
    for effective in filter(
        None, (observation["effectiveDateTime"], observation["effectiveInstant"])
    ):
        yield "assessed_on", _day(effective), effective
    if period := observation["effectivePeriod"]:
        yield "assessed_on", _one_day(period), period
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


def _note(note: Element) -> str:
    note.only("text", "authorString", "authorReference", "time")
    author = note["authorString"].text() or note["authorReference"]["display"].text()
    signature = ", ".join(filter(None, (author, note["time"].text())))
    return note["text"].text() + (f" ({signature})" if signature else "")


def _value(name: str, component: Element) -> Any:
    def sole(kind: str) -> Element:
        if not component.only("code", kind, *meaning.COMMENTARY)[kind]:
            component.refuse(f"Give {kind}, or leave the component out.")
        return component[kind]

    meaning.check_commentary(component)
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


def _one_day(period: Element) -> date:
    period.only("start", "end")
    days = {_day(period[side]) for side in ("start", "end") if period[side]}
    if len(days) != 1:
        period.refuse("A visit has one day. Give a period within it, or effectiveDateTime.")
    return days.pop()


def _day(element: Element) -> date:
    try:
        return times.read_day(element.text())
    except ValueError:
        element.refuse(
            "Give a day, as 2024-03-14, or a time with its offset: 2024-03-14T09:30:00Z."
        )
