"""Nobody rates in a round during which they are shown who its cases are.

Between rounds a data manager has to be able to look, so that is recorded for the report.
"""

from typing import Any

from django.db import transaction
from django.db.models import Min, QuerySet

from bcct_app.accounts.models import User
from bcct_app.audit.models import Event
from bcct_app.core.models import Conflict
from bcct_app.panels.locks import lock_panel
from bcct_app.panels.models import Panel, Rater, Rating, Round, State


def is_blinded(user: User, panel: Panel) -> bool:
    """Whether they are rating this panel now, and so may not see behind its case numbers."""
    has_seat = panel.raters.filter(user=user, left_at=None).exists()
    return has_seat and panel.open_round is not None


def unblind(user: User, panel: Panel) -> bool:
    """Whether they may be shown who its cases are. If so, it is recorded that they were."""
    if is_blinded(user, panel):
        return False
    if panel.ended_at or panel.unblindings.filter(user=user, **_stage(panel)).exists():
        return True
    with transaction.atomic():
        panel = lock_panel(panel, *State)
        _lock_account(user)
        if is_blinded(user, panel):
            return False
        panel.unblindings.get_or_create(user=user, **_stage(panel))
    return True


def require_blind(user: User, panel: Panel) -> None:
    """In the transaction in which they take a seat or return to one."""
    _lock_account(user)
    current = panel.open_round
    if current and panel.unblindings.filter(user=user, **_stage(panel)).exists():
        raise Conflict(
            f"{user} has been shown who the cases are during round {current.number}, and so "
            "cannot rate in it. They can take a seat once it has closed."
        )


def unblinded_raters(panel: Panel) -> dict[Rater, int]:
    """Each who rated in a closed round after being shown the cases, and the first such round."""
    earliest = dict(panel.unblindings.values_list("user").annotate(Min("rounds_opened")))
    found = {}
    for rater in panel.raters.filter(user__in=earliest):
        own = Rating.objects.revealed().filter(rater=rater)
        since = own.filter(round__number__gt=earliest[rater.user_id])
        if number := since.aggregate(first=Min("round__number"))["first"]:
            found[rater] = number
    return found


def without_own_viewings(user: User, events: QuerySet[Event]) -> QuerySet[Event]:
    """The trail would tell a rater whose photographs they have just been shown."""
    if not Round.objects.filter(closed_at=None, panel__raters__user=user).exists():
        return events
    return events.exclude(actor=user.actor_name, action="photograph.viewed_for_review")


def _lock_account(user: User) -> None:
    """Or they could look and take a seat in the same instant."""
    User.objects.select_for_update().get(pk=user.pk)


def _stage(panel: Panel) -> dict[str, Any]:
    return {"rounds_opened": panel.rounds.count(), "was_open": panel.open_round is not None}
