"""Opening and closing rounds."""

from django.db import transaction
from django.utils import timezone

from bcct_app.audit import trail
from bcct_app.core.models import Conflict
from bcct_app.panels import results
from bcct_app.panels.locks import UNENDED, lock_panel
from bcct_app.panels.models import Panel, Round, State
from bcct_app.patients.actions.locks import lock_patients_where


def why_no_next_round(panel: Panel) -> str:
    """Empty if one can be opened."""
    if current := panel.open_round:
        return f"{current} is open."
    if not panel.cases.live().exists():
        return "This panel has no cases. Choose its visits first."
    if not panel.cases.undecided().exists():
        return "Every case has a consensus."
    if panel.rounds.count() >= panel.most_rounds:
        return "This panel has had all its rounds."
    return ""


@transaction.atomic
def open_round(*, actor: trail.Actor, panel: Panel, number: int) -> Round:
    """Naming the round means that a request which comes late cannot open the one after."""
    panel = lock_panel(panel, *UNENDED)
    if number != (following := panel.rounds.count() + 1):
        done = "has already been opened" if number < following else "is not the next round"
        raise Conflict(f"Round {number} {done}.")
    if obstacle := why_no_next_round(panel):
        raise Conflict(obstacle)
    panel.state = State.RUNNING
    panel.save()
    opened = panel.rounds.create(number=number)
    _audit(actor, "round.opened", opened, cases=panel.cases.undecided().count())
    return opened


@transaction.atomic
def close_round(*, actor: trail.Actor, round: Round) -> None:
    """Freeze its ratings. One that is being saved is either counted or refused, never half."""
    panel = lock_panel(round.panel, State.RUNNING)
    if not panel.rounds.filter(pk=round.pk, closed_at=None).update(closed_at=timezone.now()):
        raise Conflict(f"{round} has already been closed.")
    lock_patients_where(visits__panel_cases__panel=panel)
    agreed = [each.case.pk for each in results.of_panel(panel) if each.agreed_in == round.number]
    panel.cases.filter(pk__in=agreed).update(agreed_in=round.number)
    _audit(actor, "round.closed", round, agreed=len(agreed))


def _audit(actor: trail.Actor, action: str, round: Round, **counts: int) -> None:
    after = {"panel": round.panel.name, "round": round.number, **counts}
    trail.record(actor=actor, action=action, subject=round, after=after)
