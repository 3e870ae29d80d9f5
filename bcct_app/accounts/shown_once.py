"""Carrying a new secret to the page that shows it, which can then be reloaded without harm.

The server keeps only its hash. The secret waits in a cookie that only this session can have opened.
"""

from base64 import urlsafe_b64encode
from contextlib import suppress

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.crypto import salted_hmac

from bcct_app.core.models import Public

MINUTES = 10
_SECONDS = MINUTES * 60
_COOKIE = "bcct_new_secret"


def redirect_with(request: HttpRequest, secret: str, *, of: Public, to: str) -> HttpResponse:
    response = redirect(to)
    response.set_cookie(
        _COOKIE,
        _cipher(request, of).encrypt(secret.encode()).decode(),
        max_age=_SECONDS,
        path=to,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Strict",
    )
    return response


def secret(request: HttpRequest, *, of: Public) -> str:
    """Empty unless this session made it a short while ago."""
    sealed = request.COOKIES.get(_COOKIE, "").encode()
    with suppress(InvalidToken):
        return _cipher(request, of).decrypt(sealed, ttl=_SECONDS).decode()
    return ""


def _cipher(request: HttpRequest, row: Public) -> Fernet:
    whose = f"{request.session.session_key}:{row.public_id}"
    key = salted_hmac(__name__, whose, algorithm="sha256").digest()
    return Fernet(urlsafe_b64encode(key))
