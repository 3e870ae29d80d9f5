"""Starting a training or an evaluation."""

from uuid import UUID

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from bcct_app.accounts.requests import UserRequest
from bcct_app.core.access import DATA_MANAGERS, allow
from bcct_app.core.pages import form_page, posted
from bcct_app.grading.models import ModelVersion
from bcct_app.training import runs
from bcct_app.training.forms import SelectionForm, TrainingForm
from bcct_app.training.models import Kind, Run


@allow(DATA_MANAGERS)
def train(request: UserRequest, public_id: UUID | None = None) -> HttpResponse:
    """With a run's id, the form starts as that run's did."""
    initial = None
    if public_id:
        earlier = get_object_or_404(Run, public_id=public_id, kind=Kind.TRAINING)
        initial = TrainingForm.initial_for(earlier.plan, earlier.excluded_patients)
    form = TrainingForm(posted(request), actor=request.user, initial=initial)
    if form.is_valid():
        with form.catching_errors():
            excluded = form.cleaned_data["exclude"]
            return redirect(
                runs.start_training(actor=request.user, plan=form.plan, excluded=excluded)
            )
    return render(request, "training/train.html", {"form": form})


@allow(DATA_MANAGERS)
@require_POST
def inclusion(request: UserRequest) -> HttpResponse:
    return render(
        request, "training/inclusion.html", {"form": TrainingForm(request.POST, actor=request.user)}
    )


@allow(DATA_MANAGERS)
@require_POST
def train_without_contradictions(request: UserRequest, public_id: UUID) -> HttpResponse:
    run = get_object_or_404(Run, public_id=public_id, kind=Kind.TRAINING)
    try:
        run = runs.train_without_contradictions(actor=request.user, run=run)
    except ValidationError as refusal:
        messages.error(request, " ".join(refusal.messages))
    return redirect(run)


@allow(DATA_MANAGERS)
def evaluate(request: UserRequest, name: str) -> HttpResponse:
    model = get_object_or_404(ModelVersion, name=name)
    form = SelectionForm(posted(request))
    if form.is_valid():
        with form.catching_errors():
            return redirect(
                runs.start_evaluation(actor=request.user, model=model, selection=form.selection)
            )
    return form_page(
        request,
        caption=model.title,
        title="Evaluate on this unit's patients",
        lead="Compares this model's grades with your reference grades. No stored grade changes.",
        form=form,
        button="Evaluate",
        back=reverse("model", args=[name]),
    )
