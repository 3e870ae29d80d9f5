"""The page, and the three requests that its script makes. A refusal is JSON, with status 422."""

from http import HTTPStatus
from typing import Any
from uuid import UUID

from django import forms
from django.core.exceptions import ValidationError
from django.db.models import Count, F
from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from bcct_app.accounts.requests import UserRequest
from bcct_app.audit import trail
from bcct_app.core.access import CLINICIANS, allow
from bcct_app.folders import batches, guessing, loading, review, tickets
from bcct_app.folders.forms import MOST_FILES, ChoicesForm, FileForm, ListForm, MendForm, StoreForm
from bcct_app.folders.models import Batch
from bcct_app.folders.planning import State
from bcct_app.patients import showing
from bcct_app.patients.forms import inputs
from bcct_app.photographs import pictures


@allow(CLINICIANS)
def page(request: UserRequest) -> HttpResponse:
    batches.discard_old()
    counted = batches.of(request.user).annotate(done=Count("stored"))
    mend = MendForm(auto_id="mend_%s")
    inputs.offer_lists(mend, request.user)
    context = {
        "unfinished": counted.filter(done__lt=F("wanted")).order_by("-pk"),
        "choices": ChoicesForm(actor=request.user),
        "mend": mend,
        "edges": pictures.Crop._fields,
        "most_files": MOST_FILES,
    }
    return render(request, "folders/page.html", context)


@allow(CLINICIANS)
@require_POST
def forget(request: UserRequest, public_id: UUID) -> HttpResponse:
    batches.discard(batches.of(request.user).filter(public_id=public_id))
    return redirect("add_folder")


@allow(CLINICIANS)
@require_POST
def read(request: UserRequest) -> HttpResponse:
    """With no batch, the folder has just been chosen, and its choices are remembered or guessed."""
    form = ListForm(request.POST)
    if not form.is_valid():
        return _refusal(form)
    listed = review.by_key(form.cleaned_data["listing"])
    if public_id := form.cleaned_data["batch"]:
        batch = batches.of(request.user).filter(public_id=public_id).first()
        if batch is None:
            return _gone()
        typed: dict[str, Any] = request.POST.dict()
    else:
        batch = batches.resume_or_start(request.user, listed.keys())
        typed = batch.choices or {"pattern": guessing.guess([f.path for f in listed.values()])}

    choices = ChoicesForm(typed, actor=request.user)
    typed = {name: typed[name] for name in choices.fields if name in typed}
    reply = {"batch": batch.public_id, "choices": typed}
    if not choices.is_valid():
        faults = {name: errors[0] for name, errors in choices.errors.items()}
        return JsonResponse({**reply, "rows": [], "questions": [], "lacks": {}, "faults": faults})
    found = review.review(request.user, batch, listed, choices)
    wanted = sum(row["state"] not in (State.UNUSABLE, State.LEFT_OUT) for row in found["rows"])
    # Not `save`, which would bring back a batch that an erasure has just deleted.
    Batch.objects.filter(pk=batch.pk).update(keys=list(listed), choices=typed, wanted=wanted)
    named = (row["values"]["patient_id"] for row in found["rows"])
    read = showing.ids_named(request.user, named, alike=True)
    trail.record_read(actor=request.user, action="folder_plan.viewed", read=read)
    return JsonResponse({**reply, **found, "faults": {}})


@allow(CLINICIANS)
@require_POST
def thumbnail(request: UserRequest) -> HttpResponse:
    """It stores nothing and names no patient, so it is not audited."""
    form = FileForm(request.POST, request.FILES)
    if not form.is_valid():
        return _refusal(form)
    try:
        picture = pictures.thumbnail(form.cleaned_data["file"])
    except ValidationError as fault:
        return _refusal(fault)
    return HttpResponse(picture.content, content_type="image/jpeg")


@allow(CLINICIANS)
@require_POST
def store(request: UserRequest) -> HttpResponse:
    form = StoreForm(request.POST, request.FILES)
    if not form.is_valid():
        return _refusal(form)
    sent = form.cleaned_data
    try:
        batch = batches.of(request.user).only("public_id").get(public_id=sent["batch"])
        order = tickets.read(batch, sent["ticket"])
        loaded = loading.load(
            actor=request.user, batch=batch, order=order, file=sent["file"], crop=sent["crop"]
        )
    except (Batch.DoesNotExist, batches.Gone):
        return _gone()
    except ValidationError as fault:
        return _refusal(fault)
    except OSError as error:
        return JsonResponse(
            {"stop": loading.cannot_write(error)}, status=HTTPStatus.INSUFFICIENT_STORAGE
        )
    return JsonResponse(loaded._asdict())


def _refusal(cause: forms.Form | ValidationError) -> HttpResponse:
    if isinstance(cause, forms.Form):
        cause = ValidationError(cause.errors.as_data())
    return JsonResponse({"refusal": cause.messages[0]}, status=HTTPStatus.UNPROCESSABLE_ENTITY)


def _gone() -> HttpResponse:
    return JsonResponse({"stop": str(batches.Gone())}, status=HTTPStatus.GONE)
