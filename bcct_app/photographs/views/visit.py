"""Photograph and grade, with the patient in the room. Nothing is stored before the one save."""

import io
from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_GET, require_POST

from bcct_app.accounts.requests import UserRequest
from bcct_app.audit import trail
from bcct_app.core.access import CLINICIANS, allow
from bcct_app.core.pages import posted
from bcct_app.patients.actions.locks import lock_patient
from bcct_app.patients.models import Assessment, Patient
from bcct_app.photographs import consent, proposals
from bcct_app.photographs.drawings import Figure
from bcct_app.photographs.forms.photographs import FirstConsentForm
from bcct_app.photographs.forms.visit import RetakeForm, UnstoredTracingForm, VisitForm
from bcct_app.photographs.models import Purpose
from bcct_app.photographs.views import marking


@allow(CLINICIANS)
def photograph(request: UserRequest, public_id: UUID) -> HttpResponse:
    patient = get_object_or_404(Patient.objects.visible_to(request.user), public_id=public_id)
    today = patient.visits.filter(date=timezone.localdate()).order_by("pk").last()
    if request.method == "GET" and today:
        own = today.assessments.live().filter(operator=request.user.username).first()
        if own:
            return redirect("photograph_again", own.public_id)
    return _mark(request, VisitForm(request, patient, today))


@allow(CLINICIANS)
def photograph_again(request: UserRequest, public_id: UUID) -> HttpResponse:
    assessments = Assessment.objects.visible_to(request.user).for_grading()
    return _mark(request, RetakeForm(request, get_object_or_404(assessments, public_id=public_id)))


@allow(CLINICIANS)
def ask_consent(request: UserRequest, public_id: UUID) -> HttpResponse:
    patient = get_object_or_404(Patient.objects.visible_to(request.user), public_id=public_id)
    form = FirstConsentForm(posted(request))
    if form.is_valid():
        with form.catching_errors():
            _record_first_consent(request.user, patient, **form.cleaned_data)
            return redirect("photograph_visit", public_id)
    if not form.is_bound and consent.decision(patient, Purpose.CARE):
        return redirect("photograph_visit", public_id)
    trail.record_view(request.user, patient, "consent.viewed")
    context = {"patient": patient, "form": form}
    context["asks_review"] = consent.decision(patient, Purpose.REVIEW) is None
    return render(request, "photographs/first_consent.html", context)


@allow(CLINICIANS)
@require_POST
def trace(request: UserRequest) -> JsonResponse:
    """It stores nothing and names no patient, so it is not audited."""
    if not settings.PROPOSALS:
        raise Http404
    form = UnstoredTracingForm(request.POST, request.FILES)
    if not form.is_valid():
        return JsonResponse(form.errors, status=400)
    pixels = form.cleaned_data["picture"]
    return JsonResponse(proposals.for_unstored(pixels, form.known_points, form.dragged_points))


@allow(CLINICIANS)
@require_GET
def drawing(request: UserRequest) -> HttpResponse:
    """For a visitor to the demonstration, who has nobody to photograph."""
    side = "right" if request.GET.get("side") == "right" else "left"
    figure = Figure.measuring(lbc=1.8, bra=2.6, unr=2.1, scar=1, colour=1, treated_side=side)
    content = io.BytesIO()
    figure.draw().save(content, "JPEG", quality=90)
    return HttpResponse(content.getvalue(), content_type="image/jpeg")


@transaction.atomic
def _record_first_consent(
    actor: trail.Actor, patient: Patient, *, given: bool, review: bool
) -> None:
    """A yes from a page that was left open must not overrule a no that was recorded since."""
    patient = lock_patient(patient)
    if not given:
        consent.record_consent(actor=actor, patient=patient, purpose=Purpose.CARE, given=False)
        return
    for purpose in Purpose if review else [Purpose.CARE]:
        if consent.is_refused(patient, purpose):
            return
        consent.record_consent(actor=actor, patient=patient, purpose=purpose, given=True)


def _mark(request: UserRequest, form: VisitForm | RetakeForm) -> HttpResponse:
    patient = form.patient
    if request.method == "POST":
        return marking.respond(request, form, template="photographs/visit.html")
    if consent.is_refused(patient, Purpose.CARE):
        messages.info(request, "She does not consent to photographs being kept.")
        if form.assessment:
            return redirect("edit_marking", form.assessment.public_id)
        return redirect("mark", patient.public_id)
    if not consent.is_given(patient, Purpose.CARE):
        return redirect("first_consent", patient.public_id)
    trail.record_view(request.user, patient)
    return render(request, "photographs/visit.html", {"form": form, **marking.DESK})
