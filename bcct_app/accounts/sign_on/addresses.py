from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse


def redirect_address(request: HttpRequest) -> str:
    """Where the provider sends people back. It is registered there, so it must never change."""
    return request.build_absolute_uri(settings.PUBLIC_URL + reverse("sign_on_return"))
