"""What each role has to do next."""

from django.core.paginator import Paginator
from django.db.models import prefetch_related_objects
from django.http import HttpResponse
from django.shortcuts import render

from bcct_app.accounts.requests import UserRequest
from bcct_app.core.access import ADMINISTRATORS, ALL_ROLES, CLINICIANS, allow, holds
from bcct_app.downloads import keeping
from bcct_app.grading.grader import Grader
from bcct_app.jobs.models import UNFINISHED
from bcct_app.jobs.views import visible_jobs
from bcct_app.pages import upkeep
from bcct_app.panels.models import Panel, State
from bcct_app.patients import showing
from bcct_app.patients.models import NAME_LENGTH, Assessment, Patient
from bcct_app.photographs import proposals
from bcct_app.studies import unmarked, worklist

SHOWN = 5
LOOKED_AT = 100  # Many assessments rightly have no grade, such as those before surgery.


@allow(ALL_ROLES)
def home(request: UserRequest) -> HttpResponse:
    worklists = worklist.open_to(request.user)
    if not holds(request, CLINICIANS):
        return render(request, "pages/home.html", {"worklists": worklists})
    grader = Grader.active()
    newest = Assessment.objects.visible_to(request.user).live().for_grading().order_by("-pk")
    if worklists:  # An observer passes this page on the way to their queue.
        their_queues = [each.observer.queue for each in worklists]
        newest = newest.exclude(visit__photographs__queue_cases__queue__in=their_queues)
    ungraded = newest.filter(prediction=None)[:LOOKED_AT]
    wanting = [each for each in ungraded if each.visit.standing.is_graded][:SHOWN]
    rows = [(assessment.visit.patient, assessment) for assessment in newest[:SHOWN]]
    prefetch_related_objects([patient for patient, _ in rows], "former_identifiers")
    to_mark = Paginator(unmarked.for_clinicians(request.user), SHOWN).page(1)
    shown = [patient for patient, _ in rows]
    shown += [each.visit.patient for each in wanting]
    shown += [each.visit.patient for each in to_mark]
    if shown:
        showing.record_list(request.user, "home.listed", shown)
    # Nobody waits for a proposal's job: the marking page does not.
    jobs = visible_jobs(request).filter(state__in=UNFINISHED).exclude(task=proposals.TASK)
    context = {
        "upkeep": list(upkeep.warnings()) if holds(request, ADMINISTRATORS) else [],
        "has_patients": Patient.objects.visible_to(request.user).exists(),
        "worklists": worklists,
        "unmarked": to_mark,
        "queued": unmarked.in_queues(request.user).count(),
        "rows": rows,
        "ungraded": [(each, grader.why_not(each.inputs)) for each in wanting],
        "jobs": jobs.order_by("pk")[:SHOWN],
        "downloads": keeping.ready_for(request.user),
        "panels": Panel.objects.filter(state=State.RUNNING).order_by("-pk")[:SHOWN],
        "has_models": bool(grader.models),
        "longest_identifier": NAME_LENGTH,
    }
    return render(request, "pages/home.html", context)
