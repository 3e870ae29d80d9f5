from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from bcct_app.accounts.models import LinkQuerySet
from bcct_app.accounts.requests import UserRequest
from bcct_app.accounts.seats import AccountForm, links_of
from bcct_app.accounts.views.links import link_at, link_page, show_new_link, telling_of_withdrawals
from bcct_app.core.access import DATA_MANAGERS, allow
from bcct_app.core.pages import flashing_errors, form_page, posted
from bcct_app.panels import forms, quorum, raters
from bcct_app.panels.models import Panel, Rater


@allow(DATA_MANAGERS)
def invite(request: UserRequest, public_id: UUID) -> HttpResponse:
    panel = get_object_or_404(Panel, public_id=public_id)
    form = forms.InviteForm(posted(request))
    if form.is_valid():
        with form.catching_errors():
            path = raters.invite_rater(actor=request.user, panel=panel, **form.cleaned_data)
            return _show_link(request, path)
    return form_page(
        request,
        title="Invite a rater",
        caption=panel.name,
        lead="You will get a link to pass on. With it they create an account that can rate this "
        "panel's cases and see nothing else, or sign in to one that they have.",
        form=form,
        button="Create link",
        back=panel.get_absolute_url(),
    )


@allow(DATA_MANAGERS)
def add_account(request: UserRequest, public_id: UUID) -> HttpResponse:
    panel = get_object_or_404(Panel, public_id=public_id)
    form = AccountForm(posted(request))
    if form.is_valid():
        with form.catching_errors():
            user = form.cleaned_data["user"]
            raters.add_rater(actor=request.user, panel=panel, name=user.username, user=user)
            return redirect(panel)
    return form_page(
        request,
        title="Add a rater who has an account",
        caption=panel.name,
        lead="The panel will appear on their home page. A clinician can still open patients' "
        "records, and the report will say that they may not have been blind.",
        form=form,
        button="Add rater",
        back=panel.get_absolute_url(),
    )


@allow(DATA_MANAGERS)
def renew_link(request: UserRequest, public_id: UUID) -> HttpResponse:
    """The seat's link as it stands, with a button that replaces it."""
    rater = get_object_or_404(Rater, public_id=public_id)
    if request.method == "POST":
        with flashing_errors(request):
            return _show_link(request, raters.renew_link(actor=request.user, rater=rater))
        return redirect(rater.panel)
    return link_page(
        request,
        _links_of(rater).working().first(),
        recipient=rater.name,
        back=rater.panel.get_absolute_url(),
        can_replace=rater.invitation and not (rater.left_at or rater.panel.ended_at),
    )


@allow(DATA_MANAGERS)
@require_POST
def set_taking_part(request: UserRequest, public_id: UUID, taking_part: bool) -> HttpResponse:
    rater = get_object_or_404(Rater, public_id=public_id)
    with flashing_errors(request), telling_of_withdrawals(request, _links_of(rater)):
        raters.set_taking_part(actor=request.user, rater=rater, taking_part=taking_part)
        if not taking_part and quorum.shortfall(rater.panel):
            messages.warning(request, f"{rater} has been dropped, which leaves too few raters.")
    return redirect(rater.panel)


def _links_of(rater: Rater) -> LinkQuerySet:
    return links_of(Rater.objects.filter(pk=rater.pk))


def _show_link(request: UserRequest, path: str) -> HttpResponse:
    rater = Rater.objects.get(invitation=link_at(path).public_id)
    return show_new_link(request, path, at=reverse("renew_rater_link", args=[rater.public_id]))
