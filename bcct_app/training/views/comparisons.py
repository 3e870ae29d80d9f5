from uuid import UUID

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from bcct_app.accounts.requests import UserRequest
from bcct_app.cohorts.selection import Selection
from bcct_app.core.access import CLINICIANS, DATA_MANAGERS, allow, holds
from bcct_app.jobs import recovery
from bcct_app.patients import showing
from bcct_app.patients.models import Patient
from bcct_app.training import comparison, runs
from bcct_app.training.models import Kind, Run
from bcct_app.training.report import wording
from bcct_app.training.report.comparison import Comparison


@allow(DATA_MANAGERS)
@require_POST
def start(request: UserRequest, public_id: UUID | None = None) -> HttpResponse:
    """With a report's id, on that report's patients. Otherwise on all, with the last exclusions."""
    if public_id:
        source = get_object_or_404(Run, public_id=public_id)
        selection, excluded = source.plan.selection, runs.doubtful_patients(source)
    else:
        latest = Run.objects.filter(kind=Kind.TRAINING).order_by("pk").last()
        selection, excluded = Selection(), latest.excluded_patients if latest else []
    try:
        run = comparison.start_comparison(
            actor=request.user, selection=selection, excluded=excluded
        )
    except ValidationError as refusal:
        messages.error(request, " ".join(refusal.messages))
        return redirect("models")
    return redirect(run)


@allow(CLINICIANS)
def detail(request: UserRequest, public_id: UUID) -> HttpResponse:
    run = _find(public_id)
    table = Comparison(run, with_links=holds(request, DATA_MANAGERS))
    excluded = Patient.objects.visible_to(request.user).filter(pk__in=run.excluded)
    if excluded and "HX-Request" not in request.headers:  # Its own refreshing is no new viewing.
        showing.record_list(request.user, "report.viewed", excluded, run)
    context = {
        "run": run,
        "comparison": table,
        "selection": wording.selection(run.plan.selection, request.user),
        "excluded": excluded,
        "no_worker": table.is_running and not recovery.worker_is_running(),
    }
    return render(request, "training/comparison.html", context)


@allow(DATA_MANAGERS)
@require_POST
def stop(request: UserRequest, public_id: UUID) -> HttpResponse:
    comparison.stop_comparison(actor=request.user, run=(run := _find(public_id)))
    return redirect(run)


@allow(DATA_MANAGERS)
@require_POST
def resume(request: UserRequest, public_id: UUID) -> HttpResponse:
    comparison.resume_comparison(actor=request.user, run=(run := _find(public_id)))
    return redirect(run)


def _find(public_id: UUID) -> Run:
    return get_object_or_404(Run, public_id=public_id, kind=Kind.COMPARISON)
