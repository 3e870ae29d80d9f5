"""Refusing a form that was opened before a colleague's change, for rows that have no revision."""

import hashlib
import json
from collections.abc import Mapping

from django import forms

from bcct_app.core.forms import Form
from bcct_app.core.models import Conflict


class SeenForm(Form):
    """Start `seen` at the fingerprint of what the page shows. A form without it counts as stale."""

    seen = forms.CharField(widget=forms.HiddenInput, required=False)


def fingerprint(values: Mapping[str, object]) -> str:
    """For a form to carry in a hidden field, as a note of what it showed."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


def require_unchanged(values: Mapping[str, object], seen: str | None, refusal: str) -> None:
    """Call it with the row locked. `seen` is None for a caller that was shown no form."""
    if seen is not None and seen != fingerprint(values):
        raise Conflict(refusal, code="stale")
