"""Ids, identifiers and references."""

import re

from django.conf import settings
from django.db.models import Q

from bcct_app.api.fhir.terminology import Json
from bcct_app.audit.trail import Actor
from bcct_app.patients.models import Patient

# FHIR compares ids as text, so only the spelling that we give out is one of ours.
_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def identifier(patient: Patient) -> Json:
    return {"system": settings.FHIR_IDENTIFIER_SYSTEM, "value": patient.identifier}


def has_id(id: str) -> Q:
    return Q(public_id__in=[id] if _ID.fullmatch(id) else [])


def patient_with_id(actor: Actor, id: str) -> Patient | None:
    """The patient who has this id, or into whose record it was merged."""
    if not _ID.fullmatch(id):
        return None
    patients = Patient.objects.visible_to(actor)
    return (
        patients.filter(public_id=id).first()
        # As text, because SQLite cannot look inside a JSON array.
        or patients.filter(merged_ids__icontains=id).first()
    )


def patient_at(actor: Actor, reference: str, base: str) -> Patient | None:
    """A reference to another server means none of ours, whatever its id."""
    kind, _, id = reference.removeprefix(base).partition("/")
    if kind != "Patient":
        return None
    return patient_with_id(actor, id.partition("/_history/")[0])
