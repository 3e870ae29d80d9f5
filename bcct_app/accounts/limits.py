"""Limiting an account or a key to centres. `patients` has the list, and enforces the limit."""

from collections.abc import Collection, Iterator

from django import forms
from django.core.exceptions import ValidationError

from bcct_app.core import hooks
from bcct_app.core.access import DATA_MANAGERS


def clean(centres: Collection[str], roles: Collection[str] = ()) -> list[str]:
    if centres and not DATA_MANAGERS.isdisjoint(roles):
        fault = "A data manager or an administrator sees every centre. Untick the centres."
        raise ValidationError({"centres": fault})
    return sorted(set(centres))


def is_wider(centres: Collection[str], than: Collection[str]) -> bool:
    """No centres means no limit."""
    if not than:
        return False
    return not centres or not set(centres) <= set(than)


def in_words(centres: Collection[str]) -> str:
    return ", ".join(centres) or "All"


def for_trail(centres: list[str]) -> dict[str, list[str]]:
    return {"centres": centres} if centres else {}


def add_field(form: forms.Form, stored: Collection[str] = ()) -> None:
    """A stored name is offered even if it is no longer listed: losing it could lift the limit."""
    choices = list(_choices(stored))
    hint = "With none ticked, there is no limit: every patient can be seen."
    if not choices:
        hint = "To set one, first add a centre to the lists in the admin panel."
    form.fields["centres"] = forms.MultipleChoiceField(
        label="Limit to centres",
        help_text=hint,
        choices=choices,
        required=False,
        widget=forms.CheckboxSelectMultiple,
        error_messages={"invalid_choice": "%(value)s is no longer listed. Tick the centres again."},
    )


def _choices(stored: Collection[str]) -> Iterator[tuple[str, str]]:
    listed = hooks.collect("centres")
    for name in listed:
        yield name, name
    for name in stored:
        if name not in listed:
            yield name, f"{name} (no longer listed)"
