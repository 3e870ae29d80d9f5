"""Unseating the raters and observers who have dropped out. The carried trail says who they are."""

from contextlib import suppress
from uuid import UUID

from bcct_app.audit import trail
from bcct_app.audit.models import Event
from bcct_app.core.models import Conflict
from bcct_app.panels import raters
from bcct_app.panels.models import Rater
from bcct_app.studies import observers
from bcct_app.studies.models import Observer


def apply(actor: trail.Actor) -> dict[str, int]:
    count = 0
    for rater in Rater.objects.filter(public_id__in=_dropped_out("rater"), left_at=None):
        with suppress(Conflict):  # The panel has ended, and shows nobody anything.
            raters.set_taking_part(actor=actor, rater=rater, taking_part=False)
            count += 1
    for observer in Observer.objects.filter(public_id__in=_dropped_out("observer"), left_at=None):
        with suppress(Conflict):  # Likewise the queue.
            observers.set_taking_part(actor=actor, observer=observer, taking_part=False)
            count += 1
    return {"Raters and observers who stay dropped out": count}


def _dropped_out(kind: str) -> list[UUID]:
    leaving = f"{kind}.dropped_out"
    events = Event.objects.filter(action__in=(leaving, f"{kind}.returned")).order_by("at")
    latest = dict(events.values_list("subject", "action"))
    return [seat for seat, action in latest.items() if seat and action == leaving]
