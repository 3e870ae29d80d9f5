"""The ways to two visits side by side, where there are two."""

from django import template
from django.urls import reverse

from bcct_app.accounts.models import User
from bcct_app.pages.side_by_side import choosing
from bcct_app.patients.models import Assessment, Patient

register = template.Library()


@register.simple_tag
def side_by_side_url(user: User, patient: Patient, assessment: Assessment | None = None) -> str:
    """With an assessment, of its visit and the one before. Empty if there is no such pair."""
    if assessment:
        patient = assessment.visit.patient
    candidates = choosing.candidates_of(user, patient)
    if not assessment:
        return reverse("side_by_side", args=[patient.public_id]) if len(candidates) > 1 else ""
    if pair := choosing.with_visit_before(candidates, assessment):
        query = choosing.query_for(pair, assessment)
        return reverse("side_by_side", args=[patient.public_id], query=query)
    return ""
