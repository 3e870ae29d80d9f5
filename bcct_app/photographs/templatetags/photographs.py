"""What the patient's, the result and the entry pages need to know of photographs."""

from django import template
from django.urls import reverse

from bcct_app.clinical import plausibility
from bcct_app.patients.models import Assessment, Patient
from bcct_app.photographs import consent
from bcct_app.photographs.models import Consent, Purpose, View

register = template.Library()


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
    photographs = consent.viewable(Purpose.CARE).filter(view=View.FRONT)
    if assessment.landmarks:
        marked_on = assessment.landmarks.get("photograph")
        photographs = photographs.filter(
            public_id=marked_on, visit__patient=assessment.visit.patient
        )
    else:
        photographs = photographs.filter(visit=assessment.visit)
    latest = photographs.order_by("-pk").values_list("public_id", flat=True)[:1]
    return reverse("edit_marking", args=[assessment.public_id, *latest])


@register.filter
def marking_queries(assessment: Assessment) -> list[str]:
    return list(plausibility.queries(assessment.landmarks)) if assessment.landmarks else []
