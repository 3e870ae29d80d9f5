"""Creating and changing accounts. There is no default account and no mail: only one-time links."""

from collections.abc import Collection
from datetime import timedelta

from django.contrib.auth.models import Group
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F, QuerySet
from django.urls import reverse
from django.utils import timezone

from bcct_app.accounts import limits, names, throttling, tokens
from bcct_app.accounts.models import Failure, Invitation, LinkQuerySet, User
from bcct_app.audit import trail
from bcct_app.core import hooks
from bcct_app.core.access import Role
from bcct_app.core.models import Conflict
from bcct_app.core.staleness import require_unchanged

LINK_LIFETIME = timedelta(days=7)


def administrators() -> QuerySet[User]:
    """The local ones, who can sign in while the hospital's sign-on is down."""
    return User.objects.filter(is_active=True, groups__name=Role.ADMINISTRATOR, socialaccount=None)


def invite(
    *,
    actor: trail.Actor,
    role: str = "",
    user: User | None = None,
    centres: Collection[str] = (),
    label: str = "",
) -> str:
    """The path of a link that creates an account in `role`, or sets `user`'s password."""
    return create_invitation(actor=actor, role=role, user=user, centres=centres, label=label)[1]


@transaction.atomic
def create_invitation(
    *,
    actor: trail.Actor,
    role: str = "",
    user: User | None = None,
    centres: Collection[str] = (),
    label: str = "",
) -> tuple[Invitation, str]:
    """As `invite`, for a caller that has to know the invitation again when it is accepted."""
    if user and user.uses_sign_on:
        raise Conflict(
            f"{user} uses the hospital's sign-on, and has no password here. "
            "The hospital's IT can reset it."
        )
    if user:
        withdraw_links(actor=actor, links=links_for(user))
    token = tokens.generate()
    invitation = Invitation.objects.create(
        token_hash=tokens.digest(token),
        role=role,
        centres=limits.clean(centres, [role]),
        user=user,
        label=label,
        created_by=actor.actor_name,
        expires_at=timezone.now() + LINK_LIFETIME,
    )
    trail.record(
        actor=actor, action="invitation.created", subject=invitation, after=_for(invitation)
    )
    return invitation, reverse("accept_invitation", args=[token])


@transaction.atomic
def invite_first_administrator(*, actor: trail.Actor) -> str | None:
    """A fresh link, in place of any earlier one, for as long as there is no administrator."""
    if administrators().exists():
        return None
    withdraw_links(actor=actor, links=Invitation.objects.filter(role=Role.ADMINISTRATOR))
    return invite(actor=actor, role=Role.ADMINISTRATOR)


@transaction.atomic
def withdraw_links(*, actor: trail.Actor, links: QuerySet[Invitation]) -> None:
    for link in links:
        # Nothing is deleted if it has just been used, and then nothing was withdrawn.
        if Invitation.objects.filter(pk=link.pk).delete()[0]:
            trail.record(actor=actor, action="invitation.withdrawn", subject=link, after=_for(link))


def links_for(user: User) -> LinkQuerySet:
    """Their password link, if they have one."""
    return Invitation.objects.filter(user=user)


def links_by(user: User) -> LinkQuerySet:
    """They have seen these links, so each is a way in for as long as it works."""
    return Invitation.objects.filter(created_by=user.actor_name)


def _for(link: Invitation) -> dict[str, object]:
    if link.user:
        return {"user": link.user.username, **_which(link)}
    return {"role": link.role, **limits.for_trail(link.centres), **_which(link)}


def _which(link: Invitation) -> dict[str, object]:
    """In each event about a link, so that the trail leads from its making to its use."""
    which: dict[str, object] = {"link": link.public_id}
    if link.label:
        which["link_for"] = link.label
    return which


def find_invitation(token: str) -> Invitation | None:
    return Invitation.objects.working().filter(token_hash=tokens.digest(token)).first()


@transaction.atomic
def accept_invitation(*, invitation: Invitation, password: str, username: str = "") -> User:
    _use_up(invitation)
    accounts = User.objects.select_for_update()
    user = User(username=names.spelling(username), centres=invitation.centres)
    if invitation.user_id:
        user = accounts.get(pk=invitation.user_id)
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise ValidationError({"password": error.messages}) from error
    user.set_password(password)
    if invitation.role:
        user.save_new(field="username")
        user.groups.add(Group.objects.get(name=invitation.role))
    else:
        user.save(update_fields=["password"])
        throttling.forgive(user, Failure.Secret.PASSWORD)
    trail.record(
        actor=user,
        action="user.created" if invitation.role else "user.password_set",
        subject=user,
        after={
            "roles": sorted(user.roles),
            **limits.for_trail(user.centres),
            "link_made_by": invitation.created_by,
            **_which(invitation),
        },
    )
    hooks.run("acceptance", invitation, user)
    return user


@transaction.atomic
def take_seat(*, invitation: Invitation, user: User) -> None:
    """Use a link with an account that exists, and that gains the seat and nothing else."""
    _use_up(invitation)
    if not invitation.seat:
        raise Conflict("This link is for no seat, so it cannot be used with an account you have.")
    hooks.run("acceptance", invitation, user)
    after = {"link_made_by": invitation.created_by, **_which(invitation)}
    trail.record(actor=user, action="invitation.accepted", subject=user, after=after)


def _use_up(invitation: Invitation) -> None:
    # Deleting first means that only one of two simultaneous uses can succeed.
    deleted, _ = Invitation.objects.filter(pk=invitation.pk).delete()
    if not deleted:
        raise Conflict("This link has already been used. Ask an administrator for another.")


@transaction.atomic
def change_password(*, user: User, password: str) -> None:
    """By its owner. Their other sessions end, since each holds a hash of the old one."""
    user.set_password(password)
    user.save(update_fields=["password"])
    trail.record(actor=user, action="user.password_changed", subject=user)


def end_sessions(user: User) -> None:
    """A sign-in that is waiting for its second factor ends too."""
    User.objects.filter(pk=user.pk).update(session_epoch=F("session_epoch") + 1)
    user.refresh_from_db(fields=["session_epoch"])


def access_of(user: User) -> dict[str, object]:
    return {"roles": sorted(user.roles), "is_active": user.is_active, "centres": user.centres}


@transaction.atomic
def set_access(
    *,
    actor: trail.Actor,
    user: User,
    roles: Collection[str],
    is_active: bool,
    centres: Collection[str] | None = None,
    seen: str | None = None,
    from_groups: bool = False,
) -> None:
    """`seen` is the fingerprint of the access that the caller was shown.

    Without `centres` the limit stays as it is, and an empty list lifts it.
    """
    # The lock stops two administrators from removing each other at once.
    Group.objects.select_for_update().get(name=Role.ADMINISTRATOR)
    user = User.objects.select_for_update().get(pk=user.pk)
    before, limit_before = access_of(user), user.centres
    require_unchanged(
        before,
        seen,
        "Someone else changed this account after you opened it, so your change has not been saved.",
    )
    changes_limit = centres is not None and sorted(centres) != user.centres
    if user.uses_sign_on and not from_groups and (changes_limit or set(roles) != user.roles):
        raise Conflict("This account's roles and centres come from its sign-on groups.")
    user.groups.set(Group.objects.filter(name__in=roles))
    user.is_active = is_active
    if centres is not None:
        user.centres = limits.clean(centres, roles)
    user.save(update_fields=["is_active", "centres"])
    if not user.uses_sign_on and not administrators().exists():
        raise Conflict(
            "That would leave no administrator with a local account. "
            "Give someone else the role first."
        )
    after = {"roles": sorted(roles), "is_active": is_active, "centres": user.centres}
    if after == before:
        return
    # Whoever holds a password link was trusted with the account as it was, and with no more.
    reaches_more = not set(roles) <= user.roles or limits.is_wider(user.centres, limit_before)
    if reaches_more or not is_active:
        withdraw_links(actor=actor, links=links_for(user))
    if not is_active or not user.roles <= set(roles):
        withdraw_links(actor=actor, links=links_by(user))
    if not is_active:
        end_sessions(user)  # Or switching the account on again would revive them.
    trail.record(actor=actor, action="user.changed", subject=user, before=before, after=after)
