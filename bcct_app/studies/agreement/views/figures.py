"""The report, its comparisons, their plots and its files."""

from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import render

from bcct_app.accounts.requests import UserRequest
from bcct_app.audit import trail
from bcct_app.core.access import DATA_MANAGERS, allow
from bcct_app.downloads.recipes import ChoiceGone
from bcct_app.downloads.sending import send
from bcct_app.patients import showing
from bcct_app.studies.agreement import cards, disagreements, downloads, files
from bcct_app.studies.agreement.comparisons import BETWEEN, Comparison
from bcct_app.studies.agreement.report import Report, pictures
from bcct_app.studies.blinding import unblinding
from bcct_app.studies.models import Queue

WORST_SHOWN = 3


@allow(DATA_MANAGERS)
@unblinding
def report(request: UserRequest, queue: Queue) -> HttpResponse:
    figures = Report(request.user, queue)
    differing = disagreements.worst_first(figures.readings)
    shown = (each.case.visit.patient for each in differing[:WORST_SHOWN])
    showing.record_list(request.user, "observer_agreement.viewed", shown, queue)
    context = {
        "title": figures.title,
        "queue": queue,
        "sections": figures.sections() if figures.readings.results else [],
        "differing": len(differing),
        "adjudicated": sum(each.is_adjudicated for each in differing),
        "next": disagreements.next_open(differing),
        "cards": cards.of(request.user, differing[:WORST_SHOWN]),
        "has_unmeasured": any(disagreements.unmeasured(figures.readings)),
    }
    return render(request, "studies/agreement/report.html", context)


@allow(DATA_MANAGERS)
@unblinding
def comparison(request: UserRequest, queue: Queue, name: str) -> HttpResponse:
    figures = Report(request.user, queue)
    chosen = _comparison(figures, name)
    trail.record_read(actor=request.user, action="observer_agreement.viewed", subject=queue)
    context = {"queue": queue, "comparison": chosen, "sections": figures.sections_of(chosen)}
    return render(request, "studies/agreement/comparison.html", context)


@allow(DATA_MANAGERS)
@unblinding
def chart(request: UserRequest, queue: Queue, chart: str, name: str = BETWEEN) -> HttpResponse:
    for picture in pictures(_comparison(Report(request.user, queue), name)):
        if picture.name == chart:
            return HttpResponse(picture.draw(), content_type="image/png")
    raise Http404


@allow(DATA_MANAGERS)
@unblinding
def export(request: UserRequest, queue: Queue, name: str) -> HttpResponseBase:
    if name not in files.FILES:
        raise Http404
    return send(request, downloads.AgreementFile(request.user, queue.pk, name))


@allow(DATA_MANAGERS)
@unblinding
def comparison_pdf(request: UserRequest, queue: Queue, name: str) -> HttpResponseBase:
    try:
        return send(request, downloads.ComparisonPdf(request.user, queue.pk, name))
    except ChoiceGone:
        raise Http404 from None


def _comparison(report: Report, name: str) -> Comparison:
    if name not in report.comparisons:
        raise Http404
    return report.comparisons[name]
