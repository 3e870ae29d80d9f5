"""API keys."""

from collections.abc import Collection
from datetime import date, datetime, time

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from bcct_app.accounts import limits, tokens
from bcct_app.accounts.keys.models import ApiKey, Scope
from bcct_app.audit import trail


@transaction.atomic
def create_key(
    *,
    actor: trail.Actor,
    name: str,
    scope: str,
    expires_on: date | None = None,
    centres: Collection[str] = (),
) -> str:
    """Return the key itself, which cannot be recovered afterwards."""
    if centres and scope == Scope.TRAIN:
        fault = "Training reads every centre's patients, so a key that trains cannot be limited."
        raise ValidationError({"centres": f"{fault} Choose another scope, or no centre."})
    token = f"bcct_{tokens.generate()}"
    key = ApiKey(name=name.strip(), scope=scope, token_hash=tokens.digest(token))
    key.centres = limits.clean(centres)
    if expires_on:
        if not timezone.localdate() < expires_on < date.max:
            raise ValidationError({"expires_on": "The expiry date must be in the future."})
        key.expires_at = timezone.make_aware(datetime.combine(expires_on, time.min))
    key.save_new(field="name")
    limit = limits.for_trail(key.centres)
    after = {"name": key.name, "scope": scope, "expires_at": key.expires_at, **limit}
    trail.record(actor=actor, action="key.created", subject=key, after=after)
    return token


@transaction.atomic
def revoke_key(*, actor: trail.Actor, key: ApiKey) -> None:
    if ApiKey.objects.filter(pk=key.pk, revoked_at=None).update(revoked_at=timezone.now()):
        trail.record(actor=actor, action="key.revoked", subject=key)


def find_key(token: str) -> ApiKey | None:
    """The key, unless it is unknown, revoked or expired."""
    key = ApiKey.objects.filter(token_hash=tokens.digest(token), revoked_at=None).first()
    return None if key is None or key.has_expired else key
