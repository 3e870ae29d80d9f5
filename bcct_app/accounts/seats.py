"""What a rater's seat and an observer's have in common: an account, or a link that gives one."""

from typing import Any

from django import forms
from django.db.models import QuerySet

from bcct_app.accounts import users
from bcct_app.accounts.models import Invitation, LinkQuerySet, User
from bcct_app.audit import trail
from bcct_app.core.forms import Form


class AccountForm(Form):
    user = forms.ModelChoiceField(
        User.objects.filter(is_active=True).order_by("name_key"),
        label="Account",
        to_field_name="public_id",
        empty_label="Choose one",
    )


def links_of(seats: QuerySet[Any]) -> LinkQuerySet:
    """A seat's `invitation` is the public id of its link."""
    return Invitation.objects.filter(public_id__in=seats.values("invitation"))


def revoke_links(actor: trail.Actor, seats: QuerySet[Any]) -> None:
    users.withdraw_links(actor=actor, links=links_of(seats))
