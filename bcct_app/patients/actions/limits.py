"""The list of centres, and the accounts, keys, links and sign-on groups limited to them."""

from django.core.exceptions import ValidationError
from django.db import transaction

from bcct_app.accounts.keys.models import ApiKey
from bcct_app.accounts.models import Invitation, User
from bcct_app.accounts.sign_on.models import GroupRule
from bcct_app.audit import trail
from bcct_app.patients import centres, fields, sync, terms
from bcct_app.patients.models import Assessment, Patient, Removal, Term

Holder = User | ApiKey | Invitation | GroupRule

_CHANGED = {
    User: "user.changed",
    ApiKey: "key.changed",
    Invitation: "invitation.changed",
    GroupRule: "group_rule.changed",
}


@transaction.atomic
def add_centre(*, actor: trail.Actor, name: str) -> Term:
    """Ahead of its first patient. If it is listed already, under any spelling, this finds it."""
    lists = terms.Lists(adding=True)
    centre = lists.term(Term.Kind.CENTRE, fields.clean({"centre": name})["centre"])
    if centre is None:
        raise ValidationError({"centre": "Give the centre's name."})
    if lists.added:
        trail.record(actor=actor, action="centre.added", subject=centre, after={"name": name})
    return centre


def limited_to(term: Term) -> list[Holder]:
    """Those whose limit names this entry of a list."""
    if term.kind != Term.Kind.CENTRE:
        return []
    holders: list[Holder] = [
        *User.objects.exclude(centres=[]).order_by("username"),
        *ApiKey.objects.exclude(centres=[]).filter(revoked_at=None).order_by("name"),
        *Invitation.objects.exclude(centres=[]).order_by("pk"),
        *GroupRule.objects.exclude(centres=[]).order_by("group"),
    ]
    return [each for each in holders if centres.is_among(term.name, each.centres)]


def widened_by_merging(first: Term, second: Term) -> list[Holder]:
    """Those who reach one of the two now, and would then reach both."""
    of_first, of_second = limited_to(first), limited_to(second)
    return [each for each in of_first + of_second if (each in of_first) != (each in of_second)]


def follow_merge(actor: trail.Actor, duplicate: Term, into: Term) -> None:
    """Call it in the transaction that merges two centres."""
    holders = limited_to(duplicate)
    for holder in holders:
        _respell(actor, holder, duplicate, into)
    Removal.objects.filter(centre_key=duplicate.key).update(centre_key=into.key)
    if any(isinstance(each, ApiKey) for each in holders):
        # These are new to that key, which asks only for what has changed.
        now = sync.stamp()
        Patient.objects.unscoped().filter(centre=into).update(updated_at=now)
        Assessment.objects.unscoped().filter(visit__patient__centre=into).update(updated_at=now)


def _respell(actor: trail.Actor, holder: Holder, duplicate: Term, into: Term) -> None:
    row = type(holder).objects.select_for_update().filter(pk=holder.pk)
    before = row.values_list("centres", flat=True).first() or []
    if not centres.is_among(duplicate.name, before):
        return  # An administrator has just changed it.
    others = [name for name in before if Term.key_for(name) not in (duplicate.key, into.key)]
    after = sorted([*others, into.name])
    row.update(centres=after)
    trail.record(
        actor=actor,
        action=_CHANGED[type(holder)],
        subject=holder,
        before={"centres": before},
        after={"centres": after},
        reason="Two centres were merged.",
    )
