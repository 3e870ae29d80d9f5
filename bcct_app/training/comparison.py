"""The paper's Table 2 for the unit's own patients. Each cell is a job of its own."""

from collections.abc import Iterable, Sequence
from itertools import product

from django.conf import settings
from django.db import transaction

from bcct_app.audit import trail
from bcct_app.clinical.measures import MEASURES, SCORES, Family
from bcct_app.cohorts.inclusion import Inclusion
from bcct_app.cohorts.selection import Selection
from bcct_app.jobs import queue
from bcct_app.jobs.models import State
from bcct_app.patients.models import Patient
from bcct_app.training import runs
from bcct_app.training.models import Cell, Kind, Run
from bcct_app.training.plan import Method, Plan

# The paper's order, and then the slow one.
METHODS = (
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
    inclusion = Inclusion.take(selection, measures, [patient.pk for patient in excluded])
    inclusion.require_enough_to_train()
    title = "Comparison of methods"
    if settings.DEMO:
        title += " (synthetic data)"
    cohorts = (False, True) if inclusion.excluded else (False,)
    with transaction.atomic():
        plan = Plan(measures, selection=selection)
        run = runs.create(actor, Kind.COMPARISON, title, plan, excluded=inclusion.excluded)
        for method, features, drops in product(METHODS, feature_sets, cohorts):
            cell = run.cells.create(method=method, features=features, drops_excluded=drops)
            _enqueue(actor, cell)
    return run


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
    rows = Inclusion.take(selection, (), also_read=[name for each in groups for name in each]).rows

    def having(names: Sequence[str]) -> int:
        return len({row.patient for row in rows if all(name in row.inputs for name in names)})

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
        title=f"Comparing {Method(cell.method).label} on {runs.measures_title(cell.features)}",
        task="bcct_app.training.tasks.compare",
        arguments={"cell_id": cell.pk},
    )
    cell.save(update_fields=["job"])
