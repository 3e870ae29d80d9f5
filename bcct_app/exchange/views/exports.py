import codecs
import tempfile
from itertools import chain

from django.contrib import messages
from django.http import FileResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.urls import reverse

from bcct_app.accounts.requests import UserRequest
from bcct_app.core.access import DATA_MANAGERS, allow
from bcct_app.core.filenames import download_name
from bcct_app.core.pages import form_page, posted
from bcct_app.exchange import exporting
from bcct_app.exchange.forms import ExportForm
from bcct_app.grading import regrading
from bcct_app.patients.forms.search import PatientFilter
from bcct_app.tables import csv_lines, write_workbook


@allow(DATA_MANAGERS)
def export(request: UserRequest) -> HttpResponseBase:
    chosen = PatientFilter(request)
    back = reverse("patients", query=request.GET)
    if not chosen.is_valid():
        return redirect(back)
    patients, form = chosen.patients(), ExportForm(posted(request))
    if not form.is_valid():
        count = patients.count()
        which = " that the list's filter chose" if chosen.has_changed() else ""
        lead = (
            f"The assessments of the {count:,} patient{pluralize(count)}{which}, with their "
            "reference and predicted grades, scores and models. Withdrawn ones are left out."
        )
        if notice := regrading.notice():
            messages.warning(request, notice)
        return form_page(
            request, title="Export assessments", lead=lead, form=form, button="Download", back=back
        )

    coded, kind = form.cleaned_data["coded"], form.cleaned_data["format"]
    headers, rows = exporting.export(
        actor=request.user, patients=patients, coded=coded, model=form.cleaned_data["model"]
    )
    # Written whole before it is sent, so that a failure cannot pass for a shorter export.
    file = tempfile.TemporaryFile()  # noqa: SIM115  (The response closes it.)
    if kind == "xlsx":
        text = exporting.TEXT_COLUMNS
        write_workbook(file, headers, rows, title="Assessments", text_columns=text)
    else:
        file.write(codecs.BOM_UTF8)  # Without it, Excel misreads accents.
        file.writelines(line.encode() for line in csv_lines(chain([headers], rows)))
    file.seek(0)
    name = download_name("assessments-coded" if coded else "assessments", kind)
    return FileResponse(file, as_attachment=True, filename=name)
