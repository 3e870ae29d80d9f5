from uuid import UUID

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from bcct_app.accounts.requests import UserRequest
from bcct_app.audit import trail
from bcct_app.core.access import CLINICIANS, DATA_MANAGERS, allow, holds
from bcct_app.core.forms import Form
from bcct_app.core.pages import form_page, posted
from bcct_app.downloads.sending import send
from bcct_app.panels import blindness, document, exporting, finishing, pairs, results
from bcct_app.panels.downloads import PanelFile
from bcct_app.panels.models import Case, Panel, State
from bcct_app.panels.report import Report
from bcct_app.panels.views.steps import hidden_while_rating, not_while_rating
from bcct_app.patients.forms.patient import ReasonForm


@allow(DATA_MANAGERS)
@not_while_rating
def report(request: UserRequest, panel: Panel) -> HttpResponse:
    figures = Report(panel)
    sections = document.sections(figures) if figures.rounds else []
    trail.record_read(actor=request.user, action="panel_report.viewed", subject=panel)
    return render(request, "panels/report.html", {"panel": panel, "sections": sections})


@allow(DATA_MANAGERS)
@not_while_rating
def export(request: UserRequest, panel: Panel, name: str) -> HttpResponseBase:
    if name not in exporting.FILES or not panel.rounds.exclude(closed_at=None).exists():
        raise Http404
    if name in exporting.NAMING_PATIENTS and not blindness.unblind(request.user, panel):
        return hidden_while_rating(request, panel)
    return send(request, PanelFile(request.user, panel.pk, name))


@allow(CLINICIANS)
def case(request: UserRequest, public_id: UUID) -> HttpResponse:
    """Clinicians see a finished panel's ratings, and only data managers see who gave them."""
    case = get_object_or_404(Case.objects.visible_to(request.user), public_id=public_id)
    is_manager = holds(request, DATA_MANAGERS)
    if not is_manager and case.panel.state != State.FINISHED:
        raise PermissionDenied
    if not blindness.unblind(request.user, case.panel):
        return hidden_while_rating(request, case.panel)
    result = results.of_case(case)
    names = dict(case.panel.raters.values_list("pk", "name")) if is_manager else {}
    questions = result.scale.questions.items()
    rounds = [
        {
            "number": number,
            "spreads": {label: result.spreads(name)[number] for name, label in questions},
            "ratings": [(names[pk], given) for pk, given in by_rater.items() if is_manager],
        }
        for number, by_rater in result.answers.items()
    ]
    trail.record_read(
        actor=request.user, action="ratings.viewed", subject=case.visit, patient=case.visit.patient
    )
    context = {"case": case, "result": result, "rounds": rounds, "flaw": pairs.flaw_of(case)}
    return render(request, "panels/case.html", context | {"rule": document.rule(case.panel)})


@allow(DATA_MANAGERS)
def withdraw(request: UserRequest, public_id: UUID) -> HttpResponse:
    case = get_object_or_404(Case.objects.visible_to(request.user), public_id=public_id)
    if not blindness.unblind(request.user, case.panel):
        return hidden_while_rating(request, case.panel)
    is_draft = case.panel.state == State.DRAFT
    form = (Form if is_draft else ReasonForm)(posted(request))
    if form.is_valid():
        with form.catching_errors():
            finishing.withdraw_case(actor=request.user, case=case, **form.cleaned_data)
            messages.success(request, f"{case} is no longer before this panel.")
            return redirect(case.panel)
    lead = (
        "It leaves every round and figure for good, though its ratings stay on record. Anything "
        "that this panel wrote to the visit is taken back, and what it replaced is restored."
    )
    trail.record_view(request.user, case.visit.patient)
    return form_page(
        request,
        title=f"Withdraw case {case.number}?",
        caption=f"Patient {case.visit.patient.identifier}, {case.visit.title}",
        lead="You can add it again until the panel starts." if is_draft else lead,
        form=form,
        button="Withdraw case",
        back=case.panel.get_absolute_url(),
        dangerous=True,
    )
