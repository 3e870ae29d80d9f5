from django import template

from bcct_app.accounts.models import User
from bcct_app.clinical.harris import GRADES
from bcct_app.core.templatetags.grades import badge
from bcct_app.panels.models import Rater
from bcct_app.panels.rating import Sitting
from bcct_app.panels.scales import CHANGE

register = template.Library()


@register.simple_tag
def sittings(user: User) -> list[tuple[Rater, Sitting | None]]:
    """Their seats on panels that have not ended, with their work in any open round."""
    seats = user.seats.filter(panel__ended_at=None).select_related("panel")
    rounds = [(seat, seat.panel.open_round) for seat in seats]
    return [(seat, Sitting(seat, current) if current else None) for seat, current in rounds]


@register.filter
def answer(value: str) -> str:
    return badge(value) if value in GRADES else CHANGE.answers.get(value, "")
