from csp.decorators import csp_update
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse

from bcct_app.accounts.requests import UserRequest
from bcct_app.audit import trail
from bcct_app.core.access import CLINICIANS, DATA_MANAGERS, allow
from bcct_app.downloads.recipes import ChoiceGone
from bcct_app.downloads.sending import send
from bcct_app.outcomes import downloads
from bcct_app.outcomes.bcct_core import BcctCoreComparison, graded_by_bcct_core
from bcct_app.outcomes.dated_form import DatedForm
from bcct_app.outcomes.forms import ComparisonForm, QuestionForm
from bcct_app.patients import showing
from bcct_app.patients.models import Patient

PAGE_SIZE = 50


@allow(CLINICIANS)
@csp_update({"img-src": ["data:"]})  # type: ignore[arg-type]  # Its types allow no further argument.
def page(request: UserRequest, form_class: type[QuestionForm]) -> HttpResponse:
    form, name = form_class(request.GET, request.user), form_class.report_class.name
    context = {
        "title": form_class.report_class.title,
        "form": form,
        "has_patients": Patient.objects.visible_to(request.user).exists(),
        "has_bcct_core_grades": graded_by_bcct_core(request.user).live().exists,  # If asked for.
        "sections": [],
        "embeds_pictures": True,  # A request of their own would count everything again.
        "pdf": f"{reverse(f'{name}_pdf')}?{form.query}",
        "csv": f"{reverse(f'{name}_csv')}?{form.query}",
    }
    if form.is_valid():
        report = form.report()
        context |= {
            "report": report,
            "question": report.question,
            "in_force": report.in_force,
            "headline": report.answer(),
            "chart": report.chart(report.shown[0]),
            "sections": [report.section(part) for part in report.shown],
        }
    return render(request, f"outcomes/{name}.html", context)


@allow(CLINICIANS)
def download(request: UserRequest, form_class: type[QuestionForm], kind: str) -> HttpResponseBase:
    """The figures, which name no patient."""
    if not (form := form_class(request.GET, request.user)).is_valid():
        return redirect(form.address)
    report, section = form.report_class.name, request.GET.get("section", "")
    try:
        return send(request, downloads.Figures(request.user, report, form.query, section, kind))
    except ChoiceGone:
        raise Http404 from None


@allow(CLINICIANS)
def patients(request: UserRequest, form_class: type[QuestionForm]) -> HttpResponse:
    if not (form := form_class(request.GET, request.user)).is_valid():
        return redirect(form.address)
    report = form.report()
    context: dict[str, object] = {"report": report, "back": form.address}
    if group := report.behind(request.GET.get("figure", "")):
        ordered = sorted(group.results, key=lambda each: each.patient.identifier)
        shown = Paginator(ordered, PAGE_SIZE).get_page(request.GET.get("page"))
        read = showing.ids_of(request.user, (each.patient.pk for each in shown))
        trail.record_read(actor=request.user, action="outcomes.listed", read=read)
        context |= {
            "group": group,
            "visits": report.visits_in(group.key),
            "page": shown,
            "table": report.listing(list(shown)),
            "export": f"{reverse(f'{report.name}_rows')}?{form.query}&figure={group.key}",
        }
    return render(request, "outcomes/patients.html", context)


@allow(DATA_MANAGERS)
def rows(request: UserRequest, form_class: type[QuestionForm]) -> HttpResponseBase:
    if not (form := form_class(request.GET, request.user)).is_valid():
        return redirect(form.address)
    report, figure = form.report_class.name, request.GET.get("figure", "")
    try:
        return send(request, downloads.Rows(request.user, report, form.query, figure))
    except ChoiceGone:
        return redirect(form.address)


@allow(DATA_MANAGERS)
def bundle(request: UserRequest) -> HttpResponseBase:
    if not (form := ComparisonForm(request.GET, request.user)).is_valid():
        return redirect(form.address)
    return send(request, downloads.Bundle(request.user, form.report_class.name, form.query))


@allow(CLINICIANS)
def bcct_core_page(request: UserRequest) -> HttpResponse:
    form = DatedForm(request.GET, request.user)
    report = BcctCoreComparison(request.user, form.subset, form.seen) if form.is_valid() else None
    context = {
        "title": BcctCoreComparison.title,
        "form": form,
        "sections": report.sections() if report and not report.is_empty else [],
    }
    return render(request, "outcomes/bcct_core_comparison.html", context)


@allow(CLINICIANS)
def bcct_core_download(request: UserRequest, kind: str) -> HttpResponseBase:
    if not (form := DatedForm(request.GET, request.user)).is_valid():
        return redirect(f"{reverse(BcctCoreComparison.name)}?{form.query}")
    return send(request, downloads.BcctCoreFigures(request.user, form.query, kind))
