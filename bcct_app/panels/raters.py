"""Who sits on a panel. Nothing here can change an account that already exists."""

from collections.abc import Iterator

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from bcct_app.accounts import users
from bcct_app.accounts.models import Invitation, User
from bcct_app.accounts.seats import revoke_links
from bcct_app.audit import trail
from bcct_app.core.access import Role
from bcct_app.core.models import Conflict
from bcct_app.panels import blindness
from bcct_app.panels.locks import UNENDED, lock_panel
from bcct_app.panels.models import MOST_RATERS, Panel, Rater
from bcct_app.patients.cleaners import clean_name
from bcct_app.patients.models import Term


@transaction.atomic
def add_rater(*, actor: trail.Actor, panel: Panel, name: str, user: User | None = None) -> Rater:
    """A seat for an account or, without one, for someone whose ratings are imported."""
    panel = lock_panel(panel, *UNENDED)
    name = clean_name(name)
    seats = list(panel.raters.all())
    if user and any(seat.user_id == user.pk for seat in seats):
        raise Conflict("That account is already on this panel.")
    if user:
        blindness.require_blind(user, panel)
    if any(Term.key_for(seat.name) == Term.key_for(name) for seat in seats):
        raise Conflict({"name": "This panel already has a rater of that name."})
    if len(seats) >= MOST_RATERS:
        raise ValidationError(f"A panel has at most {MOST_RATERS} raters.")
    rater = panel.raters.create(name=name, user=user)
    _audit(actor, "rater.added", rater)
    return rater


@transaction.atomic
def invite_rater(*, actor: trail.Actor, panel: Panel, name: str) -> str:
    """The path of a one-time link to a seat on this panel, for a new account or an old one."""
    return _link(actor, add_rater(actor=actor, panel=panel, name=name))


@transaction.atomic
def renew_link(*, actor: trail.Actor, rater: Rater) -> str:
    """A link in place of any earlier one, for an invited rater who has not used theirs."""
    rater = _lock(actor, rater)
    if rater.user:
        raise Conflict("This rater has an account. An administrator can reset its password.")
    if not rater.invitation:
        # Whoever used the link would answer under this rater's name, and read their answers.
        raise Conflict("This rater was never invited: their ratings come from elsewhere.")
    if rater.left_at:
        raise Conflict("This rater has dropped out. Bring them back first.")
    return _link(actor, rater)


@transaction.atomic
def set_taking_part(*, actor: trail.Actor, rater: Rater, taking_part: bool) -> None:
    """One who drops out sees no more cases. The answers that they have given still count."""
    seat = lock_panel(rater.panel, *UNENDED).raters.get(pk=rater.pk)
    is_taking_part = seat.left_at is None
    if taking_part == is_taking_part:
        return  # A colleague got there first, and may have made a link that has to go on working.
    if taking_part and seat.user:
        blindness.require_blind(seat.user, seat.panel)
    rater = _lock(actor, rater)
    rater.left_at = None if taking_part else timezone.now()
    rater.save()
    _audit(actor, "rater.returned" if taking_part else "rater.dropped_out", rater)


def seat_offered(invitation: Invitation) -> Iterator[str]:
    for seat in Rater.objects.filter(invitation=invitation.public_id):
        yield f"This link is for {seat.name}, to rate on the panel “{seat.panel}”."


def seat_account(invitation: Invitation, user: User) -> None:
    """Give the seat that the link is for, if it is a panel's, to a new account or an old one."""
    seat = Rater.objects.filter(invitation=invitation.public_id).first()
    if seat is None:
        return
    # Not under the panel's lock: whoever holds that may be waiting to revoke this very link.
    if seat.panel.raters.filter(user=user).exists():
        raise Conflict("You are already on this panel. The link still works for someone else.")
    blindness.require_blind(user, seat.panel)
    seat.user, seat.invitation = user, None
    seat.save(update_fields=["user", "invitation"])
    _audit(user, "rater.joined", seat)


def _link(actor: trail.Actor, rater: Rater) -> str:
    invitation, path = users.create_invitation(actor=actor, role=Role.RATER, label=rater.name)
    rater.invitation = invitation.public_id
    rater.save()
    _audit(actor, "rater.invited", rater)
    return path


def _lock(actor: trail.Actor, rater: Rater) -> Rater:
    """A fresh copy whose link, if it had one, no longer works."""
    seat = lock_panel(rater.panel, *UNENDED).raters.filter(pk=rater.pk)
    revoke_links(actor, seat)
    return seat.get()


def _audit(actor: trail.Actor, action: str, rater: Rater) -> None:
    after = {"panel": rater.panel.name, "rater": rater.name, "account": str(rater.user or "")}
    trail.record(actor=actor, action=action, subject=rater, after=after)
