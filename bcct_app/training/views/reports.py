from uuid import UUID

from django.core.paginator import Paginator
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from bcct_app.accounts.requests import UserRequest
from bcct_app.audit import trail
from bcct_app.core.access import CLINICIANS, DATA_MANAGERS, allow
from bcct_app.downloads.sending import send
from bcct_app.training import downloads
from bcct_app.training.models import Kind, Run
from bcct_app.training.report import Report, one_page, patients

VISITS_PER_PAGE = 200
_RUNS = Run.objects.exclude(kind=Kind.COMPARISON).select_related("model")


@allow(CLINICIANS)
def report(request: UserRequest, public_id: UUID) -> HttpResponse:
    run = get_object_or_404(_RUNS, public_id=public_id)
    if run.figures is None and run.job:
        return redirect(run.job)
    context = {
        "report": _report(request, public_id),
        "run": run,
        "model": run.model,
        "can_leave_out": run.cases.filter(contradicts=True, trained_on=True).exists(),
    }
    _note_viewing(request, run, patients.ids_in_report(request.user, run))
    return render(request, "training/report.html", context)


@allow(CLINICIANS)
def summary(request: UserRequest, public_id: UUID) -> HttpResponse:
    report = _report(request, public_id)
    context = {
        "report": report,
        "title": one_page.title(report),
        "sections": one_page.sections(report),
    }
    return render(request, "training/summary.html", context)


@allow(CLINICIANS)
def summary_as_pdf(request: UserRequest, public_id: UUID) -> HttpResponseBase:
    return send(request, downloads.SummaryPdf(request.user, _report(request, public_id).run.pk))


@allow(CLINICIANS)
def each_patient(request: UserRequest, public_id: UUID) -> HttpResponse:
    report = _report(request, public_id)
    only_misgraded = "misgraded" in request.GET
    if only_misgraded:
        rows = patients.misgraded(request.user, report.run)
        caption = "Misgraded visits, furthest off first"
    else:
        rows = patients.visits(request.user, report.run)
        caption = "Every visit"
    page = Paginator(rows, VISITS_PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "report": report,
        "page": page,
        "only_misgraded": only_misgraded,
        "key": patients.key(report.run),
        "table": patients.table(report.run, caption, page),
    }
    _note_viewing(request, report.run, patients.ids_in(page))
    return render(request, "training/each_patient.html", context)


@allow(CLINICIANS)
def chart(request: UserRequest, public_id: UUID, name: str) -> HttpResponse:
    if picture := _report(request, public_id).picture(name):
        return HttpResponse(picture.draw(), content_type="image/png")
    raise Http404


@allow(CLINICIANS)
def as_pdf(request: UserRequest, public_id: UUID) -> HttpResponseBase:
    return send(request, downloads.ReportPdf(request.user, _report(request, public_id).run.pk))


@allow(DATA_MANAGERS)
def as_csv(request: UserRequest, public_id: UUID) -> HttpResponseBase:
    return send(request, downloads.CasesCsv(request.user, _report(request, public_id).run.pk))


def _report(request: UserRequest, public_id: UUID) -> Report:
    run = get_object_or_404(_RUNS, public_id=public_id, figures__isnull=False)
    return Report(run, reader=request.user)


def _note_viewing(request: UserRequest, run: Run, named: list[UUID]) -> None:
    trail.record_read(actor=request.user, action="report.viewed", subject=run, read=named)
