"""The cases behind the figures, and their adjudication."""

from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from bcct_app.accounts.requests import UserRequest
from bcct_app.audit import trail
from bcct_app.core.access import DATA_MANAGERS, allow
from bcct_app.core.pages import posted
from bcct_app.patients import showing
from bcct_app.photographs.views import marking
from bcct_app.studies import adjudication
from bcct_app.studies.adjudication import Docket
from bcct_app.studies.agreement import cards, disagreements, tables
from bcct_app.studies.agreement.forms import AdjudicationForm
from bcct_app.studies.agreement.overlay import Overlay
from bcct_app.studies.agreement.readings import QueueReadings
from bcct_app.studies.blinding import unblinding
from bcct_app.studies.models import Case, Queue

CARDS_ON_A_PAGE, ROWS_ON_A_PAGE = 12, 50


@allow(DATA_MANAGERS)
@unblinding
def worst(request: UserRequest, queue: Queue) -> HttpResponse:
    differing = disagreements.worst_first(QueueReadings(request.user, queue))
    page = Paginator(differing, CARDS_ON_A_PAGE).get_page(request.GET.get("page"))
    shown = (each.case.visit.patient for each in page)
    showing.record_list(request.user, "queue_cases.listed", shown, queue)
    context = {"queue": queue, "page": page, "cards": cards.of(request.user, page.object_list)}
    return render(request, "studies/agreement/worst.html", context)


@allow(DATA_MANAGERS)
@unblinding
def unmeasured(request: UserRequest, queue: Queue) -> HttpResponse:
    by_some, by_none = disagreements.unmeasured(QueueReadings(request.user, queue))
    page = Paginator([*by_some, *by_none], ROWS_ON_A_PAGE).get_page(request.GET.get("page"))
    shown = (results[0].case.visit.patient for results in page)
    showing.record_list(request.user, "queue_cases.listed", shown, queue)
    context = {"queue": queue, "page": page, "table": tables.unmeasured(queue, page.object_list)}
    return render(request, "studies/agreement/unmeasured.html", context)


@allow(DATA_MANAGERS)
@unblinding
def adjudicate(request: UserRequest, queue: Queue, case_id: UUID) -> HttpResponse:
    case = _case(request, queue, case_id)
    docket = Docket(request.user, case)
    form = AdjudicationForm(posted(request), docket=docket)
    if form.is_valid():
        with form.catching_errors():
            adjudication.adjudicate(actor=request.user, case=case, **form.decision)
            return _go_on(request, queue, docket)

    visit = docket.visit
    trail.record_read(
        actor=request.user, action="markings.viewed", subject=visit, patient=visit.patient
    )
    readings = QueueReadings(request.user, queue)
    overlay = Overlay.of(case.photograph, [each.landmarks for each in docket.candidates])
    context = {
        "queue": queue,
        "docket": docket,
        "form": form,
        "overlay": overlay,
        "legend": list(zip(docket.candidates, overlay.layers, strict=True)),
        "table": tables.markings(docket, readings.model),
        "next": disagreements.next_open(disagreements.worst_first(readings), after=case_id),
    }
    return render(request, "studies/agreement/case.html", context)


@allow(DATA_MANAGERS)
@unblinding
def mark(request: UserRequest, queue: Queue, case_id: UUID) -> HttpResponse:
    """The ordinary marking page, which then leads back to the case."""
    photograph = _case(request, queue, case_id).photograph
    back = reverse("adjudicate", args=[queue.public_id, case_id])
    return marking.mark_stored(request, photograph.public_id, then=back)


def _case(request: UserRequest, queue: Queue, case_id: UUID) -> Case:
    cases = Case.objects.visible_to(request.user).select_related("photograph__visit__patient")
    return get_object_or_404(cases, queue=queue, public_id=case_id)


def _go_on(request: UserRequest, queue: Queue, docket: Docket) -> HttpResponse:
    visit = docket.visit
    messages.success(request, f"Adjudicated: patient {visit.patient.identifier}, {visit.title}.")
    differing = disagreements.worst_first(QueueReadings(request.user, queue))
    if following := disagreements.next_open(differing, after=docket.case.public_id):
        return redirect("adjudicate", queue.public_id, following.case.public_id)
    return redirect("queue_agreement", queue.public_id)
