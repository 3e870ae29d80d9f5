"""The full list of who is due, and the same as a file."""

import io
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from django.core.paginator import Paginator
from django.http import FileResponse, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from bcct_app.accounts.requests import UserRequest
from bcct_app.audit import trail
from bcct_app.core.access import CLINICIANS, DATA_MANAGERS, allow
from bcct_app.core.filenames import download_name
from bcct_app.follow_up import presenters, register
from bcct_app.follow_up.forms import ListFilter
from bcct_app.follow_up.models import Schedule
from bcct_app.follow_up.presenters import Line
from bcct_app.follow_up.rule import State
from bcct_app.tables import csv_lines
from bcct_app.tables.writing import Row

PAGE_SIZE = 25
AT_ONCE = 900
COLUMNS = (
    *("patient_id", "study", "centre", "surgeon", "follow_up", "time_point_months"),
    *("due_from", "due_until", "last_seen", "ended_because", "ended_on"),
)


class Tab(NamedTuple):
    name: str
    states: tuple[State, ...]


LEFT_OUT = (
    *(State.ENDED, State.MASTECTOMY, State.BOTH_BREASTS),
    *(State.NO_SURGERY_DATE, State.NO_SCHEDULE, State.LAPSED),
)
TABS = {
    "due": Tab("Due", (State.DUE,)),
    "overdue": Tab("Overdue", (State.OVERDUE,)),
    "not_yet_due": Tab("Not yet due", (State.NOT_YET_DUE,)),
    "done": Tab("Complete", (State.DONE,)),
    "left_out": Tab("Left out", LEFT_OUT),
}


@allow(CLINICIANS)
@require_safe
def index(request: UserRequest) -> HttpResponse:
    """`show` names a tab, or one reason for being left out."""
    form = ListFilter(request.GET, actor=request.user)
    found = register.entries(request.user, form.patients())
    counts = Counter(each.state for each in found)
    show = request.GET.get("show", "")
    if show in LEFT_OUT:
        tab, states = "left_out", [State(show)]
    else:
        tab = show = show if show in TABS else "due"
        states = list(TABS[tab].states)
    page = Paginator(register.in_order(found, *states), PAGE_SIZE).get_page(request.GET.get("page"))
    trail.record_read(actor=request.user, action="patients.listed")
    context = {
        "form": form,
        "has_schedule": Schedule.objects.exists(),
        "show": show,
        "tab": tab,
        "tabs": [
            (key, name, sum(counts[state] for state in its)) for key, (name, its) in TABS.items()
        ],
        "reasons": [
            (each.value, presenters.name_of(each), counts[each])
            for each in LEFT_OUT
            if counts[each]
        ],
        "page": page,
        "lines": presenters.lines(request.user, page),
    }
    return render(request, "follow_up/list.html", context)


@allow(DATA_MANAGERS)
@require_safe
def download(request: UserRequest) -> HttpResponseBase:
    """Everyone whom the filter chose, in whatever state."""
    form = ListFilter(request.GET, actor=request.user)
    if not form.is_valid():
        return redirect(reverse("follow_up", query=request.GET))
    found = register.in_order(register.entries(request.user, form.patients()), *State)
    trail.record(actor=request.user, action="follow_up.exported", after={"patients": len(found)})
    # Without the byte order mark, Excel misreads accents.
    content = "".join(csv_lines(_rows(request.user, found))).encode("utf-8-sig")
    name = download_name("follow-up", "csv")
    return FileResponse(io.BytesIO(content), as_attachment=True, filename=name)


def _rows(actor: trail.Actor, found: list[register.Entry]) -> Iterator[Row]:
    yield COLUMNS
    for first in range(0, len(found), AT_ONCE):
        yield from map(_row, presenters.lines(actor, found[first : first + AT_ONCE]))


def _row(line: Line) -> Row:
    her, point, ending = line.patient, line.entry.point, line.ending
    names = [str(term or "") for term in (her.study, her.centre, her.surgeon)]
    visit = (point.months, point.due_from, point.due_until) if point else (None, None, None)
    ended = (ending.reason, ending.date) if ending else (None, None)
    return (her.identifier, *names, line.entry.state, *visit, line.entry.case.last_seen, *ended)
