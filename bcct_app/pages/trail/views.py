import codecs
from functools import partial
from itertools import chain
from uuid import UUID

from django.http import HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.utils.http import content_disposition_header

from bcct_app.accounts.requests import UserRequest
from bcct_app.audit import trail
from bcct_app.audit.models import Event
from bcct_app.core.access import ADMINISTRATORS, allow
from bcct_app.pages.trail import selection
from bcct_app.pages.trail.lines import COLUMNS, lines
from bcct_app.panels import blindness
from bcct_app.patients.history import ids_in_trail
from bcct_app.patients.models import Patient
from bcct_app.tables import csv_lines

PAGE_SIZE = 50
READ_AT_ONCE = 900


@allow(ADMINISTRATORS)
def show_trail(request: UserRequest, public_id: UUID | None = None) -> HttpResponseBase:
    """The whole trail, or one patient's. A POST downloads whatever the address selects."""
    patient = (
        get_object_or_404(Patient.objects.visible_to(request.user), public_id=public_id)
        if public_id
        else None
    )
    trail.catch_up()
    form = selection.TrailFilter(request.GET)
    events = form.narrow(trail.about(ids_in_trail(patient)) if patient else Event.objects.all())
    events = blindness.without_own_viewings(request.user, events)
    note = partial(trail.record_read, actor=request.user, subject=patient, patient=patient)
    if request.method == "POST" and form.is_valid():
        note(action="audit_trail.downloaded", after=form.chosen)
        return _download(request.user, events)

    older_than = request.GET.get("older", "")
    last = Event.objects.filter(pk=older_than).first() if _is_number(older_than) else None
    found = selection.page(events, PAGE_SIZE + 1, last)
    context = {
        "patient": patient,
        "form": form,
        "lines": list(lines(request.user, [found[:PAGE_SIZE]])),
        "is_first_page": last is None,
        "older": found[PAGE_SIZE - 1].pk if found[PAGE_SIZE:] else None,
    }
    note(action="audit_trail.viewed")
    return render(request, "pages/trail.html", context)


def _is_number(text: str) -> bool:
    return text.isdecimal() and len(text) < 19


def _download(actor: trail.Actor, events: selection.Events) -> StreamingHttpResponse:
    rows = (line.row for line in lines(actor, selection.pages(events, READ_AT_ONCE)))
    name = f"audit-trail-{timezone.localdate()}.csv"
    return StreamingHttpResponse(
        chain([codecs.BOM_UTF8], csv_lines(chain([COLUMNS], rows))),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )
