"""Leaving accounts and API keys as they are now.

One that was made since is kept too: the trail names it, so nobody else may be given its name. Rows
are copied, since no action sets a password from its hash, and each copy is audited.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

from allauth.mfa.models import Authenticator
from django.contrib.auth.models import Group
from django.db import IntegrityError, models, transaction

from bcct_app.accounts import keys, users
from bcct_app.accounts.models import ApiKey, User
from bcct_app.audit import trail
from bcct_app.backups.later.merges import Merges
from bcct_app.backups.later.sides import Part, Sides
from bcct_app.core.access import Role


class Account(NamedTuple):
    user: User
    roles: frozenset[Role]
    authenticators: list[Authenticator]


class Accounts:
    def __init__(self) -> None:
        self.accounts = [
            Account(user, user.roles, list(user.authenticators))
            for user in User.objects.order_by("pk")
        ]
        self.keys = list(ApiKey.objects.order_by("pk"))
        self.merges = Merges()

    def apply(self, actor: trail.Actor, sides: Sides) -> dict[str, int]:
        new = changed = switched_off = 0
        for account in self.accounts:
            user = User.objects.filter(public_id=account.user.public_id).first()
            if user is None:
                new += _add(actor, account)
                continue
            account.user.centres = self.merges.limit_to_keep(
                restored=user.centres, present=account.user.centres
            )
            was_active = user.is_active
            is_changed = _update(actor, user, account, sides)
            if was_active and not user.is_active:
                switched_off += 1
            elif is_changed:
                changed += 1
        return {
            "Accounts switched off again": switched_off,
            "Accounts with a later password, second factor, role or limit": changed,
            "Accounts made since": new,
            **self._keep_keys(actor),
        }

    def _keep_keys(self, actor: trail.Actor) -> dict[str, int]:
        revoked = new = 0
        for key in self.keys:
            restored = ApiKey.objects.filter(public_id=key.public_id).first()
            if restored is None and insert(key):
                trail.record(actor=actor, action="key.kept", subject=key)
                new += 1
            elif restored and key.revoked_at and not restored.revoked_at:
                keys.revoke_key(actor=actor, key=restored)
                revoked += 1
        return {"API keys revoked again": revoked, "API keys made since": new}


def insert(row: models.Model) -> bool:
    """False if the backup gives its name to another, as only a copy that was used apart can."""
    row.pk, row._state.adding = None, True
    try:
        with transaction.atomic():
            row.save()
    except IntegrityError:
        return False
    return True


def _add(actor: trail.Actor, account: Account) -> bool:
    user = account.user
    if not insert(user):
        return False
    _set_roles(user, account.roles)
    _set_authenticators(user, account.authenticators)
    trail.record(actor=actor, action="user.kept", subject=user, after=users.access_of(user))
    return True


def _update(actor: trail.Actor, user: User, now: Account, sides: Sides) -> bool:
    """Returns whether anything had to change."""
    before = users.access_of(user)
    _update_access(user, now, sides)
    after: dict[str, Any] = users.access_of(user)
    if after == before:
        before, after = {}, {}

    is_same = user.password == now.user.password
    if not is_same and sides.is_present_newer(Part.PASSWORD, user.public_id):
        user.password = now.user.password
        after["later_password"] = True

    is_same = _secrets(user.authenticators) == _secrets(now.authenticators)
    if not is_same and sides.is_present_newer(Part.SECOND_FACTOR, user.public_id):
        _set_authenticators(user, now.authenticators)
        after["later_second_factor"] = True

    user.session_epoch = max(user.session_epoch, now.user.session_epoch)
    user.save()
    if after:
        trail.record(actor=actor, action="user.kept", subject=user, before=before, after=after)
    return bool(after)


def _update_access(user: User, now: Account, sides: Sides) -> None:
    is_newer = sides.is_present_newer(Part.ACCESS, user.public_id)
    if is_newer:
        user.centres = now.user.centres
    if sides.have_parted(Part.ACCESS, user.public_id):  # What either took away stays away.
        user.is_active = user.is_active and now.user.is_active
        _set_roles(user, user.roles & now.roles)
    elif is_newer:
        user.is_active = now.user.is_active
        _set_roles(user, now.roles)


def _set_roles(user: User, roles: frozenset[Role]) -> None:
    user.groups.set(Group.objects.filter(name__in=roles))
    user.roles = roles


def _set_authenticators(user: User, authenticators: list[Authenticator]) -> None:
    user.authenticators.delete()
    for each in authenticators:
        each.user = user
        insert(each)


def _secrets(authenticators: Iterable[Authenticator]) -> dict[str, object]:
    """They include which recovery codes have been used."""
    return {each.type: each.data for each in authenticators}
