"""Which cases and photographs raters may see."""

from typing import NamedTuple

from django.db.models import Exists, F, OuterRef

from bcct_app.panels.models import Case, CaseQuerySet, Panel
from bcct_app.photographs import consent
from bcct_app.photographs.models import Photograph, Purpose


class Shown(NamedTuple):
    photograph: Photograph
    side: str = ""  # Of a pair. It is all that a rater is told of when it was taken.


def shown(panel: Panel) -> CaseQuerySet:
    """Undecided, with photographs and consent to outside review. A pair needs a view in common."""
    viewable = consent.viewable(Purpose.REVIEW)
    if not panel.is_change:
        return panel.cases.undecided().filter(visit__in=viewable.values("visit"))
    # Through her own visits, so that the baseline is hers and under the same consent.
    matched = viewable.filter(
        visit=OuterRef("visit"),
        visit__patient__visits=OuterRef("baseline"),
        visit__patient__visits__photographs__view=F("view"),
    )
    return panel.cases.undecided().filter(Exists(matched))


def photographs(case: Case) -> list[Shown]:
    """Of a pair, the latest take of each view that both visits have, the baseline's first."""
    viewable = consent.viewable(Purpose.REVIEW)
    later = viewable.filter(visit=case.visit_id)
    if case.baseline_id is None:
        return [Shown(each) for each in later]
    before = {each.view: each for each in viewable.filter(visit=case.baseline_id)}
    after = {each.view: each for each in later}
    found = []
    for view in after:
        if view in before:
            found += [Shown(before[view], "Baseline"), Shown(after[view], "Later")]
    return found
