"""API keys."""

from datetime import date, datetime, time

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from bcct_app.accounts import tokens
from bcct_app.accounts.keys.models import ApiKey
from bcct_app.audit import trail


@transaction.atomic
def create_key(*, actor: trail.Actor, name: str, scope: str, expires_on: date | None = None) -> str:
    """Return the key itself, which cannot be recovered afterwards."""
    token = f"bcct_{tokens.generate()}"
    key = ApiKey(name=name.strip(), scope=scope, token_hash=tokens.digest(token))
    if expires_on:
        if not timezone.localdate() < expires_on < date.max:
            raise ValidationError({"expires_on": "The expiry date must be in the future."})
        key.expires_at = timezone.make_aware(datetime.combine(expires_on, time.min))
    key.full_clean()
    key.save()
    after = {"name": key.name, "scope": scope, "expires_at": key.expires_at}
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
