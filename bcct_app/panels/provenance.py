"""From a visit's values back to the ratings behind them."""

from collections.abc import Collection, Iterator

from bcct_app.panels import results
from bcct_app.panels.models import Case, CaseQuerySet, State
from bcct_app.patients.clashes import Clash
from bcct_app.patients.models import Visit
from bcct_app.reports.blocks import Link

FIELDS = ("grade", "panel_scar", "panel_colour")


def finished_cases(visit: Visit) -> CaseQuerySet:
    """Earliest first: where two panels rated one visit, the later to finish prevails."""
    return _finished().filter(visit=visit)


def sources(visit: Visit) -> dict[str, Case]:
    """The case behind each of the visit's FIELDS that a panel set."""
    cases = finished_cases(visit).live()
    return {name: case for name in FIELDS for case in cases if _stands(case, name)}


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


def _stands(case: Case, name: str) -> bool:
    """Whether the visit still holds what this case wrote there."""
    names = ["grade", "grade_source"] if name == "grade" else [name]
    return name in case.written and all(getattr(case.visit, n) == case.written[n] for n in names)
