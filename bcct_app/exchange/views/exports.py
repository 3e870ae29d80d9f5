import codecs
import tempfile

from django.contrib import messages
from django.http import FileResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse

from bcct_app.accounts.requests import UserRequest
from bcct_app.core.access import DATA_MANAGERS, allow
from bcct_app.core.filenames import download_name
from bcct_app.core.pages import posted
from bcct_app.exchange import exporting
from bcct_app.exchange.export_form import ExportForm
from bcct_app.grading import regrading
from bcct_app.patients.forms.search import PatientFilter


@allow(DATA_MANAGERS)
def export(request: UserRequest) -> HttpResponseBase:
    chosen = PatientFilter(request)
    back = reverse("patients", query=request.GET)
    if not chosen.is_valid():
        return redirect(back)
    patients, form = chosen.patients(), ExportForm(posted(request))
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

    count = patients.count()
    which = " that the list's filter chose" if chosen.has_changed() else ""
    lead = (
        f"The treatment, assessments and grades of the {count:,} patient{pluralize(count)}{which}. "
        "Withdrawn assessments are left out."
    )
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
