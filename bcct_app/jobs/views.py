from uuid import UUID

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from bcct_app.accounts.requests import UserRequest
from bcct_app.core.access import CLINICIANS, DATA_MANAGERS, allow, holds
from bcct_app.jobs import queue, recovery
from bcct_app.jobs.models import Job, State


@allow(CLINICIANS)
def job(request: UserRequest, public_id: UUID) -> HttpResponse:
    job = get_object_or_404(visible_jobs(request), public_id=public_id)
    if job.state == State.SUCCEEDED and job.result_url:
        return redirect(job.result_url)
    return _render(request, "jobs/job.html", job)


@allow(CLINICIANS)
def progress(request: UserRequest, public_id: UUID) -> HttpResponse:
    job = get_object_or_404(visible_jobs(request), public_id=public_id)
    if job.is_finished:
        return HttpResponseClientRefresh()
    return _render(request, "jobs/progress.html", job)


@allow(CLINICIANS)
@require_POST
def cancel(request: UserRequest, public_id: UUID) -> HttpResponse:
    job = get_object_or_404(visible_jobs(request), public_id=public_id)
    queue.cancel_without_waiting(actor=request.user, job=job)
    return redirect(job)


def visible_jobs(request: UserRequest) -> QuerySet[Job]:
    if holds(request, DATA_MANAGERS):
        return Job.objects.all()
    return Job.objects.filter(requested_by=request.user.actor_name)


def _render(request: UserRequest, template: str, job: Job) -> HttpResponse:
    no_worker = job.state == State.QUEUED and not recovery.worker_is_running()
    return render(request, template, {"job": job, "no_worker": no_worker})
