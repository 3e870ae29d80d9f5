"""Whether a posted Observation means what BCCT would store: one patient's measures, to grade."""

from bcct_app.api.fhir import labels, terminology
from bcct_app.api.fhir.elements import Element

_READ = (
    *("resourceType", "status", "code", "subject", "performer", "bodySite", "note", "component"),
    *("effectiveDateTime", "effectiveInstant", "effectivePeriod"),
)
# These say how the resource came about, and leave the measures what they are.
_NOT_KEPT = (
    *("meta", "language", "text", "contained", "identifier", "category", "issued", "encounter"),
    *("basedOn", "partOf", "derivedFrom", "method", "device", "dataAbsentReason"),
)
# What the sender makes of a value. A component may have these too.
COMMENTARY = ("interpretation", "referenceRange")

_NOT_HER = "This says that something other than the patient was observed. BCCT grades only her."
_REFUSED = {
    "valueCodeableConcept": (
        "Leave the value out: BCCT predicts it. A grade that a panel or a clinician gave goes "
        "in a reference-grade component. Never send a model's grade there."
    ),
    "focus": _NOT_HER,
    "specimen": _NOT_HER,
    "hasMember": "BCCT would grade her without these members. Send each measure as a component.",
}
_FOCUS_EXTENSION = "http://hl7.org/fhir/StructureDefinition/observation-focusCode"


def require_a_request_for_a_grade(observation: Element) -> None:
    if observation["resourceType"].text() != "Observation":
        observation.refuse('Send one resource, whose resourceType is "Observation".')
    if observation["status"].text() != "final":
        observation["status"].refuse(
            "The status must be final. Correct or withdraw an assessment in BCCT or by its API."
        )
    for name, why in _REFUSED.items():
        if observation[name]:
            observation[name].refuse(why)
    observation.only(*_READ, *_NOT_KEPT, *COMMENTARY)
    observation["code"].code(terminology.BCCT, [terminology.PREDICTED])
    labels.check(observation["meta"])
    check_commentary(observation)
    for resource in observation["contained"].items():
        _check_contained(resource)
    for extension in observation["extension"].items():
        if extension["url"].text() == _FOCUS_EXTENSION:
            extension.refuse(_NOT_HER)
    if absence := observation["dataAbsentReason"]:
        # Any other reason, such as "error", disowns the observation.
        absence.code(terminology.ABSENCES, ["unknown", "temp-unknown"])
    narrative = observation["text"]
    if narrative and narrative["status"].text() not in ("generated", "extensions", "empty"):
        narrative.refuse("This narrative adds to the data. Send what it adds as a note.")


def check_commentary(part: Element) -> None:
    for reference_range in part["referenceRange"].items():
        reference_range.require_no_modifier()
    for interpretation in part["interpretation"].items():
        if {"<", ">"} & {coding["code"].text() for coding in interpretation["coding"].items()}:
            interpretation.refuse("A value that is off the scale is only a limit. Leave it out.")


def _check_contained(resource: Element) -> None:
    """It is not read, but what it says of itself may hold for the Observation too."""
    resource.require_no_modifier()
    labels.check(resource["meta"])
    if resource["contained"] or resource["entry"]:
        resource.refuse("A contained resource may not hold others. Leave it out.")
