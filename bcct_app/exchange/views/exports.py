import codecs
import tempfile
from uuid import UUID

from django.contrib import messages
from django.db.models import QuerySet
from django.http import FileResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse

from bcct_app.accounts.requests import UserRequest
from bcct_app.audit import trail
from bcct_app.core.access import DATA_MANAGERS, allow
from bcct_app.core.filenames import download_name
from bcct_app.core.pages import posted
from bcct_app.exchange import exporting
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
    patients = chosen.patients()
    count = patients.count()
    which = " that the list's filter chose" if chosen.has_changed() else ""
    whom = f"the {count:,} patient{pluralize(count)}{which}"
    return _page(request, patients, whom=whom, back=back)


@allow(DATA_MANAGERS)
def export_patient(request: UserRequest, public_id: UUID) -> HttpResponseBase:
    patients = Patient.objects.visible_to(request.user).filter(public_id=public_id)
    patient = get_object_or_404(patients)
    trail.record_read(actor=request.user, action="patient.viewed", subject=patient, patient=patient)
    whom = f"patient {patient.identifier}"
    return _page(request, patients, whom=whom, back=patient.get_absolute_url())


def _page(
    request: UserRequest, patients: QuerySet[Patient], *, whom: str, back: str
) -> HttpResponseBase:
    form = ExportForm(posted(request))
    if form.is_valid():
        only_codebook = "codebook" in request.POST
        with form.catching_errors():
            table = exporting.export(
                actor=request.user,
                patients=patients,
                only_codebook=only_codebook,
                **form.cleaned_data,
            )
            return _download(table, coded=form.cleaned_data["coded"], only_codebook=only_codebook)

    lead = f"The treatment, assessments and grades of {whom}. Withdrawn assessments are left out."
    if notice := regrading.notice():
        messages.warning(request, notice)
    context = {"title": "Export assessments", "lead": lead, "form": form, "back": back}
    return render(request, "exchange/export.html", context)


def _download(table: exporting.Export, *, coded: bool, only_codebook: bool) -> FileResponse:
    # Written whole before it is sent, so that a failure cannot pass for a shorter export.
    file = tempfile.TemporaryFile()  # noqa: SIM115  (The response closes it.)
    stem, suffix = "assessments-coded" if coded else "assessments", table.format
    if suffix == "csv":
        file.write(codecs.BOM_UTF8)  # Without it, Excel misreads accents.
    if only_codebook:
        stem, suffix = f"{stem}-codebook", "csv" if suffix == "csv" else "xlsx"
        exporting.write_codebook(file, table, as_workbook=suffix == "xlsx")
    else:
        exporting.write_export(file, table)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=download_name(stem, suffix))
