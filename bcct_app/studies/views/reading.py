"""The observer's pages. A seat in the queue opens them, whatever the account's role."""

from uuid import UUID

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import FileResponse, Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET

from bcct_app.accounts.requests import UserRequest
from bcct_app.core.access import ALL_ROLES, allow
from bcct_app.photographs import viewing
from bcct_app.photographs.models import Purpose
from bcct_app.photographs.views import htmx, marking
from bcct_app.studies.models import Reading
from bcct_app.studies.reading import GONE, Gone, open_next, save_reading
from bcct_app.studies.reading_form import ReadingForm
from bcct_app.studies.worklist import Worklist


@allow(ALL_ROLES)
@require_GET
def read_next(request: UserRequest, public_id: UUID) -> HttpResponse:
    worklist = _worklist(request, public_id)
    if reading := open_next(worklist.observer):
        return _show(request, worklist, ReadingForm(None, actor=request.user, reading=reading))
    return render(request, "studies/finished.html", {"worklist": worklist})


@allow(ALL_ROLES)
def read(request: UserRequest, public_id: UUID, reading_id: UUID) -> HttpResponse:
    """Where a reading is saved, and where the previous one is opened again."""
    worklist = _worklist(request, public_id)
    reading = worklist.find(reading_id)
    if request.method != "POST":
        if reading is None:
            return redirect("read_next", public_id)
        return _show(request, worklist, ReadingForm(None, actor=request.user, reading=reading))
    try:
        if reading is None:
            raise Gone(GONE)
        if refused := _save(request, reading):
            return _show(request, worklist, refused)
    except Gone as gone:
        messages.warning(request, str(gone))
    return htmx.leave(request, reverse("read_next", args=[public_id]))


@allow(ALL_ROLES)
def picture(request: UserRequest, public_id: UUID, reading_id: UUID) -> FileResponse:
    photograph = _open_reading(request, public_id, reading_id).case.photograph
    return viewing.respond(actor=request.user, photograph=photograph, purpose=Purpose.REVIEW)


@allow(ALL_ROLES)
def trace(request: UserRequest, public_id: UUID, reading_id: UUID) -> JsonResponse:
    reading = _open_reading(request, public_id, reading_id)
    if not reading.observer.queue.shows_proposals:
        raise Http404
    return marking.traced(request, reading.case.photograph)


def _save(request: UserRequest, reading: Reading) -> ReadingForm | None:
    """Returns the form if it has something to show."""
    is_amending = "amending" in request.POST
    if "unmeasurable" in request.POST:
        save_reading(reading=reading, marking=None, is_amending=is_amending)
        return None
    form = ReadingForm(request.POST, actor=request.user, reading=reading)
    if form.is_valid():
        with form.catching_errors():
            save_reading(reading=reading, marking=form.values["landmarks"], is_amending=is_amending)
            return None
    return form


def _show(request: UserRequest, worklist: Worklist, form: ReadingForm) -> HttpResponse:
    number = worklist.done if form.reading.read_at else worklist.done + 1
    context = {"form": form, "worklist": worklist, "number": number, **marking.DESK}
    return htmx.page(request, "studies/read.html", context)


def _worklist(request: UserRequest, public_id: UUID) -> Worklist:
    seats = request.user.observer_seats.select_related("queue")
    return Worklist(get_object_or_404(seats, queue__public_id=public_id))


def _open_reading(request: UserRequest, public_id: UUID, reading_id: UUID) -> Reading:
    reading = _worklist(request, public_id).find(reading_id)
    if reading is None:
        raise PermissionDenied
    return reading
