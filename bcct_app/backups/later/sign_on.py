"""Leaving the sign-on's groups as they are now, and each account tied to the same person."""

from allauth.socialaccount.models import SocialAccount

from bcct_app.accounts.models import User
from bcct_app.accounts.sign_on.models import GroupRule
from bcct_app.accounts.sign_on.rules import values_of
from bcct_app.audit import trail
from bcct_app.backups.later.accounts import insert
from bcct_app.backups.later.merges import Merges
from bcct_app.backups.later.sides import Part, Sides


class SignOn:
    def __init__(self) -> None:
        self.rules = list(GroupRule.objects.order_by("pk"))
        identities = SocialAccount.objects.select_related("user").order_by("pk")
        self.identities = [(each, each.user.public_id) for each in identities]
        self.merges = Merges()

    def apply(self, actor: trail.Actor, sides: Sides) -> dict[str, int]:
        self._keep_identities(sides)
        if not sides.is_present_newer(Part.GROUP_RULES):
            return {}
        return {"Sign-on groups added, changed or removed since": self._keep_rules(actor)}

    def _keep_identities(self, sides: Sides) -> None:
        """Or someone who has been switched off would be given a fresh account."""
        for identity, account in self.identities:
            user = User.objects.filter(public_id=account).first()
            if user and sides.is_present_newer(Part.ACCESS, account):
                SocialAccount.objects.filter(user=user, provider=identity.provider).delete()
                identity.user = user
                insert(identity)

    def _keep_rules(self, actor: trail.Actor) -> int:
        """Not by the actions, which would change accounts that have been kept as they are."""
        restored = {rule.public_id: rule for rule in GroupRule.objects.all()}
        now = {rule.public_id: rule for rule in self.rules}
        GroupRule.objects.all().delete()
        for rule in self.rules:
            if old := restored.get(rule.public_id):
                rule.centres = self.merges.limit_to_keep(restored=old.centres, present=rule.centres)
            insert(rule)
        count = 0
        for public_id, rule in (restored | now).items():
            before = values_of(restored[public_id]) if public_id in restored else {}
            after = values_of(rule) if public_id in now else {}
            if before != after:
                action = "group_rule.kept" if after else "group_rule.removed_again"
                trail.record(actor=actor, action=action, subject=rule, before=before, after=after)
                count += 1
        return count
