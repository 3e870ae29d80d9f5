"""What a reviewer has to know of each patient before deciding to erase her."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from bcct_app.audit.trail import Actor
from bcct_app.follow_up import presenters, register
from bcct_app.follow_up.rule import State
from bcct_app.panels import models as panels
from bcct_app.patients.models import Patient
from bcct_app.rights import retention
from bcct_app.rights.models import Extension
from bcct_app.studies import models as studies

_STILL_FOLLOWED = (State.DUE, State.OVERDUE, State.NOT_YET_DUE)


@dataclass(frozen=True)
class Line:
    patient: Patient
    counts_from: date
    cautions: list[str]  # Each is a reason why her record may still be needed.
    extension: Extension | None  # The latest, even if it has run out.


def lines(actor: Actor, keys: Sequence[int]) -> list[Line]:
    """In a fixed number of queries. Anyone who has just been merged or erased is passed over."""
    counts_from = dict(retention.dated(actor).filter(pk__in=keys).values_list("pk", "counts_from"))
    patients = Patient.objects.visible_to(actor).filter(pk__in=keys)
    followed = presenters.lines(actor, register.entries(actor, patients))
    extensions = Extension.objects.visible_to(actor).filter(patient__in=keys).order_by("pk")
    latest = {each.patient_id: each for each in extensions}
    in_use = _in_use(actor, keys)
    found = {}
    for each in followed:
        key = each.patient.pk
        cautions = _cautions(each) + in_use[key]
        found[key] = Line(each.patient, counts_from[key], cautions, latest.get(key))
    return [found[key] for key in keys if key in found]


def _cautions(line: presenters.Line) -> list[str]:
    cautions = []
    if line.patient.study:
        cautions.append(f"In the study {line.patient.study}.")
    if line.entry.state in _STILL_FOLLOWED:
        cautions.append(f"Still in follow-up. {line.detail}.")
    if line.has_undated_visit:
        cautions.append("Has an undated visit, which may be later.")
    return cautions


def _in_use(actor: Actor, keys: Sequence[int]) -> dict[int, list[str]]:
    """By patient, the panels and queues that have not ended and would lose a case with her."""
    in_panels = panels.Case.objects.visible_to(actor).live().filter(panel__ended_at=None)
    in_panels = in_panels.filter(visit__patient__in=keys)
    in_queues = studies.Case.objects.visible_to(actor).filter(queue__closed_at=None)
    in_queues = in_queues.filter(photograph__visit__patient__in=keys)
    uses = defaultdict(list)
    for key, name in sorted(set(in_panels.values_list("visit__patient", "panel__name"))):
        uses[key].append(f"In the open panel {name}.")
    for key, name in sorted(
        set(in_queues.values_list("photograph__visit__patient", "queue__name"))
    ):
        uses[key].append(f"In the open reading queue {name}.")
    return uses
