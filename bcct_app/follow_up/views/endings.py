from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from bcct_app.accounts.requests import UserRequest
from bcct_app.audit import trail
from bcct_app.core.access import CLINICIANS, allow
from bcct_app.core.pages import form_page, posted
from bcct_app.follow_up import endings
from bcct_app.follow_up.forms import EndingForm, NoteForm
from bcct_app.patients.models import Patient


@allow(CLINICIANS)
def end(request: UserRequest, public_id: UUID) -> HttpResponse:
    patient = get_object_or_404(Patient.objects.visible_to(request.user), public_id=public_id)
    form = EndingForm(posted(request))
    if form.is_valid():
        with form.catching_errors():
            endings.end_follow_up(actor=request.user, patient=patient, **form.cleaned_data)
            messages.success(request, "Her follow-up is ended.")
            return redirect(patient)
    lead = "She will no longer be listed as due. Her visits and grades stay, and you can resume it."
    return _page(request, patient, form, title="End follow-up", lead=lead)


@allow(CLINICIANS)
def resume(request: UserRequest, public_id: UUID) -> HttpResponse:
    patient = get_object_or_404(Patient.objects.visible_to(request.user), public_id=public_id)
    form = NoteForm(posted(request))
    if form.is_valid():
        with form.catching_errors():
            endings.resume_follow_up(actor=request.user, patient=patient, **form.cleaned_data)
            messages.success(request, "Her follow-up is resumed.")
            return redirect(patient)
    lead = "Her follow-up is not ended, so there is nothing to resume."
    if ending := endings.ending_of(request.user, patient):
        lead = f"It was ended ({ending.in_words}). She will be listed again when she is due."
    return _page(request, patient, form, title="Resume follow-up", lead=lead)


def _page(
    request: UserRequest, patient: Patient, form: NoteForm, *, title: str, lead: str
) -> HttpResponse:
    trail.record_view(request.user, patient)
    return form_page(
        request,
        title=title,
        button=title,
        caption=f"Patient {patient.identifier}",
        lead=lead,
        form=form,
        back=patient.get_absolute_url(),
    )
