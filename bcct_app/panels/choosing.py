"""What a data manager is told about each later visit that a change panel could take."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from bcct_app.audit.trail import Actor
from bcct_app.panels import pairs
from bcct_app.panels.models import Panel
from bcct_app.patients.models import Visit
from bcct_app.photographs import consent
from bcct_app.photographs.models import Photograph, Purpose

NO_CONSENT = "She has not consented to outside review."
NO_PHOTOGRAPHS = "The two visits have no view in common among their photographs."


class Candidate(NamedTuple):
    visit: Visit
    baseline: Visit | None
    obstacle: str  # Why it cannot be chosen.
    caution: str  # Why raters would not see it. Its ratings could still be imported.


def candidates(actor: Actor, panel: Panel, visits: Collection[Visit]) -> list[Candidate]:
    patients = {visit.patient_id for visit in visits}
    theirs = Photograph.objects.visible_to(actor).filter(visit__patient__in=patients)
    views = defaultdict(set)
    for visit_id, view in theirs.values_list("visit", "view"):
        views[visit_id].add(view)
    viewable = consent.viewable(Purpose.REVIEW).filter(visit__patient__in=patients)
    consenting = set(viewable.values_list("visit__patient", flat=True))

    found = []
    for visit, (baseline, flaw) in pairs.pair(actor, panel, visits).items():
        caution = ""
        if baseline and not flaw:
            if views[visit.pk].isdisjoint(views[baseline.pk]):
                caution = NO_PHOTOGRAPHS
            elif visit.patient_id not in consenting:
                caution = NO_CONSENT
        found.append(Candidate(visit, baseline, flaw.explanation if flaw else "", caution))
    return found
