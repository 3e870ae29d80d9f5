"""Whom a posted Observation is about. The same number in another numbering is someone else."""

import re

from django.conf import settings
from django.utils import timezone

from bcct_app.api.fhir import identities, terminology, times
from bcct_app.api.fhir.elements import Element
from bcct_app.audit.trail import Actor
from bcct_app.patients.actions.locks import lock_patient

# HL7's types for a hospital's own number, and for others that a unit may know its patients by.
_HOSPITAL_TYPES = ("MR", "MRN", "PI")
_PERSONAL_TYPES = ("MRT", "NH", "NI", "HC", "JHN", "PE", "PN", "PT")
# How a sender's own code or text says that it is a patient number, and that it is none.
_OUR_TYPE = re.compile(
    r"MRN?|PI|(medical record|hospital|patient|study|trial|subject)"
    r"( (number|no\.?|id|identifier))?",
    re.IGNORECASE,
)
_ANOTHER_TYPE = re.compile(
    r"\b(SSN?|PPN|DL|VN|AN|ACSN|(?i:passport|social security|driver|driving|insurance|visit"
    r"|encounter|episode|account|accession|order|specimen))\b"
)
_TEMPORARY = (
    "This patient number was sent as temporary. Put her lasting one in her record before it is "
    "given to someone else."
)


def identifier_of(actor: Actor, subject: Element, base: str) -> str:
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


def doubts(subject: Element) -> list[str]:
    is_temporary = subject["identifier"]["use"].text() == "temp"
    return [_TEMPORARY] if is_temporary and not subject["reference"] else []


def _identifier(identifier: Element) -> str:
    identifier.only("system", "value", "use", "type", "period", "assigner")
    _check_system(identifier["system"])
    _check_type(identifier["type"], has_our_system=bool(identifier["system"].text()))
    _check_period(identifier["period"])
    if identifier["use"].text().lower() == "old":
        identifier["use"].refuse(
            "An old number may be another patient's by now. Send her current identifier."
        )
    return identifier["value"].text()


def _check_system(system: Element) -> None:
    ours = settings.FHIR_IDENTIFIER_SYSTEM
    if system.text() in ("", ours):
        return
    doubt = "The same number in another system may be another patient."
    if ours:
        system.refuse(f"{doubt} Send her identifier in {ours}.")
    system.refuse(
        f"{doubt} If BCCT's identifiers belong to this one, set BCCT_FHIR_IDENTIFIER_SYSTEM "
        "to it, or leave the system out."
    )


def _check_type(kind: Element, *, has_our_system: bool) -> None:
    """HL7's codes decide, since any others translate them. Failing all codes, the text does."""
    if not kind.value:
        return
    codings = kind["coding"].items()
    standard = [each for each in codings if each["system"].text() in terminology.IDENTIFIER_TYPES]
    named = {each["code"].text() for each in standard or codings} or {kind["text"].text()}
    ours = settings.FHIR_IDENTIFIER_TYPES or _HOSPITAL_TYPES
    if settings.FHIR_IDENTIFIER_TYPES:
        is_ours = named <= {*ours}
    elif standard:
        is_ours = named <= {*ours, *(_PERSONAL_TYPES if has_our_system else ())}
    else:
        words = [*named, kind["text"].text(), *(each["display"].text() for each in codings)]
        is_another = any(map(_ANOTHER_TYPE.search, words))
        # Without a system, only the type says which numbering this is, so it has to be understood.
        is_ours = not is_another and (has_our_system or any(map(_OUR_TYPE.fullmatch, words)))
    if not is_ours:
        kind.refuse(
            "The same number of another type may be another patient. Send her identifier of type "
            f"{' or '.join(ours)}. If BCCT's identifiers are of this type, name it in "
            "BCCT_FHIR_IDENTIFIER_TYPES."
        )


def _check_period(period: Element) -> None:
    """Today counts, not the visit's day: a number that has lapsed may have been given out again."""
    start, end, now = period.only("start", "end")["start"], period["end"], timezone.now()
    try:
        is_to_come = start and times.instant(times.Span.parse(start.text()).start) > now
        has_ended = end and times.instant(times.Span.parse(end.text()).end) <= now
    except ValueError:
        period.refuse("Give the start and the end as dates, such as 2024-03-14.")
    if is_to_come or has_ended:
        period.refuse("This number is not hers at present. Send her current identifier.")
