from uuid import UUID

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404, render

from bcct_app.accounts.requests import UserRequest
from bcct_app.audit import trail
from bcct_app.audit.models import Event
from bcct_app.core.access import ADMINISTRATORS, allow
from bcct_app.downloads.recipes import filled_in
from bcct_app.downloads.sending import send
from bcct_app.pages.trail import selection
from bcct_app.pages.trail.downloads import Trail
from bcct_app.pages.trail.lines import lines, named_in
from bcct_app.patients.models import Patient

PAGE_SIZE = 50


@allow(ADMINISTRATORS)
def show_trail(request: UserRequest, public_id: UUID | None = None) -> HttpResponseBase:
    """The whole trail, or one patient's. A POST downloads whatever the address selects."""
    patient = (
        get_object_or_404(Patient.objects.visible_to(request.user), public_id=public_id)
        if public_id
        else None
    )
    trail.catch_up()
    form = selection.TrailFilter(request.GET, patient)
    if request.method == "POST" and form.is_valid():
        return send(request, Trail(request.user, patient.pk if patient else None, filled_in(form)))

    older_than = request.GET.get("older", "")
    last = Event.objects.filter(pk=older_than).first() if _is_number(older_than) else None
    events = selection.chosen_events(request.user, patient, form)
    found = selection.page(events, PAGE_SIZE + 1, last)
    shown = list(lines(request.user, [found[:PAGE_SIZE]], of=patient))
    context = {
        "patient": patient,
        "form": form,
        "lines": shown,
        "is_first_page": last is None,
        "older": found[PAGE_SIZE - 1].pk if found[PAGE_SIZE:] else None,
    }
    trail.record_read(
        actor=request.user,
        action="audit_trail.viewed",
        subject=patient,
        patient=patient,
        read=named_in(shown, besides=patient),
    )
    return render(request, "pages/trail.html", context)


def _is_number(text: str) -> bool:
    return text.isdecimal() and len(text) < 19
