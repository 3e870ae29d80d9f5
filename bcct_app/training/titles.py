"""What a trained model is called: enough to tell it from its neighbours, and no one's name."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from bcct_app.clinical.measures import MEASURES, RATIOS, labels, listed
from bcct_app.cohorts.selection import Selection
from bcct_app.training.plan import Costs, Method, Plan

MOST_MEASURES = 4
SYNTHETIC = " (synthetic data)"
ADAPTED = ", adapted here"
ROOM_FOR_A_BASE = 80


def of_measures(features: Sequence[str]) -> str:
    if len(features) <= MOST_MEASURES:
        return labels(features)
    others = [name for name in features if name not in RATIOS.values()]
    if len(others) > 2:
        return f"{len(features)} measures"
    ratios = f"{len(features) - len(others)} ratios"
    return listed([ratios, *(MEASURES[name].label for name in others)])


def of_model(plan: Plan, features: Sequence[str], excluded: int, *, is_synthetic: bool) -> str:
    """`features` are those that the model kept."""
    if plan.method == Method.ADAPT:
        base = plan.base_model.title.replace(SYNTHETIC, "").partition(ADAPTED)[0]
        title = f"{base[:ROOM_FOR_A_BASE]}{ADAPTED}"
    else:
        name = "Tuned oSVM" if plan.method == Method.AUTOMATIC else Method(plan.method).label
        title = f"{name} on {of_measures(features)}"
    if unusual := ", ".join(_unusual(plan, excluded)):
        title += f" ({unusual})"
    return f"{title}{SYNTHETIC}" if is_synthetic else title


def _unusual(plan: Plan, excluded: int) -> Iterator[str]:
    if plan.method not in (Method.ADAPT, Method.AUTOMATIC):
        settings, usual = plan.parameters, Plan(plan.features, plan.method).parameters
        for name in ("C", "h", "s"):
            if settings.get(name) != usual.get(name):
                yield f"{name} = {settings[name]:g}"
        if plan.costs != Costs.EQUAL:
            yield f"{'own' if isinstance(plan.costs, Mapping) else plan.costs} costs"
        if settings.get("refine_thresholds"):
            yield "refined"
    if _is_unusual(plan.selection):
        yield "chosen patients"
    if excluded:
        yield f"{excluded:,} excluded"


def _is_unusual(selection: Selection) -> bool:
    usual = Selection()
    return {*selection.sources} != {*usual.sources} or replace(
        selection, sources=usual.sources
    ) != usual
