"""Changing what a group is given. Its known members' accounts follow at once."""

from collections.abc import Collection

from allauth.socialaccount.models import SocialAccount
from django.core.exceptions import ValidationError
from django.db import transaction

from bcct_app.accounts import limits
from bcct_app.accounts.sign_on import admission
from bcct_app.accounts.sign_on.models import GroupRule
from bcct_app.audit import trail
from bcct_app.core.access import Role
from bcct_app.core.models import Conflict
from bcct_app.core.staleness import require_unchanged


def values_of(rule: GroupRule) -> dict[str, object]:
    return {name: getattr(rule, name) for name in ("group", "role", "centres", "every_centre")}


@transaction.atomic
def save_rule(
    *,
    actor: trail.Actor,
    group: str,
    role: str = "",
    centres: Collection[str] = (),
    every_centre: bool = False,
    rule: GroupRule | None = None,
    seen: str | None = None,
) -> GroupRule:
    """Add one, or change `rule`. `seen` is the fingerprint of the values that were shown."""
    admission.take_turn()
    before = {}
    if rule:
        rule = _locked(rule)
        before = values_of(rule)
        refusal = "Someone else changed this group after you opened it, so nothing has been saved."
        require_unchanged(before, seen, refusal)
    rule = rule or GroupRule()
    former_group = rule.group
    rule.group, rule.role, rule.every_centre = group, role, every_centre
    rule.centres = limits.clean(centres, [role])
    _validate(rule)
    if values_of(rule) != before:
        rule.save()
        action = "group_rule.changed" if before else "group_rule.added"
        trail.record(actor=actor, action=action, subject=rule, before=before, after=values_of(rule))
        _refresh_members(actor, former_group)
    return rule


@transaction.atomic
def remove_rule(*, actor: trail.Actor, rule: GroupRule) -> None:
    admission.take_turn()
    rule = _locked(rule)
    trail.record(actor=actor, action="group_rule.removed", subject=rule, before=values_of(rule))
    rule.delete()
    _refresh_members(actor, rule.group)


def _locked(rule: GroupRule) -> GroupRule:
    stored = GroupRule.objects.select_for_update().filter(pk=rule.pk).first()
    if stored is None:
        raise Conflict("Someone has just removed this group from the list.")
    return stored


def _validate(rule: GroupRule) -> None:
    gives_centres = rule.every_centre or bool(rule.centres)
    if rule.every_centre and rule.centres:
        raise ValidationError({"centres": "Tick either “Every patient” or some centres."})
    if rule.role == Role.RATER and gives_centres:
        raise ValidationError({"centres": "A rater opens no records. Untick the centres."})
    if not rule.role and not gives_centres:
        raise ValidationError({"role": "Give this group a role, or centres, or both."})
    rule.full_clean()


def _refresh_members(actor: trail.Actor, group: str) -> None:
    """Those who were in the group when they last signed in."""
    for identity in SocialAccount.objects.order_by("pk"):
        groups = identity.extra_data["groups"]
        if group in groups:
            admission.grant(actor=actor, identity=identity, access=admission.access_for(groups))
