"""From a visit's values back to the ratings behind them."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from bcct_app.panels import pairs, results
from bcct_app.panels.models import Case, CaseQuerySet, State
from bcct_app.patients.clashes import Clash
from bcct_app.patients.models import Visit
from bcct_app.reports.blocks import Link

FIELDS = ("grade", "panel_scar", "panel_colour")


@dataclass
class Rated:
    """What panels have made of one visit."""

    sources: dict[str, Case] = field(default_factory=dict)  # As `sources` gives them.
    others: list[Case] = field(default_factory=list)  # Finished, and not in use.
    changes: list[tuple[results.CaseResult, pairs.Flaw | None]] = field(default_factory=list)
    # Panels' names alone: a case's number would unblind a clinician who is rating it.
    pending: list[str] = field(default_factory=list)


def of_visits(visits: Collection[Visit]) -> dict[Visit, Rated]:
    """In a number of queries that does not grow with the visits."""
    rated = {visit: Rated() for visit in visits}
    live = Case.objects.unscoped().live().filter(visit__in=visits)
    for case in live.filter(panel__ended_at=None).select_related("panel", "visit"):
        rated[case.visit].pending.append(case.panel.name)

    graded = list(_finished().live().filter(visit__in=visits))
    for visit, each in rated.items():
        own = [case for case in graded if case.visit_id == visit.pk]
        each.sources = _sources_among(own)
        each.others = [case for case in own if case not in each.sources.values()]

    compared = live.filter(panel__state=State.FINISHED).select_related("panel", "baseline")
    compared = compared.exclude(baseline=None).prefetch_related("visit__patient__operations")
    baseline_label = cache(pairs.baseline_label)
    for result in results.of_cases(compared):
        case = result.case
        if case.baseline:
            flaw = pairs.flaw(case.baseline, case.visit, baseline_label(case.panel))
            rated[case.visit].changes.append((result, flaw))
    return rated


def finished_cases(visit: Visit) -> CaseQuerySet:
    """Earliest first: where two panels rated one visit, the later to finish prevails."""
    return _finished().filter(visit=visit)


def sources(visit: Visit) -> dict[str, Case]:
    """The case behind each of the visit's FIELDS that a panel set."""
    return _sources_among(list(finished_cases(visit).live()))


def agreement_by_visit(visit_ids: Collection[int]) -> dict[int, Link]:
    """How firmly each visit's panel held its grade in round 1, before anyone was swayed."""
    cases = _finished().live().filter(visit__in=visit_ids)
    latest = {case.visit_id: case for case in cases if _stands(case, "grade")}
    links = {}
    for result in results.of_cases(latest.values()):
        if grade := result.grade:
            number, spread = next(iter(result.overall.items()))
            text = f"{spread.votes[grade.rank]} of {spread.total} chose {grade.label}"
            later = f"; agreed in round {result.agreed_in}" if result.agreed_in != number else ""
            url = result.case.get_absolute_url()
            links[result.case.visit_id] = Link(f"{text} in round {number}{later}", url)
    return links


def cases_in_common(visit: Visit, other: Visit) -> Iterator[Clash]:
    """Two visits cannot become one while both are before one panel."""
    theirs = other.panel_cases.live().values("panel")
    for case in visit.panel_cases.live().filter(panel__in=theirs).select_related("panel"):
        problem = f"{other.title}: each of the two visits is a case before one panel, {case.panel}."
        yield Clash(problem, "Ask a data manager to withdraw one of the two cases first.", [])


def _finished() -> CaseQuerySet:
    cases = Case.objects.unscoped().filter(panel__state=State.FINISHED, baseline=None)
    return cases.select_related("panel", "visit").order_by("panel__ended_at", "pk")


def _sources_among(cases: Sequence[Case]) -> dict[str, Case]:
    return {name: case for name in FIELDS for case in cases if _stands(case, name)}


def _stands(case: Case, name: str) -> bool:
    """Whether the visit still holds what this case wrote there."""
    names = ["grade", "grade_source"] if name == "grade" else [name]
    return name in case.written and all(getattr(case.visit, n) == case.written[n] for n in names)
