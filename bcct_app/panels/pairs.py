"""A change panel's case: a later visit, with the same woman's baseline."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from enum import StrEnum
from typing import NamedTuple

from django.db.models import F, Q

from bcct_app.audit.trail import Actor
from bcct_app.core.models import Conflict
from bcct_app.panels.models import Case, Panel
from bcct_app.patients import terms
from bcct_app.patients.clashes import Clash
from bcct_app.patients.models import Assessment, Patient, Term, Visit


class Flaw(StrEnum):
    """Why two visits make no pair. A correction can bring one about, or put it right."""

    NO_BASELINE = "no_baseline"
    SEVERAL_BASELINES = "several_baselines"
    BASELINE_RELABELLED = "baseline_relabelled"
    NOT_LATER = "not_later"
    NOT_COMPARABLE = "not_comparable"

    @property
    def explanation(self) -> str:
        return _EXPLANATIONS[self]


_EXPLANATIONS = {
    Flaw.NO_BASELINE: "She has no visit with the baseline's label.",
    Flaw.SEVERAL_BASELINES: "She has several visits with the baseline's label.",
    Flaw.BASELINE_RELABELLED: "The earlier visit no longer has the baseline's label.",
    Flaw.NOT_LATER: "This visit is not later than her baseline.",
    Flaw.NOT_COMPARABLE: "This visit was before surgery, after a mastectomy, or after surgery to "
    "both breasts.",
}


class Pairing(NamedTuple):
    baseline: Visit | None
    flaw: Flaw | None


def baseline_label(panel: Panel) -> str:
    """As it is spelt now, which differs if two spellings have been merged."""
    return terms.Lists(adding=False).spell(Term.Kind.VISIT, panel.baseline_label)


def pair(actor: Actor, panel: Panel, visits: Collection[Visit]) -> dict[Visit, Pairing]:
    """Each later visit's baseline. That may be one that has no Harris grade, or cannot have one."""
    label = baseline_label(panel)
    labelled = Visit.objects.visible_to(actor).filter(label=label)
    baselines = defaultdict(list)
    for baseline in labelled.filter(patient__in={visit.patient_id for visit in visits}):
        baselines[baseline.patient_id].append(baseline)
    pairings = {}
    for visit in visits:
        hers = baselines[visit.patient_id]
        if len(hers) == 1:
            pairings[visit] = Pairing(hers[0], flaw(hers[0], visit, label))
        else:
            pairings[visit] = Pairing(None, Flaw.SEVERAL_BASELINES if hers else Flaw.NO_BASELINE)
    return pairings


def flaw(baseline: Visit, later: Visit, label: str) -> Flaw | None:
    """`label` is the panel's `baseline_label`. A missing date never counts against a pair."""
    if baseline.label != label:
        return Flaw.BASELINE_RELABELLED
    if later.label == label or (baseline.date and later.date and later.date <= baseline.date):
        return Flaw.NOT_LATER
    if not later.standing.is_graded:
        return Flaw.NOT_COMPARABLE
    return None


def flaw_of(case: Case) -> Flaw | None:
    if case.baseline is None:
        return None
    return flaw(case.baseline, case.visit, baseline_label(case.panel))


def one_pair(visit: Visit, other: Visit) -> Iterator[Clash]:
    """Two visits cannot become one while a panel compares them."""
    either_way = Q(baseline=visit, visit=other) | Q(baseline=other, visit=visit)
    for case in Case.objects.unscoped().live().filter(either_way).select_related("panel"):
        problem = f"{other.title}: the panel {case.panel} compares the two visits with each other."
        yield Clash(problem, "Ask a data manager to withdraw that case first.", [])


def refuse_two_women(actor: Actor, assessment: Assessment, former: Patient, reason: str) -> None:
    """Undo a move that says that one side of a pair shows someone else.

    It says so if the visit has gone along, or if it was measured on a photograph of the pair.
    """
    hers = Q(visit__patient=former) | Q(baseline__patient=former)
    cases = Case.objects.unscoped().live().filter(hers, baseline__isnull=False)
    split = cases.exclude(baseline__patient=F("visit__patient"))
    marked = cases.filter(
        Q(visit__photographs__markings__assessment=assessment)
        | Q(baseline__photographs__markings__assessment=assessment)
    )
    if case := split.first() or marked.first():
        raise Conflict(
            f"The panel {case.panel} compares this visit with another of hers, so the move would "
            "make a pair of two women. Ask a data manager to withdraw that case first."
        )
