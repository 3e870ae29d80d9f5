"""Whom a list, a file or a reply of the API held."""

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from bcct_app.accounts.requests import UserRequest
from bcct_app.audit import inclusions, trail
from bcct_app.audit.models import Event
from bcct_app.audit.wording import Entry
from bcct_app.core.access import ADMINISTRATORS, allow
from bcct_app.pages.trail.lines import merged_into
from bcct_app.patients.models import Patient

PAGE_SIZE = 200


@allow(ADMINISTRATORS)
@require_safe
def show_held(request: UserRequest, number: int) -> HttpResponse:
    event = get_object_or_404(Event, pk=number)
    ids = set(inclusions.held_by(event))
    ids.update(
        [her.public_id for former, her in merged_into(request.user).items() if former in ids]
    )
    everyone = Patient.objects.visible_to(request.user).order_by("identifier")
    held = [each for each in everyone.values("public_id", "identifier") if each["public_id"] in ids]
    page = Paginator(held, PAGE_SIZE).get_page(request.GET.get("page"))
    shown = [each["public_id"] for each in page]
    trail.record_read(actor=request.user, action="audit_trail.viewed", read=shown)
    return render(request, "pages/trail_held.html", {"entry": Entry(event), "page": page})
