from typing import Any

from django import template

from bcct_app.accounts.models import User
from bcct_app.clinical.consensus import CANNOT_ASSESS
from bcct_app.core.templatetags.grades import badge
from bcct_app.panels import provenance
from bcct_app.panels.models import ANSWER_CHOICES, Rater, State
from bcct_app.panels.rating import Sitting
from bcct_app.patients.models import Visit

register = template.Library()


@register.simple_tag
def sittings(user: User) -> list[tuple[Rater, Sitting | None]]:
    """Their seats on panels that have not ended, with their work in any open round."""
    seats = user.seats.filter(panel__ended_at=None).select_related("panel")
    rounds = [(seat, seat.panel.open_round) for seat in seats]
    return [(seat, Sitting(seat, current) if current else None) for seat, current in rounds]


@register.simple_tag
def panels_of(visit: Visit) -> dict[str, Any]:
    cases = list(visit.panel_cases.live().select_related("panel"))
    if not cases:
        return {}
    sources = provenance.sources(visit)
    finished = [case for case in cases if case.panel.state == State.FINISHED]
    return {
        "sources": sources,
        "others": [case for case in finished if case not in sources.values()],
        # Names alone: a case's number would unblind a clinician who is rating it.
        "pending": [case.panel.name for case in cases if not case.panel.ended_at],
    }


@register.filter
def answer(value: str) -> str:
    return dict(ANSWER_CHOICES).get(value, "") if value in ("", CANNOT_ASSESS) else badge(value)
