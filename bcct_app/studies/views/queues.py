"""Setting a queue up and following it, for a data manager."""

from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Exists, OuterRef, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse

from bcct_app.accounts.requests import UserRequest
from bcct_app.core.access import DATA_MANAGERS, allow
from bcct_app.core.forms import Form
from bcct_app.core.pages import form_page, posted
from bcct_app.patients import showing
from bcct_app.patients.forms.visits import VisitsForm
from bcct_app.photographs.models import View
from bcct_app.studies import blinding, forms, queues
from bcct_app.studies.blinding import unblinding
from bcct_app.studies.models import Queue
from bcct_app.studies.worklist import Worklist

ROWS_A_PAGE = 200


@allow(DATA_MANAGERS)
def index(request: UserRequest) -> HttpResponse:
    newest = Queue.objects.annotate(size=Count("cases")).order_by("-pk")
    rows = [(queue, _worklists(queue)) for queue in newest]
    return render(request, "studies/index.html", {"rows": rows})


@allow(DATA_MANAGERS)
def create(request: UserRequest) -> HttpResponse:
    form = forms.QueueForm(posted(request))
    if form.is_valid():
        with form.catching_errors():
            queue = queues.create_queue(actor=request.user, **form.cleaned_data)
            return redirect("choose_queue_visits", queue.public_id)
    return form_page(
        request,
        title="Create a reading queue",
        lead="These cannot be changed afterwards. Next you will choose the visits.",
        form=form,
        button="Create queue",
        back=reverse("queues"),
    )


@allow(DATA_MANAGERS)
def detail(request: UserRequest, public_id: UUID) -> HttpResponse:
    queue = get_object_or_404(Queue, public_id=public_id)
    size = queue.cases.count()
    readable = queue.cases.filter(photograph__in=queues.readable_photographs())
    context = {
        "queue": queue,
        "size": size,
        "hidden": size - readable.count(),
        "worklists": _worklists(queue),
        "has_seat": queue.observers.filter(user=request.user).exists(),
        "is_blinded": blinding.is_blinded(request.user, queue),
    }
    return render(request, "studies/queue.html", context)


@allow(DATA_MANAGERS)
@unblinding
def choose_visits(request: UserRequest, queue: Queue) -> HttpResponse:
    filters = forms.VisitFilter(request)
    if filters.is_posted and filters.is_valid():
        return redirect(filters.address)
    found = filters.readable_visits(queue)
    sent = None if filters.is_posted else posted(request)
    form = Form(sent) if "all" in request.POST else VisitsForm(sent, actor=request.user)
    if form.is_valid():
        with form.catching_errors():
            visits = form.cleaned_data.get("visits", found)
            added = queues.add_visits(actor=request.user, queue=queue, visits=visits)
            messages.success(request, f"Added {len(added):,} photograph{pluralize(added)}.")
            return redirect(queue)

    listed = found.select_related("patient").order_by("patient__identifier", "date", "pk")
    photographed = filters.visits_outside(queue).filter(photographs__view=View.FRONT).distinct()
    page = Paginator(listed, ROWS_A_PAGE).get_page(request.GET.get("page"))
    showing.record_list(request.user, "visits.listed", (each.patient for each in page), queue)
    context = {
        "queue": queue,
        "form": form,
        "filters": filters,
        "page": page,
        "without_consent": photographed.count() - page.paginator.count,
    }
    return render(request, "studies/visits.html", context)


@allow(DATA_MANAGERS)
@unblinding
def cases(request: UserRequest, queue: Queue) -> HttpResponse:
    form = forms.CasesForm(posted(request), queue=queue)
    if form.is_valid():
        with form.catching_errors():
            queues.remove_cases(actor=request.user, queue=queue, **form.cleaned_data)
            messages.success(request, "Taken out of the queue.")
            return redirect("queue_cases", queue.public_id)

    is_read = Q(readings__is_repeat=False, readings__read_at__isnull=False)
    listed = queue.cases.visible_to(request.user).annotate(
        read=Count("readings", filter=is_read),
        unmeasurable=Count("readings", filter=is_read & Q(readings__landmarks__isnull=True)),
        is_readable=Exists(queues.readable_photographs().filter(pk=OuterRef("photograph"))),
    )
    listed = listed.select_related("photograph__visit__patient").order_by(
        "photograph__visit__patient__identifier", "photograph__visit__date", "photograph_id"
    )
    page = Paginator(listed, ROWS_A_PAGE).get_page(request.GET.get("page"))
    shown = (each.photograph.visit.patient for each in page)
    showing.record_list(request.user, "queue_cases.listed", shown, queue)
    return render(request, "studies/cases.html", {"queue": queue, "form": form, "page": page})


@allow(DATA_MANAGERS)
def close(request: UserRequest, public_id: UUID) -> HttpResponse:
    queue = get_object_or_404(Queue, public_id=public_id)
    form = Form(posted(request))
    if form.is_valid():
        with form.catching_errors():
            queues.close_queue(actor=request.user, queue=queue)
            return redirect(queue)
    unread = sum(each.remaining for each in _worklists(queue) if each.is_open)
    return form_page(
        request,
        title="Close this queue?",
        caption=queue.name,
        lead=f"Its observers see no more of it, for good. Readings still to do: {unread:,}. "
        "Unused links stop working. What has been marked stays, and can still be adjudicated.",
        form=form,
        button="Close queue",
        back=queue.get_absolute_url(),
        dangerous=True,
    )


@allow(DATA_MANAGERS)
def delete(request: UserRequest, public_id: UUID) -> HttpResponse:
    queue = get_object_or_404(Queue, public_id=public_id)
    form = Form(posted(request))
    if form.is_valid():
        with form.catching_errors():
            queues.delete_queue(actor=request.user, queue=queue)
            return redirect("queues")
    return form_page(
        request,
        title="Delete this queue?",
        caption=queue.name,
        lead="Its links stop working. No photograph is deleted.",
        form=form,
        button="Delete queue",
        back=queue.get_absolute_url(),
        dangerous=True,
    )


def _worklists(queue: Queue) -> list[Worklist]:
    return [Worklist(observer) for observer in queue.observers.select_related("user")]
