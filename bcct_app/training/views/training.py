"""Starting to train, adapt or evaluate a model."""

from uuid import UUID

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from bcct_app.accounts.requests import UserRequest
from bcct_app.clinical.measures import labels
from bcct_app.cohorts.selection import Selection
from bcct_app.core.access import DATA_MANAGERS, allow
from bcct_app.core.pages import posted
from bcct_app.grading.models import ModelVersion
from bcct_app.patients import showing
from bcct_app.training import comparison, runs
from bcct_app.training.forms import SelectionForm, TrainingForm
from bcct_app.training.models import Cell, Kind, Run
from bcct_app.training.plan import FEWEST_TO_ADAPT, Method, Plan


@allow(DATA_MANAGERS)
def train(request: UserRequest, public_id: UUID | None = None) -> HttpResponse:
    """With a training's id, or a comparison's and its `cell`, the form starts as that one did."""
    initial = None
    if public_id:
        earlier = get_object_or_404(Run.objects.exclude(kind=Kind.EVALUATION), public_id=public_id)
        plan, excluded = earlier.plan, earlier.excluded_patients
        if earlier.kind == Kind.COMPARISON:
            plan, excluded = _chosen_cell(request, earlier).plan, []
        if plan.method == Method.ADAPT:
            return redirect(reverse("adapt_model", args=[plan.base, public_id]))
        initial = TrainingForm.initial_for(plan, excluded)
    form = TrainingForm(posted(request), actor=request.user, initial=initial)
    if form.is_valid():
        with form.catching_errors():
            excluded = form.cleaned_data["exclude"]
            return redirect(
                runs.start_training(actor=request.user, plan=form.plan, excluded=excluded)
            )
    typed = (line.strip() for line in (form["exclude"].value() or "").splitlines())
    showing.record_mentions(request.user, showing.ids_named(request.user, typed, alike=True))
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
def adapt_the_model_in_use(request: UserRequest) -> HttpResponse:
    if model := comparison.model_to_adapt(Selection()):
        return redirect("adapt_model", model.name)
    messages.error(
        request,
        f"Adapting needs {FEWEST_TO_ADAPT} patients who have a reference grade and the measures "
        "of one active model. Import or record more, or open a model and choose other patients.",
    )
    return redirect("models")


@allow(DATA_MANAGERS)
def adapt(request: UserRequest, name: str, public_id: UUID | None = None) -> HttpResponse:
    """With a run's id, the form starts with that run's choice of patients."""
    model = get_object_or_404(ModelVersion, name=name)
    initial = None
    if public_id:
        initial = vars(get_object_or_404(Run, public_id=public_id).plan.selection)
    form = SelectionForm(posted(request), initial=initial)
    if form.is_valid():
        with form.catching_errors():
            plan = Plan.to_adapt(model, form.selection)
            return redirect(runs.start_training(actor=request.user, plan=plan))
    return _selection_page(
        request,
        model,
        form,
        title="Adapt to this unit",
        lead="Keeps this model's weights, and moves its thresholds to where your reference grades "
        f"draw the lines. It grades only the cases that have {labels(model.features)}. "
        "The report says whether adapting helps. No stored grade changes.",
        button="Adapt",
    )


@allow(DATA_MANAGERS)
def evaluate(request: UserRequest, name: str) -> HttpResponse:
    model = get_object_or_404(ModelVersion, name=name)
    form = SelectionForm(posted(request))
    if form.is_valid():
        with form.catching_errors():
            return redirect(
                runs.start_evaluation(actor=request.user, model=model, selection=form.selection)
            )
    return _selection_page(
        request,
        model,
        form,
        title="Evaluate on this unit's patients",
        lead="Compares this model's grades with your reference grades. No stored grade changes.",
        button="Evaluate",
    )


def _chosen_cell(request: UserRequest, run: Run) -> Cell:
    cells = {str(cell.pk): cell for cell in run.cells.all()}
    try:
        return cells[request.GET["cell"]]
    except KeyError:
        raise Http404 from None


def _selection_page(
    request: UserRequest, model: ModelVersion, form: SelectionForm, **words: str
) -> HttpResponse:
    context = {"caption": model.title, "form": form, "back": reverse("model", args=[model.name])}
    return render(request, "training/selection.html", context | words)
