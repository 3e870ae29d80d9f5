"""Finding an actor again from the name that a job or an import has kept."""

from bcct_app.accounts import models as accounts
from bcct_app.accounts.keys import models as keys
from bcct_app.audit.trail import Actor, Named


def find(actor_name: str) -> Actor:
    """The account or key, with the limit that it has now. Neither is ever renamed or deleted."""
    found: Actor | None = None
    if actor_name.startswith(accounts.ACTOR_PREFIX):
        username = actor_name.removeprefix(accounts.ACTOR_PREFIX)
        found = accounts.User.objects.filter(username=username).first()
    elif actor_name.startswith(keys.ACTOR_PREFIX):
        found = keys.ApiKey.objects.filter(name=actor_name.removeprefix(keys.ACTOR_PREFIX)).first()
    return found or Named(actor_name)
