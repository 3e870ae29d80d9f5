"""Who reads a queue."""

from collections.abc import Iterator

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from bcct_app.accounts import users
from bcct_app.accounts.models import Invitation, User
from bcct_app.accounts.seats import revoke_links
from bcct_app.audit import trail
from bcct_app.core.access import DATA_MANAGERS, Role
from bcct_app.core.models import Conflict
from bcct_app.patients.cleaners import clean_name
from bcct_app.patients.models import Term
from bcct_app.studies import dealing
from bcct_app.studies.locks import lock_open_queue
from bcct_app.studies.models import MOST_OBSERVERS, Observer, Queue


@transaction.atomic
def add_observer(
    *, actor: trail.Actor, queue: Queue, name: str, user: User | None = None
) -> Observer:
    queue = lock_open_queue(queue)
    name = clean_name(name)
    if user:
        _require_newcomer(queue, user)
    names = [Term.key_for(each.name) for each in queue.observers.all()]
    if Term.key_for(name) in names:
        raise Conflict({"name": "This queue already has an observer of that name."})
    if len(names) >= MOST_OBSERVERS:
        raise ValidationError(f"A queue has at most {MOST_OBSERVERS} observers.")
    observer = queue.observers.create(name=name, user=user)
    dealing.deal(queue, [observer])
    _audit(actor, "observer.added", observer)
    return observer


@transaction.atomic
def invite_observer(*, actor: trail.Actor, queue: Queue, name: str) -> str:
    """The path of a one-time link that gives a new or an existing account the seat."""
    return renew_link(actor=actor, observer=add_observer(actor=actor, queue=queue, name=name))


@transaction.atomic
def renew_link(*, actor: trail.Actor, observer: Observer) -> str:
    """A link in place of any earlier one."""
    observer = _lock(observer)
    if observer.user:
        raise Conflict("This observer has an account. An administrator can reset its password.")
    if observer.left_at:
        raise Conflict("This observer has dropped out. Bring them back first.")
    revoke_links(actor, Observer.objects.filter(pk=observer.pk))
    invitation, path = users.create_invitation(actor=actor, role=Role.RATER, label=observer.name)
    observer.invitation = invitation.public_id
    observer.save()
    _audit(actor, "observer.invited", observer)
    return path


@transaction.atomic
def set_taking_part(*, actor: trail.Actor, observer: Observer, taking_part: bool) -> None:
    """One who drops out sees no more photographs. What they have read still counts."""
    observer = _lock(observer)
    if taking_part == (observer.left_at is None):
        return
    if taking_part and observer.user:
        _require_blind(observer.queue, observer.user)
    revoke_links(actor, Observer.objects.filter(pk=observer.pk))
    observer.left_at = None if taking_part else timezone.now()
    observer.save()
    _audit(actor, "observer.returned" if taking_part else "observer.dropped_out", observer)


def seat_offered(invitation: Invitation) -> Iterator[str]:
    for seat in Observer.objects.filter(invitation=invitation.public_id):
        yield f"This link is for {seat.name}, to mark photographs in the queue “{seat.queue}”."


def seat_account(invitation: Invitation, user: User) -> None:
    observer = Observer.objects.filter(invitation=invitation.public_id).first()
    if observer is None:
        return
    # Not under the queue's lock: whoever holds that may be waiting to revoke this very link.
    _require_newcomer(observer.queue, user)
    observer.user, observer.invitation = user, None
    observer.save(update_fields=["user", "invitation"])
    _audit(user, "observer.joined", observer)


def _require_newcomer(queue: Queue, user: User) -> None:
    if queue.observers.filter(user=user).exists():
        raise Conflict("That account is already an observer in this queue.")
    _require_blind(queue, user)


def _require_blind(queue: Queue, user: User) -> None:
    if queue.has_begun and not user.roles.isdisjoint(DATA_MANAGERS):
        raise Conflict(
            "A data manager cannot join a queue that has begun, or return to it, because they "
            "could have seen the others' markings. Start another queue for them."
        )


def _lock(observer: Observer) -> Observer:
    return lock_open_queue(observer.queue).observers.get(pk=observer.pk)


def _audit(actor: trail.Actor, action: str, observer: Observer) -> None:
    account = str(observer.user or "")
    after = {"queue": observer.queue.name, "observer": observer.name, "account": account}
    trail.record(actor=actor, action=action, subject=observer, after=after)
