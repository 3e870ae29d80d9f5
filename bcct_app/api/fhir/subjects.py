"""Whom a posted Observation is about. The same number in another numbering is someone else."""

from django.conf import settings
from django.utils import timezone

from bcct_app.api.fhir import identities, terminology, times
from bcct_app.api.fhir.elements import Element
from bcct_app.audit.trail import Actor
from bcct_app.patients.actions.locks import lock_patient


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


def _identifier(identifier: Element) -> str:
    identifier.only("system", "value", "use", "type", "period", "assigner")
    _check_system(identifier["system"])
    _check_type(identifier["type"])
    _check_period(identifier["period"])
    # Our system settles who gave the number out, and in what context it holds.
    has_our_system = bool(identifier["system"].text())
    use = identifier["use"].text()
    if use not in ("", "usual", "official") and not (use == "secondary" and has_our_system):
        identifier["use"].refuse(
            "An old, temporary or secondary number may be another patient's in BCCT. "
            "Send her usual or official identifier."
        )
    if identifier["assigner"] and not has_our_system:
        identifier["assigner"].refuse(
            "BCCT cannot tell whether this assigner's numbers are its own. If they are, give the "
            "system that BCCT_FHIR_IDENTIFIER_SYSTEM names, or leave the assigner out."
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


def _check_type(kind: Element) -> None:
    """HL7's codes decide, since any others translate them. Failing all codes, the text does."""
    if not kind:
        return
    codings = kind.only("coding", "text")["coding"].items()
    standard = [each for each in codings if each["system"].text() == terminology.IDENTIFIER_TYPES]
    named = {each["code"].text() for each in standard or codings} or {kind["text"].text()}
    ours = settings.FHIR_IDENTIFIER_TYPES
    if not named <= {*ours}:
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
