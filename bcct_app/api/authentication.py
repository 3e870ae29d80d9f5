from django.contrib.auth.models import AnonymousUser
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from bcct_app.accounts.keys import find_key
from bcct_app.accounts.keys.models import ApiKey


class BearerKeyAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[AnonymousUser, ApiKey] | None:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        if key := find_key(token.strip()):
            return AnonymousUser(), key
        raise AuthenticationFailed("That key is unknown, expired or revoked.")

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"
