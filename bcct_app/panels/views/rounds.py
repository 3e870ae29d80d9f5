from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from bcct_app.accounts.requests import UserRequest
from bcct_app.core.access import DATA_MANAGERS, allow
from bcct_app.core.pages import flashing_errors, posted
from bcct_app.panels import blindness, finishing, forms, quorum, rounds
from bcct_app.panels.models import Panel, Round, State
from bcct_app.panels.presenters import Overview
from bcct_app.panels.views.steps import hidden_while_rating, not_while_rating
from bcct_app.patients import showing


@allow(DATA_MANAGERS)
@require_POST
def open_round(request: UserRequest, public_id: UUID, number: int) -> HttpResponse:
    panel = get_object_or_404(Panel, public_id=public_id)
    with flashing_errors(request):
        opened = rounds.open_round(actor=request.user, panel=panel, number=number)
        if quorum.shortfall(panel):
            messages.warning(request, f"{opened} is open, but with too few raters for a consensus.")
        else:
            messages.success(request, f"{opened} is open. Tell the raters: no mail is sent.")
    return redirect(panel)


@allow(DATA_MANAGERS)
def close_round(request: UserRequest, public_id: UUID, number: int) -> HttpResponse:
    round = get_object_or_404(Round, panel__public_id=public_id, number=number)
    if request.method == "GET" and not round.closed_at:
        context = {"title": f"Close round {number}?", "overview": Overview(round.panel)}
        return render(request, "panels/close.html", context)
    if request.method == "POST":
        with flashing_errors(request):
            rounds.close_round(actor=request.user, round=round)
            messages.success(request, f"{round} is closed.")
    return redirect(round.panel)


@allow(DATA_MANAGERS)
@not_while_rating
def finish(request: UserRequest, panel: Panel) -> HttpResponse:
    if request.method != "POST" and (panel.state != State.RUNNING or panel.open_round):
        return redirect(panel)
    form = forms.FinishForm(posted(request))
    if form.is_valid():
        with form.catching_errors():
            finishing.finish_panel(actor=request.user, panel=panel, **form.cleaned_data)
            if panel.is_change:
                return redirect("panel_report", panel.public_id)
            messages.success(request, "The panel has finished, and its results are on the visits.")
            return redirect(panel)
    if not panel.is_change and not blindness.unblind(request.user, panel):
        return hidden_while_rating(request, panel)
    changes = finishing.changes(panel)
    if not panel.is_change:
        shown = (each.result.case.visit.patient for each in changes)
        showing.record_list(request.user, "panel_cases.listed", shown, panel)
    context = {
        "panel": panel,
        "overview": Overview(panel),
        "form": form,
        "changes": changes,
        "previewed": finishing.fingerprint(changes),
        "regraded": finishing.regraded(request.user, changes),
        "replaced": sum(change.replaces_grade for change in changes),
        "removed": sum(change.removes_grade for change in changes),
    }
    template = "panels/finish_change.html" if panel.is_change else "panels/finish.html"
    return render(request, template, context)
