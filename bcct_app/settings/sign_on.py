"""The hospital's sign-on, by OpenID Connect. docs/sign-on.md says how to set it up."""

import os
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

from bcct_app.settings.hosting import DEMO

_VARIABLES = ("BCCT_OIDC_ISSUER", "BCCT_OIDC_CLIENT_ID", "BCCT_OIDC_CLIENT_SECRET")
_LONGEST_ISSUER = 200  # As much as allauth can store beside an account.


def is_secure(url: str) -> bool:
    """Whether nobody on the network can read or change what is sent there."""
    try:
        address = urlsplit(url)
        _ = address.port  # Reading it checks it.
    except ValueError:
        return False
    if address.scheme == "http":
        return address.hostname in ("localhost", "127.0.0.1", "::1")
    return address.scheme == "https" and bool(address.hostname)


def _read() -> tuple[str, str, str]:
    values = {name: os.environ.get(name, "").strip() for name in _VARIABLES}
    if DEMO or not any(values.values()):  # The demonstration ignores the unit's servers.
        return "", "", ""
    if missing := [name for name, value in values.items() if not value]:
        raise ImproperlyConfigured(
            f"Sign-on also needs {' and '.join(missing)}. "
            "Set all three BCCT_OIDC_ variables, or none of them."
        )
    issuer, client_id, secret = values.values()
    has_extras = any(part in issuer for part in ("/.well-known/", "?", "#", "@", " "))
    if not is_secure(issuer) or has_extras or len(issuer) > _LONGEST_ISSUER:
        raise ImproperlyConfigured(
            "BCCT_OIDC_ISSUER must look like https://login.hospital.example/realms/staff, without "
            "/.well-known/ or anything after it. Only a provider on this machine may use http."
        )
    return issuer.rstrip("/"), client_id, secret


OIDC_ISSUER, OIDC_CLIENT_ID, OIDC_CLIENT_SECRET = _read()

SOCIALACCOUNT_REQUESTS_TIMEOUT = 5  # Seconds, for each question to the provider.
