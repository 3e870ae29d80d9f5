from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import FileResponse, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_GET, require_POST

from bcct_app.accounts.requests import UserRequest
from bcct_app.audit import trail
from bcct_app.core.access import CLINICIANS, allow
from bcct_app.core.pages import posted
from bcct_app.patients import fields, showing
from bcct_app.patients.actions import visits
from bcct_app.patients.forms.patient import ReasonForm
from bcct_app.patients.models import Patient, Visit
from bcct_app.photographs import consent, pictures, storing, viewing
from bcct_app.photographs.forms.photographs import (
    ConsentForm,
    PreviewForm,
    RedatingForm,
    UploadForm,
)
from bcct_app.photographs.models import Photograph, Purpose
from bcct_app.photographs.views import htmx


@allow(CLINICIANS)
def add(request: UserRequest, public_id: UUID | None = None) -> HttpResponse:
    patient = (
        get_object_or_404(Patient.objects.visible_to(request.user), public_id=public_id)
        if public_id
        else None
    )
    return _upload(request, patient, {"assessed_on": timezone.localdate()})


@allow(CLINICIANS)
def add_to_visit(request: UserRequest, public_id: UUID) -> HttpResponse:
    visit = get_object_or_404(Visit.objects.visible_to(request.user), public_id=public_id)
    return _upload(request, visit.patient, {"assessed_on": visit.date, "visit": visit.label})


@allow(CLINICIANS)
@require_POST
def preview(request: UserRequest) -> HttpResponse:
    """The picture to crop on. It stores nothing and names no patient, so it is not audited."""
    form = PreviewForm(request.POST, request.FILES)
    if not form.is_valid():
        return JsonResponse({"refusal": form.errors["file"][0]}, status=422)
    return HttpResponse(form.cleaned_data["file"].content, content_type="image/jpeg")


@allow(CLINICIANS)
def gallery(request: UserRequest, public_id: UUID) -> HttpResponse:
    visit = get_object_or_404(Visit.objects.visible_to(request.user), public_id=public_id)
    trail.record_read(
        actor=request.user, action="visit.viewed", subject=visit, patient=visit.patient
    )
    context = {"visit": visit, "consents": consent.is_given(visit.patient, Purpose.CARE)}
    return render(request, "photographs/gallery.html", context)


@allow(CLINICIANS)
def redate(request: UserRequest, public_id: UUID) -> HttpResponse:
    visit = get_object_or_404(Visit.objects.visible_to(request.user), public_id=public_id)
    form = RedatingForm(posted(request), actor=request.user, moving=visit)
    if form.is_valid():
        with form.catching_errors():
            visits.redate_visit(
                actor=request.user,
                visit=visit,
                values=form.values,
                revision=form.cleaned_data["revision"],
                reason=form.cleaned_data["reason"],
            )
            messages.success(request, "Date and label saved.")
            return redirect(visit.patient)
    trail.record_read(
        actor=request.user, action="visit.viewed", subject=visit, patient=visit.patient
    )
    context = {
        "title": "Correct a visit's date or label",
        "caption": f"Patient {visit.patient.identifier}, {visit.title}",
        "lead": "Its photographs go with it, and so do any assessments, which are graded again.",
        "form": form,
        "button": "Save correction",
        "back": visit.patient.get_absolute_url(),
    }
    return render(request, "patients/form_page.html", context)


@allow(CLINICIANS)
@require_GET
def image(request: UserRequest, public_id: UUID) -> FileResponse:
    photograph = get_object_or_404(Photograph.objects.visible_to(request.user), public_id=public_id)
    return viewing.respond(actor=request.user, photograph=photograph, purpose=Purpose.CARE)


@allow(CLINICIANS)
def delete(request: UserRequest, public_id: UUID) -> HttpResponse:
    photograph = get_object_or_404(Photograph.objects.visible_to(request.user), public_id=public_id)
    visit = photograph.visit
    back = reverse("photographs", args=[visit.public_id])
    form = ReasonForm(posted(request))
    if form.is_valid():
        with form.catching_errors():
            storing.delete_photograph(
                actor=request.user, photograph=photograph, **form.cleaned_data
            )
            messages.success(request, "Photograph deleted.")
            others = Photograph.objects.visible_to(request.user).filter(
                visit__public_id=visit.public_id
            )
            return redirect(back if others.exists() else visit.patient)
    trail.record_read(
        actor=request.user, action="visit.viewed", subject=visit, patient=visit.patient
    )
    context = {
        "title": "Delete this photograph",
        "caption": f"Patient {visit.patient.identifier}, {visit.title}",
        "lead": "This cannot be undone. Measures taken on it stay, and backups made before now "
        "still hold it.",
        "photograph": photograph,
        "consents": consent.is_given(visit.patient, Purpose.CARE),
        "form": form,
        "button": "Delete for good",
        "dangerous": True,
        "back": back,
    }
    return render(request, "photographs/delete.html", context)


@allow(CLINICIANS)
def decide(request: UserRequest, public_id: UUID) -> HttpResponse:
    patient = get_object_or_404(Patient.objects.visible_to(request.user), public_id=public_id)
    form = ConsentForm(posted(request))
    if form.is_valid():
        with form.catching_errors():
            consent.record_consent(actor=request.user, patient=patient, **form.cleaned_data)
            messages.success(request, "Her decision is recorded.")
            return redirect("consent", public_id)
    trail.record_view(request.user, patient, "consent.viewed")
    return render(request, "photographs/consent.html", {"patient": patient, "form": form})


def _upload(request: UserRequest, patient: Patient | None, initial: dict[str, Any]) -> HttpResponse:
    initial["patient_id"] = patient.identifier if patient else ""
    form = UploadForm(
        posted(request), request.FILES or None, actor=request.user, initial=initial, patient=patient
    )
    if form.is_valid():
        with form.catching_errors():
            visit = storing.add_photographs(
                actor=request.user,
                values=fields.pick(form.values, fields.OCCASION),
                centre=form.values.get("centre", ""),
                pictures=form.pictures,
                consents=form.consents,
                withdrawals=form.withdrawals,
            )
            messages.success(request, "Photographs stored.")
            return htmx.leave(request, reverse("photographs", args=[visit.public_id]))
    if patient:
        trail.record_view(request.user, patient)
    showing.record_typed(request.user, form, besides=patient)
    context = {"form": form, "patient": patient, "limits": pictures}
    return htmx.page(request, "photographs/add.html", context)
