"""From a person's groups to their account and its access."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import count

from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from django.contrib.auth.models import Group
from django.db import transaction

from bcct_app.accounts import limits, names, users
from bcct_app.accounts.models import User
from bcct_app.accounts.sign_on.claims import Person
from bcct_app.accounts.sign_on.models import GroupRule
from bcct_app.accounts.sign_on.refusals import Cause
from bcct_app.audit import trail
from bcct_app.core.access import DATA_MANAGERS, Role

SIGN_ON = trail.Named("sign_on:")
LONGEST_NAME = 90  # It leaves room for a number.


@dataclass(frozen=True)
class Access:
    groups: list[str]  # The listed ones, which gave it.
    roles: set[str]
    centres: list[str] | None  # Empty for every centre. None if they may open no records.
    lacks_centre: bool = False

    @property
    def cause_of_refusal(self) -> Cause | None:
        if self.roles:
            return None
        return Cause.NO_CENTRE if self.lacks_centre else Cause.NO_ROLE


def access_for(groups: Collection[str]) -> Access:
    """Groups only ever add, so nobody sees more for having lost one, or for a misspelt one."""
    rules = [rule for rule in GroupRule.objects.order_by("group") if rule.group in groups]
    listed = [rule.group for rule in rules]
    roles = {rule.role for rule in rules if rule.role}
    if not roles.isdisjoint(DATA_MANAGERS):
        return Access(listed, roles, centres=[])
    if Role.CLINICIAN not in roles:
        return Access(listed, roles, centres=None)
    if any(rule.every_centre for rule in rules):
        return Access(listed, roles, centres=[])
    if centres := limits.clean([name for rule in rules for name in rule.centres]):
        return Access(listed, roles, centres)
    return Access(listed, roles - {Role.CLINICIAN}, centres=None, lacks_centre=True)


@transaction.atomic
def admit(person: Person) -> tuple[User | None, Access]:
    """Their account, brought up to date. Someone new who has no role gets none."""
    take_turn()
    access = access_for(person.groups)
    known = SocialAccount.objects.filter(provider=settings.OIDC_ISSUER, uid=person.subject)
    if identity := known.first():
        grant(actor=SIGN_ON, identity=identity, access=access)
        return User.objects.get(pk=identity.user_id), access
    if access.roles:
        return _create_account(person, access), access
    return None, access


def take_turn() -> None:
    """Hold the lock that every change of access takes, so that none works from outdated rules."""
    Group.objects.select_for_update().get(name=Role.ADMINISTRATOR)


def grant(*, actor: trail.Actor, identity: SocialAccount, access: Access) -> None:
    """Call it after `take_turn`. An account that is switched off stays off."""
    user = User.objects.get(pk=identity.user_id)
    users.set_access(
        actor=actor,
        user=user,
        roles=access.roles,
        is_active=user.is_active,
        centres=access.centres,  # A limit outlasts the role, for the sake of their waiting jobs.
        from_groups=True,
    )
    if not access.roles:
        users.end_sessions(user)
    SocialAccount.objects.filter(pk=identity.pk).update(extra_data={"groups": access.groups})


def _create_account(person: Person, access: Access) -> User:
    user = User(username=_free_username(person.name), centres=access.centres or [])
    user.set_unusable_password()
    user.save_new(field="username")
    user.groups.set(Group.objects.filter(name__in=access.roles))
    SocialAccount.objects.create(
        user=user,
        provider=settings.OIDC_ISSUER,
        uid=person.subject,
        extra_data={"groups": access.groups},
    )
    after = {
        "roles": sorted(access.roles),
        **limits.for_trail(user.centres),
        "issuer": settings.OIDC_ISSUER,
        "sub": person.subject,
    }
    trail.record(actor=SIGN_ON, action="user.created", subject=user, after=after)
    return user


def _free_username(name: str) -> str:
    stem = re.sub(r"[^\w.@+-]+", ".", names.spelling(name)).strip(".")[:LONGEST_NAME] or "user"
    numbers = count(2)
    username = stem
    while User.objects.alike(username).exists():
        username = f"{stem}-{next(numbers)}"
    return username
