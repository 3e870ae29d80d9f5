from django.conf import settings
from django.http import HttpRequest


def sign_on(request: HttpRequest) -> dict[str, bool]:
    return {"has_sign_on": bool(settings.OIDC_ISSUER)}
