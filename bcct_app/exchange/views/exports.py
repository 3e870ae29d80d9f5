from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse

from bcct_app.accounts.requests import UserRequest
from bcct_app.audit import trail
from bcct_app.core.access import DATA_MANAGERS, allow
from bcct_app.core.pages import posted
from bcct_app.downloads import sending
from bcct_app.exchange import downloads
from bcct_app.exchange.export_form import ExportForm
from bcct_app.grading import regrading
from bcct_app.patients.forms.search import PatientFilter
from bcct_app.patients.models import Patient


@allow(DATA_MANAGERS)
def export(request: UserRequest) -> HttpResponseBase:
    chosen = PatientFilter(request)
    back = reverse("patients", query=request.GET)
    if not chosen.is_valid():
        return redirect(back)
    count = chosen.patients().count()
    which = " that the list's filter chose" if chosen.has_changed() else ""
    whom = f"the {count:,} patient{pluralize(count)}{which}"
    who = {"searched": chosen.cleaned_data["q"], "entries": chosen.entries}
    return _page(request, who, whom=whom, back=back)


@allow(DATA_MANAGERS)
def export_patient(request: UserRequest, public_id: UUID) -> HttpResponseBase:
    patient = get_object_or_404(Patient.objects.visible_to(request.user), public_id=public_id)
    whom = f"patient {patient.identifier}"
    response = _page(request, {"patient": patient.pk}, whom=whom, back=patient.get_absolute_url())
    if response.status_code == 200 and not response.streaming:  # The form, and not the export.
        trail.record_view(request.user, patient)
    return response


def _page(request: UserRequest, who: dict[str, Any], *, whom: str, back: str) -> HttpResponseBase:
    form = ExportForm(posted(request))
    if form.is_valid():
        kind = downloads.Codebook if "codebook" in request.POST else downloads.Assessments
        with form.catching_errors():
            return sending.send_or_refuse(request, kind(request.user, **form.cleaned_data, **who))

    lead = f"The treatment, assessments and grades of {whom}. Withdrawn assessments are left out."
    if notice := regrading.notice():
        messages.warning(request, notice)
    context = {"title": "Export assessments", "lead": lead, "form": form, "back": back}
    return render(request, "exchange/export.html", context)
