"""Figures as a report prints them."""

from collections.abc import Mapping
from typing import Any

from bcct_app.audit.trail import Actor
from bcct_app.clinical.harris import Grade
from bcct_app.clinical.measures import listed
from bcct_app.cohorts.selection import Selection
from bcct_app.patients import terms
from bcct_app.patients.fields import LABELS, LISTED, NO_STUDY
from bcct_app.patients.models import Source
from bcct_app.training.plan import Costs
from bcct_app.training.shapes import Accuracy, Estimate

UNDEFINED = "–"


def percent(estimate: Estimate | Accuracy) -> str:
    return _with_interval(estimate, "z.0%")


def decimal(estimate: Estimate) -> str:
    return _with_interval(estimate, "z.2f")


def with_range(value: str, low: str, high: str) -> str:
    """In a narrow column it breaks only before the bracket."""
    return f"{value} ({low}\N{NO-BREAK SPACE}to\N{NO-BREAK SPACE}{high})"


def patients(count: int) -> str:
    return "1 patient" if count == 1 else f"{count:,} patients"


def whole_patients(weight: float) -> str:
    """A patient whose visits differ in grade is divided among them, but is never shown in parts."""
    return f"{max(round(weight), weight > 0):,}"


def settings(parameters: Mapping[str, Any]) -> str:
    parts = [f"{name} = {parameters[name]:g}" for name in ("C", "h", "s") if parameters.get(name)]
    if isinstance(costs := parameters.get("costs"), Mapping):
        parts.append("costs " + ", ".join(f"{grade.label} {costs[grade]:g}" for grade in Grade))
    elif costs:
        parts.append(Costs(costs).label.lower())
    if parameters.get("refine_thresholds"):
        parts.append("thresholds refined")
    if least := parameters.get("least_recall"):
        parts.append(f"thresholds then moved so as to recognise {least:.0%} of every grade")
    if parameters.get("thresholds"):
        parts.append("no negative weight; each grade given as often as it occurs")
    if base := parameters.get("adapted_from"):
        parts.append(f"the weights of {base}; each grade given as often as it occurs")
    return "; ".join(parts)


def selection(chosen: Selection, reader: Actor | None = None) -> str:
    """A surgeon or a centre that it was confined to may be unknown to a reader with a limit."""
    names = {kind: LABELS[kind].lower() for kind in LISTED}
    names |= {"visit": "visit", "since": "from", "until": "up to"}
    parts = []
    for name, label in names.items():
        value = getattr(chosen, name)
        if (name, value) == ("study", NO_STUDY):
            parts.append("not in any study")
        elif value and reader and not terms.may_be_shown(reader, name, value):
            parts.append(f"one {label} only")
        elif value:
            parts.append(f"{label} {value}")
    if chosen.include_early:
        parts.append("early visits included")
    sources = listed(Source(source).label.lower() for source in chosen.sources)
    return "; ".join([f"The reference grades that count: {sources}", *parts]) + "."


def formatted(number: float | None, form: str) -> str:
    if number is None:
        return UNDEFINED
    return format(number, form).replace("-", "−")


def _with_interval(estimate: Estimate | Accuracy, form: str) -> str:
    value = formatted(estimate["value"], form)
    low, high = formatted(estimate["low"], form), formatted(estimate["high"], form)
    return value if low == high else with_range(value, low, high)
