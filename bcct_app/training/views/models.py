"""The models, the active list, and model files."""

from collections.abc import Iterable, Sequence
from pathlib import PurePath

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import content_disposition_header

from bcct_app.accounts.requests import UserRequest
from bcct_app.clinical.harris import GRADES
from bcct_app.clinical.measures import labels, listed
from bcct_app.core.access import CLINICIANS, DATA_MANAGERS, allow
from bcct_app.core.pages import form_page, posted
from bcct_app.grading import evidence, portable, regrading, two_cohort
from bcct_app.grading.grader import Grader
from bcct_app.grading.models import ModelVersion
from bcct_app.reports.blocks import Table
from bcct_app.training import activation
from bcct_app.training.forms import ModelFileForm
from bcct_app.training.models import Run
from bcct_app.training.plan import ENOUGH_TO_TRAIN_AFRESH, FEWEST_TO_ADAPT
from bcct_app.training.report import Report, accuracy, geometry, guidance

ROWS_PER_PAGE = 25


@allow(CLINICIANS)
def index(request: UserRequest) -> HttpResponse:
    active = Grader.active().models
    names = [model.name for model in active]
    runs = Run.objects.select_related("job", "model").order_by("-pk")
    context = {
        "active": [
            {
                "model": model,
                "needs": labels(model.features),
                "raised": place and _change_to(_raised(names, place)),
                "removed": _change_to(name for name in names if name != model.name),
            }
            for place, model in enumerate(active)
        ],
        "others": ModelVersion.objects.filter(activation=None)
        .select_related("local_record")
        .order_by("-pk"),
        "page": Paginator(runs, ROWS_PER_PAGE).get_page(request.GET.get("page")),
        "changes": [
            (
                event,
                _change_to(before) if (before := event.detail.before["active"]) != names else "",
            )
            for event in activation.history()[:10]
        ],
        "rescoring": regrading.unfinished(),
        "confirmation": "changed" in request.GET and _confirmation(),
        "finding": guidance.latest_finding(),
        "graded": guidance.graded_patients(request.user),
        "fewest_to_adapt": FEWEST_TO_ADAPT,
        "enough_to_train": ENOUGH_TO_TRAIN_AFRESH,
        "is_partly_adapted": 0 < sum(bool(model.adapted_from) for model in active) < len(active),
        "offer": {*names}.isdisjoint(two_cohort.NAMES) and _change_to(two_cohort.added_to(names)),
        "unchanged": _change_to(names),
    }
    return render(request, "training/models.html", context)


@allow(CLINICIANS)
def detail(request: UserRequest, name: str) -> HttpResponse:
    model = get_object_or_404(ModelVersion, name=name)
    runs = model.runs.select_related("job").order_by("-pk")
    context = {
        "model": model,
        "needs": labels(model.features),
        "rule": list(geometry.rule(model)),
        "track_record": evidence.track_record(model),
        "validation": list(accuracy.on_each_cohort(model)),
        "is_advised": any(_advises_it(run) for run in runs),
        "faults": [] if model.flaw else list(evidence.faults(model)),
        "runs": runs,
    }
    return render(request, "training/model.html", context)


@allow(DATA_MANAGERS)
def activate(request: UserRequest, name: str) -> HttpResponse:
    """At its usual place in the list, which the next page lets one change."""
    models = activation.with_model(get_object_or_404(ModelVersion, name=name))
    return redirect(_change_to(model.name for model in models))


@allow(DATA_MANAGERS)
def change_active(request: UserRequest) -> HttpResponse:
    """Shows what the list in the address would do, and makes it the active one when confirmed."""
    names = list(dict.fromkeys(request.GET.getlist("model")))
    known = ModelVersion.objects.in_bulk(field_name="name")
    if not known.keys() >= {*names}:
        raise Http404
    models = [known[name] for name in names]
    for model in models:
        if model.cannot_grade_because:
            messages.error(request, f"This model cannot be activated. {model.cannot_grade_because}")
            return redirect("model", model.name)
    if request.method == "POST":
        try:
            job = activation.change_active_list(
                actor=request.user, models=models, replacing=request.POST.getlist("replacing")
            )
        except ValidationError as refusal:
            messages.error(request, " ".join(refusal.messages))
            return redirect("models")
        return redirect(job)

    current, impact = Grader.active().models, activation.Impact.of(models)
    context = {
        "current": current,
        "proposed": [
            {
                "model": model,
                "is_new": model not in current,
                "grades": impact.graded_by[model],
                "hidden_by": _hidden_by(model, models[:place]),
                "track_record": evidence.track_record(model),
                "faults": list(evidence.faults(model)),
                "lowered": place + 1 < len(names) and _change_to(_raised(names, place + 1)),
            }
            for place, model in enumerate(models)
        ],
        "removed": [model for model in current if model not in models],
        "impact": impact,
        "moves": _moves(impact),
        "is_same": models == current,
    }
    return render(request, "training/change_active.html", context)


@allow(DATA_MANAGERS)
def export(request: UserRequest, name: str) -> HttpResponse:
    model = get_object_or_404(ModelVersion, name=name)
    return HttpResponse(
        portable.export_model(actor=request.user, model=model),
        content_type="application/json",
        headers={"Content-Disposition": content_disposition_header(True, f"{name}.json")},
    )


@allow(DATA_MANAGERS)
def import_(request: UserRequest) -> HttpResponse:
    form = ModelFileForm(posted(request), request.FILES or None)
    if form.is_valid():
        with form.catching_errors():
            file = form.cleaned_data["file"]
            content, wanted = file.read(portable.MOST_BYTES + 1), PurePath(file.name).stem
            model = portable.import_model(actor=request.user, content=content, name=wanted)
            naming = _naming(model, wanted)
            messages.success(
                request, f"Model imported {naming}. Evaluate it before you activate it."
            )
            return redirect("model", model.name)
    return form_page(
        request,
        title="Import a model",
        lead="An imported model grades no one until you activate it.",
        form=form,
        button="Import",
        back=reverse("models"),
    )


def _naming(model: ModelVersion, wanted: str) -> str:
    if model.name == wanted:
        return f"as {wanted}"
    if ModelVersion.objects.filter(name=wanted).exists():
        return f"and renamed {model.name}, since {wanted} is another model here"
    return f"and named {model.name}"


def _advises_it(run: Run) -> bool:
    advice = Report(run).advice if run.figures else None
    return advice is not None and advice.is_to_switch


def _confirmation() -> str:
    """Of the latest change to the list."""
    sentences = []
    if change := activation.history().first():
        before, after = change.detail.before["active"], change.detail.after["active"]
        if added := [name for name in after if name not in before]:
            sentences.append(f"Now active: {listed(added)}.")
        if removed := [name for name in before if name not in after]:
            sentences.append(f"No longer active: {listed(removed)}.")
    return " ".join([*sentences, "Every stored assessment is graded by the list below."])


def _change_to(names: Iterable[str]) -> str:
    return reverse("change_active", query={"model": list(names)})


def _raised(names: Sequence[str], place: int) -> list[str]:
    return [*names[: place - 1], names[place], names[place - 1], *names[place + 1 :]]


def _hidden_by(model: ModelVersion, earlier: Sequence[ModelVersion]) -> ModelVersion | None:
    """An earlier model that can grade whatever this one can."""
    return next((other for other in earlier if {*other.features} <= {*model.features}), None)


def _moves(impact: activation.Impact) -> Table:
    grades = [*GRADES, None]
    return Table(
        "Assessments by their grade now and afterwards",
        ["Now", *(f"Would be {grade.label if grade else 'ungraded'}" for grade in grades)],
        [[old or "No grade", *(f"{impact.moves[old, new]:,}" for new in grades)] for old in grades],
    )
