"""Finding a call's key, and recording calls with one that no longer works."""

from time import time

from django.contrib.auth.models import AnonymousUser
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from bcct_app.accounts import throttling, tokens
from bcct_app.accounts.keys import find_key
from bcct_app.accounts.keys.models import ApiKey
from bcct_app.api import tally
from bcct_app.audit import trail

MOST_REFUSALS_RECORDED = 10  # For each key, in each hour of the clock.
_METHODS = ("get", "head", "post", "patch")


class BearerKeyAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[AnonymousUser, ApiKey] | None:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        if key := find_key(token.strip()):
            return AnonymousUser(), key
        # Anyone can make up a key, so only one that was ours is recorded.
        if lapsed := ApiKey.objects.filter(token_hash=tokens.digest(token.strip())).first():
            _record_refusal(request, lapsed)
        raise AuthenticationFailed("That key is unknown, expired or revoked.")

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


def call_name(request: Request) -> str:
    """A call's action in the trail. It names the route, since an address may hold an identifier."""
    method, match = str(request.method).lower(), request.resolver_match
    route = (match and match.url_name) or ""
    known = method if method in _METHODS else "other"
    return f"api.{known}.{route.removeprefix('api_')}"


def _record_refusal(request: Request, key: ApiKey) -> None:
    number = tally.add(f"{key.public_id}-refused", int(time()) // 3600)
    if number <= MOST_REFUSALS_RECORDED:
        after = {
            "cause": "revoked" if key.revoked_at else "expired",
            "call": call_name(request),
            "address": throttling.address(request),
        }
        trail.record_read(actor=key, action="key.refused", subject=key, after=after)
    elif number == MOST_REFUSALS_RECORDED + 1:
        trail.record_read(actor=key, action="key.refusals_left_out", subject=key)
