"""Asking for a model to be trained or evaluated. The work itself is in `tasks`."""

from collections.abc import Collection, Iterable

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction

from bcct_app.audit import trail
from bcct_app.cohorts.inclusion import Inclusion
from bcct_app.cohorts.selection import Selection
from bcct_app.grading.models import ModelVersion
from bcct_app.jobs import queue
from bcct_app.jobs.attempts import Listener
from bcct_app.jobs.models import State
from bcct_app.patients.models import Patient
from bcct_app.training import titles
from bcct_app.training.models import Exclusion, Kind, Run
from bcct_app.training.plan import Plan

TRAIN = "bcct_app.training.tasks.train"
EVALUATE = "bcct_app.training.tasks.evaluate"


def start_training(*, actor: trail.Actor, plan: Plan, excluded: Iterable[Patient] = ()) -> Run:
    """Have a worker train. Excluded patients are left out of training, but are still tested."""
    ids = {patient.pk for patient in excluded}
    plan.qualifying(ids)
    with transaction.atomic():
        run = _create_training(actor, plan, ids)
        return _enqueue(actor, run, f"Training {run.title}", TRAIN)


def train_here(
    *, actor: trail.Actor, plan: Plan, listener: Listener | None = None, is_synthetic: bool = False
) -> Run:
    """Train in this process, with no need of a worker, and return the finished run."""
    plan.qualifying()
    run = _create_training(actor, plan, (), is_synthetic)
    job = queue.run_here(
        actor=actor,
        title=f"Training {run.title}",
        task=TRAIN,
        arguments={"run_id": run.pk},
        listener=listener,
    )
    if job.state != State.SUCCEEDED:
        raise ValidationError(job.message or "The training was cancelled.")
    return Run.objects.get(pk=run.pk)


def train_without_contradictions(*, actor: trail.Actor, run: Run) -> Run:
    """The same training again, leaving out the patients whose grade contradicts their measures."""
    return start_training(actor=actor, plan=run.plan, excluded=doubtful_patients(run))


def start_evaluation(*, actor: trail.Actor, model: ModelVersion, selection: Selection) -> Run:
    """Have a worker compare any model's grades with the unit's reference grades."""
    plan = Plan(model.features, selection=selection)
    Inclusion.take(selection, plan.features).require_someone()
    with transaction.atomic():
        run = create(actor, Kind.EVALUATION, model.title, plan, model=model)
        return _enqueue(actor, run, f"Evaluating {model.name}", EVALUATE)


def doubtful_patients(run: Run) -> list[Patient]:
    """Those whom the run excluded, and those whose reference grade it found contradictory."""
    contradictory = run.cases.filter(contradicts=True).values("assessment__visit__patient_id")
    return list({*Patient.objects.unscoped().filter(pk__in=contradictory), *run.excluded_patients})


@transaction.atomic
def create(
    actor: trail.Actor,
    kind: Kind,
    title: str,
    plan: Plan,
    *,
    excluded: Collection[int] = (),
    model: ModelVersion | None = None,
    is_synthetic: bool = False,
) -> Run:
    run = Run.objects.create(
        kind=kind,
        title=title,
        stored_plan=plan.as_json(),
        requested_by=actor.actor_name,
        is_synthetic=is_synthetic or settings.DEMO,
        model=model,
    )
    Exclusion.objects.bulk_create(Exclusion(run=run, patient_id=pk) for pk in excluded)
    after = {"method": plan.method, "features": list(plan.features), "excluded": len(excluded)}
    trail.record(
        actor=actor,
        action=f"{kind}.started",
        subject=run,
        after={"model": model.name} if model else after,
    )
    return run


def _create_training(
    actor: trail.Actor, plan: Plan, excluded: Collection[int], is_synthetic: bool = False
) -> Run:
    title = titles.of_model(
        plan, plan.features, len(excluded), is_synthetic=is_synthetic or settings.DEMO
    )
    return create(actor, Kind.TRAINING, title, plan, excluded=excluded, is_synthetic=is_synthetic)


def _enqueue(actor: trail.Actor, run: Run, title: str, task: str) -> Run:
    run.job = queue.enqueue(actor=actor, title=title, task=task, arguments={"run_id": run.pk})
    run.save(update_fields=["job"])
    return run
