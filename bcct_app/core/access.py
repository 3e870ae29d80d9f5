"""Who may open which page. A view that does not say is closed to everyone."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from django.core.exceptions import PermissionDenied
from django.db.models import TextChoices
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.cache import add_never_cache_headers
from django.utils.deprecation import MiddlewareMixin

from bcct_app.core import open_forms

View = TypeVar("View", bound=Callable[..., Any])


class Role(TextChoices):
    """Each is a group of this name."""

    CLINICIAN = "clinician", "Clinician"
    RATER = "rater", "Rater"
    DATA_MANAGER = "data_manager", "Data manager"
    ADMINISTRATOR = "administrator", "Administrator"


ADMINISTRATORS = frozenset({Role.ADMINISTRATOR})
DATA_MANAGERS = ADMINISTRATORS | {Role.DATA_MANAGER}
CLINICIANS = DATA_MANAGERS | {Role.CLINICIAN}
ALL_ROLES = frozenset(Role)


def allow(roles: Iterable[Role]) -> Callable[[View], View]:
    """Open a view to signed-in users who hold any of these roles."""

    def mark(view: View) -> View:
        vars(view)["allowed_roles"] = frozenset(roles)
        return view

    return mark


def public(view: View) -> View:
    """Open a view to anyone, because it reveals nothing or checks a credential of its own."""
    vars(view)["is_public"] = True
    return view


def holds(request: HttpRequest, roles: Iterable[Role]) -> bool:
    user = getattr(request, "user", None)  # A request can be refused before it has one.
    return bool(user and user.is_authenticated and not user.roles.isdisjoint(roles))


class AccessMiddleware(MiddlewareMixin):
    def process_view(
        self, request: HttpRequest, view: Callable[..., Any], *_: Any
    ) -> HttpResponse | None:
        if getattr(view, "is_public", False) or holds(request, getattr(view, "allowed_roles", ())):
            return None
        if request.user.is_authenticated:
            raise PermissionDenied
        if open_forms.stays_open(request):
            # Leaving the open page would lose what has been typed into it.
            return open_forms.refusal(open_forms.Reason.SIGNED_OUT)
        return redirect(reverse("account_login", query={"next": request.get_full_path()}))

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        # Any page may show a patient, and clinic computers are shared.
        add_never_cache_headers(response)
        return response
