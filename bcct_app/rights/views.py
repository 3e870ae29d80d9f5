from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.formats import date_format
from django.views.decorators.http import require_safe

from bcct_app.accounts.requests import UserRequest
from bcct_app.audit import trail
from bcct_app.core.access import ADMINISTRATORS, allow
from bcct_app.core.pages import posted
from bcct_app.downloads.sending import send_or_refuse
from bcct_app.patients.models import Patient
from bcct_app.rights import retention, review
from bcct_app.rights.copy.holdings import Holdings
from bcct_app.rights.downloads import Everything
from bcct_app.rights.forms import CopyForm, ExtensionForm

PAGE_SIZE = 25


@allow(ADMINISTRATORS)  # As for the trail, which the file holds.
def everything(request: UserRequest, public_id: UUID) -> HttpResponseBase:
    patient = get_object_or_404(Patient.objects.visible_to(request.user), public_id=public_id)
    hers = Holdings(request.user, patient)
    form = CopyForm(posted(request), has_hidden=bool(hers.hidden_photographs))
    if form.is_valid():
        with form.catching_errors():
            return send_or_refuse(request, Everything.of(hers, **form.cleaned_data))
    trail.record_view(request.user, patient)
    return render(request, "rights/everything.html", {"hers": hers, "form": form})


@allow(ADMINISTRATORS)
@require_safe
def review_list(request: UserRequest) -> HttpResponse:
    years = settings.RETENTION_YEARS
    if years is None:
        return render(request, "rights/no_retention.html")
    shows_kept = request.GET.get("show") == "kept"
    if shows_kept:
        patients = retention.kept_longer(request.user)
    else:
        patients = retention.to_review(request.user, years)
    keys = list(patients.values_list("pk", flat=True))  # To count them would take as long again.
    page = Paginator(keys, PAGE_SIZE).get_page(request.GET.get("page"))
    lines = review.lines(request.user, list(page))
    shown = [each.patient.public_id for each in lines]
    trail.record_read(actor=request.user, action="retention.listed", read=shown)
    context = {"years": years, "shows_kept": shows_kept, "page": page, "lines": lines}
    return render(request, "rights/retention.html", context)


@allow(ADMINISTRATORS)
def keep_longer(request: UserRequest, public_id: UUID) -> HttpResponse:
    patient = get_object_or_404(Patient.objects.visible_to(request.user), public_id=public_id)
    form = ExtensionForm(posted(request))
    if form.is_valid():
        with form.catching_errors():
            retention.keep_longer(actor=request.user, patient=patient, **form.cleaned_data)
            until = date_format(form.cleaned_data["until"])
            messages.success(request, f"Her record is kept until {until}.")
            return redirect("retention")
    trail.record_view(request.user, patient)
    context = {
        "caption": f"Patient {patient.identifier}",
        "form": form,
        "lines": review.lines(request.user, [patient.pk]),
    }
    return render(request, "rights/keep_longer.html", context)
