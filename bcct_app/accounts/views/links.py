"""Showing a one-time link to whoever has to pass it on."""

from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from bcct_app.accounts.users import LINK_LIFETIME


def show_link(request: HttpRequest, path: str, *, title: str, back: object) -> HttpResponse:
    link = request.build_absolute_uri(settings.PUBLIC_URL + path)
    if urlsplit(link).hostname in ("localhost", "127.0.0.1", "::1"):
        messages.warning(
            request,
            "This link works only on this computer. For someone elsewhere, whoever runs the "
            "server has to give it an address on the network first.",
        )
    context = {"title": title, "secret": link, "days": LINK_LIFETIME.days, "back": back}
    return render(request, "accounts/secret.html", context)
