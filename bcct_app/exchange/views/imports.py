import io
from itertools import islice
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.http import FileResponse, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from bcct_app.accounts.requests import UserRequest
from bcct_app.audit import trail
from bcct_app.core.access import CLINICIANS, DATA_MANAGERS, allow, holds
from bcct_app.core.forms import Form
from bcct_app.core.models import Conflict
from bcct_app.core.pages import posted
from bcct_app.exchange import exporting, reviews, undoing, uploads
from bcct_app.exchange.forms import ReviewForm
from bcct_app.exchange.models import Import, State, Upload
from bcct_app.jobs import recovery
from bcct_app.jobs.models import State as JobState
from bcct_app.patients import fields, showing
from bcct_app.spreadsheets import Options
from bcct_app.spreadsheets.forms import UploadForm
from bcct_app.tables import MOST_ROWS

PAGE_SIZE = 15
MOST_OBSTACLES_SHOWN = 20


@allow(CLINICIANS)
def index(request: UserRequest) -> HttpResponse:
    form = UploadForm(posted(request), request.FILES or None)
    if form.is_valid():
        with form.catching_errors():
            file = form.cleaned_data["file"]
            return redirect(uploads.upload(actor=request.user, name=file.name, content=file.read()))
    upload_name = Subquery(Upload.objects.filter(run=OuterRef("pk")).values("name"))
    runs = _visible(request).annotate(upload_name=upload_name).order_by("-pk")
    runs = runs.filter(~Q(state=State.PENDING) | Q(upload_name__isnull=False))
    page = Paginator(runs, PAGE_SIZE).get_page(request.GET.get("page"))
    context = {"form": form, "page": page, "most_rows": MOST_ROWS}
    return render(request, "exchange/index.html", context)


@allow(CLINICIANS)
def detail(request: UserRequest, public_id: UUID) -> HttpResponse:
    run = find_import(request, public_id)
    if run.is_busy:
        return render(request, "exchange/working.html", _progress(run))
    upload = Upload.objects.defer("content", "rows_to_correct").filter(run=run).first()
    if run.state != State.PENDING or not upload:
        rows = run.rows.visible_to(request.user)
        has_peer_grades = rows.exclude(assessment__bcct_core_grade="").exists()
        context = {"run": run, "upload": upload, "has_peer_grades": has_peer_grades}
        return render(request, "exchange/result.html", context)

    summary = upload.review or {}
    form = ReviewForm(posted(request), summary=summary, last=Options(**upload.options))
    if form.is_valid():
        with form.catching_errors():
            _act_on(request, run, form)
            return redirect(run)
    if named := showing.ids_named(request.user, reviews.identifiers_in(summary)):
        trail.record_read(
            actor=request.user, action="import_review.viewed", subject=run, read=named
        )
    shown = {"run": run, "upload": upload, "summary": summary, "form": form}
    return render(request, "exchange/review.html", shown)


@allow(CLINICIANS)
def progress(request: UserRequest, public_id: UUID) -> HttpResponse:
    run = find_import(request, public_id)
    if not run.is_busy:
        return HttpResponseClientRefresh()
    return render(request, "jobs/progress.html", _progress(run))


@allow(CLINICIANS)
@require_POST
def discard(request: UserRequest, public_id: UUID) -> HttpResponse:
    uploads.discard(run=find_import(request, public_id))
    messages.success(request, "The uploaded file has been deleted.")
    return redirect("imports")


@allow(CLINICIANS)
def undo(request: UserRequest, public_id: UUID) -> HttpResponse:
    run = find_import(request, public_id)
    if run.state != State.STORED or run.is_busy:
        return redirect(run)
    if not undoing.is_within_reach(request.user, run):
        messages.error(request, undoing.BEYOND_REACH)
        return redirect(run)
    form = Form(posted(request))
    if form.is_valid():
        with form.catching_errors():
            uploads.undo(actor=request.user, run=run)
            return redirect(run)
    # A large import is left for the worker to examine, unless the worker has already refused.
    is_examined = run.new + run.changed <= uploads.LARGE_ROWS or run.failure
    obstacles = (
        list(islice(undoing.obstacles(request.user, run), MOST_OBSTACLES_SHOWN))
        if is_examined
        else []
    )
    showing.record_mentions(request.user, {each.patient for each in obstacles})
    return render(request, "exchange/undo.html", {"run": run, "form": form, "obstacles": obstacles})


@allow(CLINICIANS)
def rows_to_correct(request: UserRequest, public_id: UUID) -> HttpResponseBase:
    run = find_import(request, public_id)
    kept = Upload.objects.filter(run=run).only("rows_to_correct", "patients_to_correct").first()
    if not kept or not kept.rows_to_correct:
        return redirect(run)
    named = showing.ids_named(request.user, kept.patients_to_correct)
    trail.record_read(
        actor=request.user, action="rows_to_correct.downloaded", subject=run, read=named
    )
    file = io.BytesIO(kept.rows_to_correct)
    return FileResponse(file, as_attachment=True, filename="rows-to-correct.xlsx")


@allow(CLINICIANS)
def template(request: UserRequest) -> FileResponse:
    file = io.BytesIO()
    exporting.write_template(file)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename="assessments-template.xlsx")


def _act_on(request: UserRequest, run: Import, form: ReviewForm) -> None:
    wants_import = "confirm" in request.POST
    if wants_import and not form.reads_differently:
        choices = fields.pick(form.cleaned_data, ("digest", "update", "skip_faults"))
        try:
            uploads.confirm(actor=request.user, run=run, **choices)
        except Conflict as conflict:  # This page is out of date, so a fresh one has to be seen.
            messages.error(request, conflict.messages[0])
        return
    options = form.options if form.summary else form.last
    if "refusal" in form.summary and not form.reads_differently:
        options = Options()  # The last choices led nowhere, so start again.
    uploads.check(actor=request.user, run=run, options=options)
    if wants_import:
        messages.warning(
            request, "You changed how the file is read, so it has not been imported yet."
        )


def _progress(run: Import) -> dict[str, Any]:
    job = run.job
    assert job
    no_worker = job.state == JobState.QUEUED and not recovery.worker_is_running()
    return {"run": run, "job": job, "no_worker": no_worker}


def _visible(request: UserRequest) -> QuerySet[Import]:
    if holds(request, DATA_MANAGERS):
        return Import.objects.all()
    return Import.objects.filter(created_by=request.user.actor_name)


def find_import(request: UserRequest, public_id: UUID) -> Import:
    run = get_object_or_404(_visible(request).select_related("job"), public_id=public_id)
    uploads.keep_within_reach(actor=request.user, run=run)
    return run
