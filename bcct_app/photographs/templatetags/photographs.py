"""What the patient's, the result and the entry pages need to know of photographs."""

from django import template
from django.urls import reverse

from bcct_app.patients.models import Assessment, Patient
from bcct_app.patients.wording import how_marked
from bcct_app.photographs import consent, measured
from bcct_app.photographs.models import Consent, Purpose

register = template.Library()
register.filter(measured.assessments_marked_on)
register.filter(measured.photographs_of)
register.filter(how_marked)


@register.filter
def decisions(patient: Patient) -> list[tuple[Purpose, Consent | None]]:
    return [(purpose, consent.decision(patient, purpose)) for purpose in Purpose]


@register.filter
def in_words(decision: Consent | None) -> str:
    return "Not asked" if not decision else "She consents" if decision.given else "No consent"


@register.simple_tag
def merged_consents(*merging: Patient) -> list[tuple[Purpose, list[Consent | None]]]:
    """Each record's decision and then the one that will stand, where she has been asked at all."""
    found = {purpose: [consent.decision(each, purpose) for each in merging] for purpose in Purpose}
    return [(p, [*both, consent.prevailing(both)]) for p, both in found.items() if any(both)]


@register.filter
def marking_url(assessment: Assessment) -> str:
    """On the photograph that was marked, or else the visit's latest, or else a local one."""
    if assessment.landmarks:
        photograph = measured.marked_photograph(assessment)
    else:
        photograph = measured.latest_frontal(assessment.visit)
    if photograph:
        return reverse("edit_marking", args=[assessment.public_id, photograph.public_id])
    return reverse("edit_marking", args=[assessment.public_id])
