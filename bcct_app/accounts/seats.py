"""What a rater's seat and an observer's have in common: an account, or a link that gives one."""

from typing import Any

from django import forms
from django.db.models import QuerySet

from bcct_app.accounts.models import Invitation, User
from bcct_app.core.forms import Form


class AccountForm(Form):
    user = forms.ModelChoiceField(
        User.objects.filter(is_active=True).order_by("username"),
        label="Account",
        to_field_name="public_id",
        empty_label="Choose one",
    )


def revoke_links(seats: QuerySet[Any]) -> None:
    """A seat's `invitation` is the public id of its link."""
    Invitation.objects.filter(public_id__in=seats.values("invitation")).delete()
