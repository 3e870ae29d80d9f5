"""Asking the provider who someone is. allauth speaks the protocol, and this adds some checks.

Its own views are not used. They would keep the ID token and every claim, and would let an address
switch off the demand for a password.
"""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any
from urllib.parse import quote

import jwt
import requests
from allauth.socialaccount.adapter import get_adapter
from allauth.socialaccount.models import SocialApp
from allauth.socialaccount.providers.oauth2.client import OAuth2Client, OAuth2Error
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider
from allauth.socialaccount.providers.openid_connect.views import OpenIDConnectOAuth2Adapter
from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse

from bcct_app.accounts.sign_on.addresses import redirect_address
from bcct_app.accounts.sign_on.claims import Claims, Person, person_from
from bcct_app.accounts.sign_on.refusals import Cause, Refusal
from bcct_app.settings.sign_on import is_secure

CLOCK_DRIFT_SECONDS = 300  # Between this server's clock and the provider's.
ROUNDING_SECONDS = 10
_ENDPOINTS = ("authorization_endpoint", "token_endpoint", "jwks_uri")

Attempt = dict[str, Any]  # What the session holds while the browser is at the provider.


def send_to_provider(request: HttpRequest, next_url: str | None) -> HttpResponse:
    provider = _Provider(request)
    nonce = secrets.token_urlsafe()
    # The provider's own session outlives ours, and the next person at the screen must not get it.
    parameters = {"prompt": "login", "max_age": "0", "nonce": nonce}
    with _explaining_failures():
        return provider.redirect(
            request,
            process="login",
            next_url=next_url,
            data={"nonce": nonce, "began": time.time()},
            auth_params=parameters,
        )


def take_attempt(request: HttpRequest) -> Attempt | None:
    """The sign-in that this browser began, if the provider's answer is to that. It works once."""
    try:
        return _Provider(request).unstash_redirect_state(request, request.GET.get("state", ""))
    except PermissionDenied:
        return None


def identify(request: HttpRequest, attempt: Attempt) -> Person:
    if request.GET.get("error") == "access_denied":
        raise Refusal(Cause.DENIED)
    if "code" not in request.GET:
        raise Refusal(Cause.BAD_ANSWER, "It sent an error in place of a code. Its log says why.")
    provider = _Provider(request)
    endpoints = provider.endpoints
    with _explaining_failures():
        client = endpoints.get_client(request, provider.app)
        tokens = client.get_access_token(request.GET["code"], attempt["pkce_code_verifier"])
        claims = endpoints.verify(tokens["id_token"])
        _require_answer_to(attempt, claims)
        return person_from(claims, endpoints.user_info(tokens["access_token"], claims["sub"]))


def _require_answer_to(attempt: Attempt, claims: Claims) -> None:
    if claims.get("nonce") != attempt["data"]["nonce"]:
        raise Refusal(Cause.BAD_ANSWER, "Its ID token is for another sign-in.")
    # A token that names several audiences has to say which of them it was given to.
    if claims.get("azp", claims["aud"]) not in (settings.OIDC_CLIENT_ID, [settings.OIDC_CLIENT_ID]):
        raise Refusal(Cause.BAD_ANSWER, "Its ID token is for another client.")
    if "auth_time" in claims:
        # Each span is by one clock, so it does not matter if the two disagree.
        since_password = claims["iat"] - claims["auth_time"]
        since_beginning = time.time() - attempt["data"]["began"]
        if since_password > since_beginning + ROUNDING_SECONDS:
            raise Refusal(Cause.OLD_SESSION, "It has to honour prompt=login.")


@contextmanager
def _explaining_failures() -> Iterator[None]:
    """In our own words, since a library's may quote a code or a token."""
    try:
        yield
    except requests.exceptions.SSLError as error:
        raise Refusal(Cause.UNREACHABLE, "Its TLS certificate is not trusted here.") from error
    except (requests.ConnectionError, requests.Timeout) as error:
        raise Refusal(Cause.UNREACHABLE, "It could not be reached in time.") from error
    except requests.HTTPError as error:
        status = getattr(error.response, "status_code", "unknown")
        raise Refusal(Cause.UNREACHABLE, f"It answered with HTTP status {status}.") from error
    except OAuth2Error as error:
        detail = "It gave no token for the code. Check BCCT_OIDC_CLIENT_SECRET, which may expire."
        raise Refusal(Cause.BAD_ANSWER, detail) from error
    except jwt.PyJWTError as error:
        detail = f"Its ID token failed a check: {type(error).__name__}."
        raise Refusal(Cause.BAD_ANSWER, detail) from error
    except (requests.RequestException, AttributeError, LookupError, TypeError, ValueError) as error:
        detail = "Its answer is not OpenID Connect. Check BCCT_OIDC_ISSUER."
        raise Refusal(Cause.BAD_ANSWER, detail) from error
    except OSError as error:
        detail = "Its TLS certificate could not be checked. Does REQUESTS_CA_BUNDLE name a file?"
        raise Refusal(Cause.UNREACHABLE, detail) from error


class _Endpoints(OpenIDConnectOAuth2Adapter):
    def __init__(self, provider: "_Provider") -> None:
        super().__init__(provider.request, provider.id)
        self.provider = provider

    def get_provider(self) -> "_Provider":
        return self.provider

    def get_callback_url(self, request: HttpRequest, app: SocialApp) -> str:
        return redirect_address(request)

    @cached_property
    def openid_config(self) -> dict[str, Any]:
        config = super().openid_config
        if config["issuer"].rstrip("/") != settings.OIDC_ISSUER:
            raise Refusal(Cause.BAD_ANSWER, "The issuer that it names is not BCCT_OIDC_ISSUER.")
        addresses = [config[name] for name in _ENDPOINTS]
        if "userinfo_endpoint" in config:
            addresses.append(config["userinfo_endpoint"])
        if not all(map(is_secure, addresses)):
            raise Refusal(Cause.BAD_ANSWER, "It names an endpoint that does not use https.")
        return config

    @property
    def basic_auth(self) -> bool:
        """It is the standard's default, for a provider that names no method."""
        methods = self.openid_config.get("token_endpoint_auth_methods_supported", [])
        return "client_secret_post" not in methods

    def get_client(self, request: HttpRequest, app: SocialApp) -> OAuth2Client:
        client = super().get_client(request, app)
        if self.basic_auth:  # RFC 6749 has it escaped in the header, which allauth does not do.
            client.consumer_secret = quote(app.secret, safe="")
        return client

    def verify(self, id_token: str) -> Claims:
        """allauth would skip the signature, or else allow the two clocks no difference."""
        published = jwt.PyJWKSet.from_dict(_fetch(self.openid_config["jwks_uri"]))
        keys = list(filter(_proves_signer, published.keys))
        key_id = jwt.get_unverified_header(id_token).get("kid")
        # A provider with one key need not name it.
        key = next((each for each in keys if each.key_id == key_id), keys[0])
        return jwt.decode(
            id_token,
            key,
            algorithms=[key.algorithm_name],
            issuer=self.openid_config["issuer"],
            audience=settings.OIDC_CLIENT_ID,
            leeway=CLOCK_DRIFT_SECONDS,
            options={"require": ["sub", "exp", "iat"]},
        )

    def user_info(self, access_token: str, subject: str) -> Claims:
        if "userinfo_endpoint" not in self.openid_config:
            return {}
        claims = _fetch(self.profile_url, {"Authorization": f"Bearer {access_token}"})
        if claims.get("sub") != subject:
            raise Refusal(Cause.BAD_ANSWER, "Its userinfo is about someone else.")
        return claims


class _Provider(OpenIDConnectProvider):
    def __init__(self, request: HttpRequest) -> None:
        app = SocialApp(
            provider=self.id,
            client_id=settings.OIDC_CLIENT_ID,
            secret=settings.OIDC_CLIENT_SECRET,
            settings={"server_url": settings.OIDC_ISSUER, "oauth_pkce_enabled": True},
        )
        super().__init__(request, app=app)
        self.endpoints = _Endpoints(self)

    def get_oauth2_adapter(self, request: HttpRequest) -> _Endpoints:
        return self.endpoints

    def get_default_scope(self) -> list[str]:
        """Some providers send groups only if asked, and others refuse a scope that they lack."""
        if "groups" in self.endpoints.openid_config.get("scopes_supported", []):
            return ["openid", "profile", "groups"]
        return ["openid", "profile"]


def _proves_signer(key: jwt.PyJWK) -> bool:
    """Anyone could sign with a symmetric key that has been published."""
    return key.key_type != "oct" and key.public_key_use in (None, "sig")


def _fetch(url: str, headers: dict[str, str] | None = None) -> dict[str, Any]:
    with get_adapter().get_requests_session() as session:
        response = session.get(url, headers=headers)
    response.raise_for_status()
    return response.json()
