from typing import Any

from django import template

from bcct_app.accounts.models import User
from bcct_app.clinical.harris import GRADES
from bcct_app.core.templatetags.grades import badge
from bcct_app.panels import pairs, provenance, results
from bcct_app.panels.models import Rater, State
from bcct_app.panels.rating import Sitting
from bcct_app.panels.scales import CHANGE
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
    graded = [case for case in finished if not case.panel.is_change]
    compared = [case for case in finished if case.panel.is_change]
    return {
        "sources": sources,
        "others": [case for case in graded if case not in sources.values()],
        "changes": [(each, pairs.flaw_of(each.case)) for each in results.of_cases(compared)],
        # Names alone: a case's number would unblind a clinician who is rating it.
        "pending": [case.panel.name for case in cases if not case.panel.ended_at],
    }


@register.filter
def answer(value: str) -> str:
    return badge(value) if value in GRADES else CHANGE.answers.get(value, "")
