"""One-time links: the spent ones stay dead, and one that sets a password goes on working."""

from bcct_app.accounts import users
from bcct_app.accounts.models import Invitation, User
from bcct_app.audit import trail
from bcct_app.audit.models import Event
from bcct_app.backups.later.accounts import insert
from bcct_app.backups.later.sides import Part, Sides

_END_A_LINK = (Part.PASSWORD, Part.ACCESS)


class Links:
    def __init__(self) -> None:
        made = Event.objects.filter(action="invitation.created").values_list("subject", flat=True)
        self.spent = set(made) - set(Invitation.objects.values_list("public_id", flat=True))
        links = Invitation.objects.select_related("user")
        self.for_passwords = [(link, link.user.public_id) for link in links if link.user]

    def apply(self, actor: trail.Actor, sides: Sides) -> dict[str, int]:
        restored = set(Invitation.objects.values_list("public_id", flat=True))
        spent = restored & self.spent
        users.withdraw_links(actor=actor, links=Invitation.objects.filter(public_id__in=spent))
        # The old password stays dead, so this may be the only administrator's only way in.
        for link, account in self.for_passwords:
            is_current = all(sides.is_present_newer(part, account) for part in _END_A_LINK)
            link.user = User.objects.filter(public_id=account).first()
            if link.user and is_current and link.public_id not in restored:
                insert(link)
        return {"Used or withdrawn links that stay dead": len(spent)}
