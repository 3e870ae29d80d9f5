from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse

from bcct_app.accounts.requests import UserRequest
from bcct_app.core.access import DATA_MANAGERS, allow
from bcct_app.core.pages import form_page, posted
from bcct_app.core.staleness import SeenForm, fingerprint
from bcct_app.panels import blindness, choosing, document, forms, pairs, results, setup
from bcct_app.panels.models import Panel, State
from bcct_app.panels.presenters import Overview
from bcct_app.panels.views.steps import not_while_rating
from bcct_app.patients import showing
from bcct_app.patients.forms.visits import VisitsForm

CASES_A_PAGE = 100
VISITS_A_PAGE = 500  # Django refuses a form of over a thousand fields.


@allow(DATA_MANAGERS)
def index(request: UserRequest) -> HttpResponse:
    overviews = [Overview(panel) for panel in Panel.objects.order_by("-pk")]
    return render(request, "panels/index.html", {"overviews": overviews})


@allow(DATA_MANAGERS)
def create(request: UserRequest, is_change: bool = False) -> HttpResponse:
    form_class = forms.ChangePanelForm if is_change else forms.PanelForm
    form = form_class(posted(request), initial=setup.settings_of(Panel()))
    if form.is_valid():
        with form.catching_errors():
            panel = setup.create_panel(actor=request.user, **form.cleaned_data)
            return redirect("choose_visits", panel.public_id)
    return form_page(
        request,
        title="Create a change panel" if is_change else "Create a panel",
        lead="You can change the rule until round 1 opens. Next you will choose the visits.",
        form=form,
        button="Create panel",
        back=reverse("panels"),
    )


@allow(DATA_MANAGERS)
def detail(request: UserRequest, public_id: UUID) -> HttpResponse:
    panel = get_object_or_404(Panel, public_id=public_id)
    has_seat = panel.raters.filter(user=request.user).exists()
    context = {
        "panel": panel,
        "overview": Overview(panel),
        "rule": document.rule(panel),
        "baseline_label": pairs.baseline_label(panel),
        "has_seat": has_seat,
        "is_blinded": blindness.is_blinded(request.user, panel),
    }
    # Where a look would cost them their blindness, they have to ask for it.
    has_to_ask = not panel.ended_at and (has_seat or panel.open_round)
    is_wanted = not has_to_ask or request.GET.get("cases") == "shown"
    if is_wanted and blindness.unblind(request.user, panel):
        cases = panel.cases.visible_to(request.user).select_related("visit__patient", "baseline")
        page = Paginator(cases, CASES_A_PAGE).get_page(request.GET.get("page"))
        shown = (each.visit.patient for each in page)
        showing.record_list(request.user, "panel_cases.listed", shown, panel)
        context |= {"page": page, "results": results.of_cases(page), "shows_cases": True}
    return render(request, "panels/panel.html", context)


@allow(DATA_MANAGERS)
def edit(request: UserRequest, public_id: UUID) -> HttpResponse:
    panel = get_object_or_404(Panel, public_id=public_id)
    stored = setup.settings_of(panel)
    form = forms.EditPanelForm(posted(request), initial={**stored, "seen": fingerprint(stored)})
    if form.is_valid():
        with form.catching_errors():
            setup.change_panel(actor=request.user, panel=panel, **form.cleaned_data)
            return redirect(panel)
    back = panel.get_absolute_url()
    return form_page(request, title="Change the name or rule", form=form, button="Save", back=back)


@allow(DATA_MANAGERS)
@not_while_rating
def choose_visits(request: UserRequest, panel: Panel) -> HttpResponse:
    filters = forms.VisitFilter(request, panel)
    if filters.is_posted and filters.is_valid():
        return redirect(filters.address)
    form = VisitsForm(None if filters.is_posted else posted(request), actor=request.user)
    if form.is_valid():
        with form.catching_errors():
            added = setup.add_cases(actor=request.user, panel=panel, **form.cleaned_data)
            messages.success(request, f"Added {len(added)} case{pluralize(added)}.")
            return redirect(panel)
    page = Paginator(filters.visits(), VISITS_A_PAGE).get_page(request.GET.get("page"))
    showing.record_list(request.user, "visits.listed", (each.patient for each in page), panel)
    context = {"panel": panel, "form": form, "filters": filters, "page": page}
    context["ticked"] = request.POST.getlist("visits")
    if not panel.is_change:
        return render(request, "panels/visits.html", context)
    found = choosing.candidates(request.user, panel, list(page))
    context["candidates"] = found
    context["unpaired"] = sum(bool(each.obstacle) for each in found)
    context["hidden"] = sum(bool(each.caution) for each in found)
    return render(request, "panels/later_visits.html", context)


@allow(DATA_MANAGERS)
def discard(request: UserRequest, public_id: UUID) -> HttpResponse:
    panel = get_object_or_404(Panel, public_id=public_id)
    form = SeenForm(posted(request), initial={"seen": fingerprint(setup.progress_of(panel))})
    if form.is_valid():
        with form.catching_errors():
            setup.discard_panel(actor=request.user, panel=panel, **form.cleaned_data)
            return redirect("panels")
    verb = "Abandon"
    lead = "Rating stops for good, as do unused links. No visit is changed. The ratings are kept."
    if panel.state == State.DRAFT:
        verb, lead = "Delete", "Its links stop working. No visit is changed."
    return form_page(
        request,
        title=f"{verb} this panel?",
        caption=panel.name,
        lead=lead,
        form=form,
        button=f"{verb} panel",
        back=panel.get_absolute_url(),
        dangerous=True,
    )
