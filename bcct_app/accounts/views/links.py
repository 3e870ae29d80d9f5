"""A one-time link's page, for whoever has to pass it on."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from bcct_app.accounts import shown_once, tokens
from bcct_app.accounts.models import Invitation, LinkQuerySet


def show_new_link(request: HttpRequest, path: str, *, at: str = "") -> HttpResponse:
    """Go to a page that calls `link_page`: the administrators' own, unless `at` is another."""
    link = link_at(path)
    page = at or reverse("link", args=[link.public_id])
    return shown_once.redirect_with(request, path, of=link, to=page)


def link_at(path: str) -> Invitation:
    token = path.rstrip("/").rpartition("/")[2]
    return Invitation.objects.get(token_hash=tokens.digest(token))


def link_page(request: HttpRequest, link: Invitation | None, **context: Any) -> HttpResponse:
    """It takes `title`, `back`, and `can_replace` where a POST to the page makes a new link."""
    if link and (path := shown_once.secret(request, of=link)):
        address = request.build_absolute_uri(settings.PUBLIC_URL + path)
        context["secret"] = address
        context["is_local"] = urlsplit(address).hostname in ("localhost", "127.0.0.1", "::1")
    context |= {"link": link, "minutes": shown_once.MINUTES}
    return render(request, "accounts/link.html", context)


@contextmanager
def telling_of_withdrawals(request: HttpRequest, links: LinkQuerySet) -> Iterator[None]:
    """Afterwards, name each of these links that the change has ended, and the way out."""
    before = {link.pk: _withdrawn(link) for link in links.working()}
    yield
    remaining = set(Invitation.objects.filter(pk__in=before).values_list("pk", flat=True))
    for pk, message in before.items():
        if pk not in remaining:
            messages.warning(request, message)


def _withdrawn(link: Invitation) -> str:
    if link.user:
        return f"The password link for {link.user} no longer works. Make a new one under Users."
    if link.label:
        return f"The link for {link.label} no longer works. If they need one, make a new one."
    return f"The link for a new {link.role_name} no longer works. If it is needed, make a new one."
