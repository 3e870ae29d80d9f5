"""The full list of who is due, and the same as a file."""

from collections import Counter
from typing import NamedTuple

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from bcct_app.accounts.requests import UserRequest
from bcct_app.core.access import CLINICIANS, DATA_MANAGERS, allow
from bcct_app.downloads.recipes import filled_in
from bcct_app.downloads.sending import send
from bcct_app.follow_up import presenters, register
from bcct_app.follow_up.downloads import FollowUpList
from bcct_app.follow_up.forms import ListFilter
from bcct_app.follow_up.models import Schedule
from bcct_app.follow_up.rule import State
from bcct_app.patients import showing

PAGE_SIZE = 25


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
    lines = presenters.lines(request.user, page)
    showing.record_list(request.user, "follow_up.listed", (each.patient for each in lines))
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
        "lines": lines,
    }
    return render(request, "follow_up/list.html", context)


@allow(DATA_MANAGERS)
@require_safe
def download(request: UserRequest) -> HttpResponseBase:
    form = ListFilter(request.GET, actor=request.user)
    if not form.is_valid():
        return redirect(reverse("follow_up", query=request.GET))
    return send(request, FollowUpList(request.user, filled_in(form)))
