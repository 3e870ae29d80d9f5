"""The paper's Table 2 for the unit's own patients. Each cell is a job of its own."""

from collections.abc import Iterable, Sequence
from itertools import product

from django.conf import settings
from django.db import transaction

from bcct_app.audit import trail
from bcct_app.clinical.measures import MEASURES, SCORES, Family
from bcct_app.cohorts.inclusion import Inclusion
from bcct_app.cohorts.selection import Selection
from bcct_app.grading.grader import Grader
from bcct_app.grading.models import ModelVersion
from bcct_app.jobs import queue
from bcct_app.jobs.models import State
from bcct_app.patients.models import Patient
from bcct_app.training import runs, titles
from bcct_app.training.models import Cell, Kind, Run
from bcct_app.training.plan import FEWEST_TO_ADAPT, Method, Plan

# Ours, the paper's in its order, and then the slow one.
METHODS = (
    Method.FOUR_GRADE,
    Method.OSVM,
    Method.FIXED_MARGIN,
    Method.HERBRICH,
    Method.MULTICLASS,
    Method.PAIRWISE,
    Method.CSVME,
)
PAPERS_ASYMMETRIES = ("lbc", "bra", "unr")
RATIOS = tuple(name for name, measure in MEASURES.items() if measure.family is Family.RATIO)
# Every cell uses the same patients, so measures that would cost more of them are passed over.
SHARE_TO_KEEP = 0.8


def start_comparison(
    *, actor: trail.Actor, selection: Selection, excluded: Iterable[Patient] = ()
) -> Run:
    feature_sets = _feature_sets(selection)
    measures = list(dict.fromkeys(name for each in feature_sets for name in each))
    base = model_to_adapt(selection, measures)
    if base:
        measures = list(dict.fromkeys([*measures, *base.features]))
    plan = Plan(measures, selection=selection, base=base.name if base else "")
    inclusion = plan.qualifying([patient.pk for patient in excluded])
    title = "Comparison of methods"
    if settings.DEMO:
        title += titles.SYNTHETIC
    cohorts = (False, True) if inclusion.excluded else (False,)
    with transaction.atomic():
        run = runs.create(actor, Kind.COMPARISON, title, plan, excluded=inclusion.excluded)
        if base:
            adapted = {"method": Method.ADAPT, "features": base.features}
            _enqueue(actor, run.cells.create(**adapted, drops_excluded=False))
        for method, features, drops in product(METHODS, feature_sets, cohorts):
            cell = run.cells.create(method=method, features=features, drops_excluded=drops)
            _enqueue(actor, cell)
    return run


def model_to_adapt(selection: Selection, measures: Sequence[str] = ()) -> ModelVersion | None:
    """The first active model that fits most of the graded patients who have these measures."""
    active = Grader.active()
    inclusion = Inclusion.take(selection, measures, also_read=active.features)
    having = {model: inclusion.having(model.features) for model in active.models}
    enough = max(FEWEST_TO_ADAPT, SHARE_TO_KEEP * max(having.values(), default=0))
    if measures:
        enough = max(enough, SHARE_TO_KEEP * inclusion.patients)
    return next((model for model, patients in having.items() if patients >= enough), None)


@transaction.atomic
def stop_comparison(*, actor: trail.Actor, run: Run) -> None:
    """The cells that are done are kept."""
    for cell in run.cells.select_related("job"):
        if cell.job:
            queue.cancel(actor=actor, job=cell.job)


@transaction.atomic
def resume_comparison(*, actor: trail.Actor, run: Run) -> None:
    """Try again the cells that failed or were stopped."""
    Run.objects.select_for_update().get(pk=run.pk)
    for cell in run.cells.filter(job__state__in=(State.FAILED, State.CANCELLED)):
        _enqueue(actor, cell)
    trail.record(actor=actor, action="comparison.resumed", subject=run)


def _feature_sets(selection: Selection) -> list[list[str]]:
    """Each of the paper's asymmetries, and the ratios, with scar and colour where recorded."""
    groups = [*((name,) for name in PAPERS_ASYMMETRIES), SCORES, RATIOS]
    everything = [name for each in groups for name in each]
    having = Inclusion.take(selection, (), also_read=everything).having
    enough = max(1, SHARE_TO_KEEP * max(having(group) for group in groups if group != SCORES))
    kept: list[str] = []
    for group in groups:
        if having([*kept, *group]) >= enough:
            kept += group
    scores = [name for name in SCORES if name in kept]
    sets = [[*group, *scores] for group in groups if group != SCORES and group[0] in kept]
    return sets or [scores or ["lbc"]]


def _enqueue(actor: trail.Actor, cell: Cell) -> None:
    cell.job = queue.enqueue(
        actor=actor,
        title=f"Comparing {Method(cell.method).label} on {titles.of_measures(cell.features)}",
        task="bcct_app.training.tasks.compare",
        arguments={"cell_id": cell.pk},
    )
    cell.save(update_fields=["job"])
