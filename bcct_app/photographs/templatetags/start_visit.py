"""What the button that starts a visit needs to know."""

from django import template

from bcct_app.patients.models import Patient
from bcct_app.photographs import consent, pictures
from bcct_app.photographs.models import Consent, Purpose

register = template.Library()


@register.filter
def consent_to_care(patient: Patient) -> Consent | None:
    return consent.decision(patient, Purpose.CARE)


@register.simple_tag
def most_megabytes() -> int:
    return pictures.MOST_MEGABYTES
