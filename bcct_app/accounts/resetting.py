"""Letting someone back in. After a reset, whatever opened the account before stops working."""

from django.db import transaction

from bcct_app.accounts import throttling, users
from bcct_app.accounts.models import Failure, User
from bcct_app.audit import trail
from bcct_app.core.models import Conflict


@transaction.atomic
def reset_password(*, actor: trail.Actor, user: User) -> str:
    """The path of a link that sets a new password. The second factor is still asked for."""
    user = _shut(actor, user)
    if not user.is_active:
        raise Conflict("This account is switched off. Switch it on first.")
    user.set_unusable_password()
    user.save(update_fields=["password"])
    trail.record(actor=actor, action="user.password_reset", subject=user)
    return users.invite(actor=actor, user=user)


@transaction.atomic
def reset_two_factor(*, actor: trail.Actor, user: User) -> None:
    user = _shut(actor, user)
    throttling.forgive(user, Failure.Secret.CODE)
    if user.authenticators.delete()[0]:
        trail.record(actor=actor, action="two_factor.reset", subject=user)


@transaction.atomic
def unlock(*, actor: trail.Actor, user: User) -> None:
    """Forget their wrong guesses. Their password, second factor and sessions stay as they are."""
    if actor == user:
        # Whoever finds a screen open could then guess at its password without end.
        raise Conflict("You cannot unlock your own account. Wait, or ask another administrator.")
    locked = sorted({lock.secret for lock in throttling.locks_on(user)})
    if not locked:
        return
    for secret in Failure.Secret:
        throttling.forgive(user, secret)
    trail.record(actor=actor, action="user.unlocked", subject=user, before={"locked": locked})


def _shut(actor: trail.Actor, user: User) -> User:
    if actor == user:
        # It would spare whoever finds a screen open the need to know the password.
        raise Conflict("Change your own password and second factor on your account page.")
    user = User.objects.select_for_update().get(pk=user.pk)
    users.end_sessions(user)
    users.withdraw_links(actor=actor, links=users.links_by(user))
    return user
