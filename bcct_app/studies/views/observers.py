"""Seating a queue's observers, for a data manager."""

from uuid import UUID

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
from bcct_app.studies import forms, observers
from bcct_app.studies.models import Observer, Queue


@allow(DATA_MANAGERS)
def invite(request: UserRequest, public_id: UUID) -> HttpResponse:
    queue = get_object_or_404(Queue, public_id=public_id)
    form = forms.InviteForm(posted(request))
    if form.is_valid():
        with form.catching_errors():
            name = form.cleaned_data["name"]
            path = observers.invite_observer(actor=request.user, queue=queue, name=name)
            return _show_link(request, path)
    return form_page(
        request,
        title="Invite an observer",
        caption=queue.name,
        lead="You will get a link to pass on. It opens this queue's photographs and nothing else.",
        form=form,
        button="Create link",
        back=queue.get_absolute_url(),
    )


@allow(DATA_MANAGERS)
def add_account(request: UserRequest, public_id: UUID) -> HttpResponse:
    queue = get_object_or_404(Queue, public_id=public_id)
    form = AccountForm(posted(request))
    if form.is_valid():
        with form.catching_errors():
            user = form.cleaned_data["user"]
            observers.add_observer(actor=request.user, queue=queue, name=user.username, user=user)
            return redirect(queue)
    return form_page(
        request,
        title="Add an observer who has an account",
        caption=queue.name,
        lead="They will see all its photographs, blind, even if their account is limited to a "
        "centre. A clinician can also open records, so the report says that they may not be blind.",
        form=form,
        button="Add observer",
        back=queue.get_absolute_url(),
    )


@allow(DATA_MANAGERS)
def renew_link(request: UserRequest, public_id: UUID) -> HttpResponse:
    """The seat's link as it stands, with a button that replaces it."""
    observer = get_object_or_404(Observer, public_id=public_id)
    if request.method == "POST":
        with flashing_errors(request):
            return _show_link(request, observers.renew_link(actor=request.user, observer=observer))
        return redirect(observer.queue)
    return link_page(
        request,
        _links_of(observer).working().first(),
        recipient=observer.name,
        back=observer.queue.get_absolute_url(),
        can_replace=observer.invitation and not (observer.left_at or observer.queue.closed_at),
    )


@allow(DATA_MANAGERS)
@require_POST
def set_taking_part(request: UserRequest, public_id: UUID, taking_part: bool) -> HttpResponse:
    observer = get_object_or_404(Observer, public_id=public_id)
    with flashing_errors(request), telling_of_withdrawals(request, _links_of(observer)):
        observers.set_taking_part(actor=request.user, observer=observer, taking_part=taking_part)
    return redirect(observer.queue)


def _links_of(observer: Observer) -> LinkQuerySet:
    return links_of(Observer.objects.filter(pk=observer.pk))


def _show_link(request: UserRequest, path: str) -> HttpResponse:
    observer = Observer.objects.get(invitation=link_at(path).public_id)
    return show_new_link(
        request, path, at=reverse("renew_observer_link", args=[observer.public_id])
    )
