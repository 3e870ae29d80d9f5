"""Forms that query what may be a slip, and take it once it is confirmed."""

import hashlib
from collections.abc import Iterator, Mapping
from typing import Any

from django.utils import formats

from bcct_app.core.forms import Form
from bcct_app.patients import fields, preview
from bcct_app.patients.models import Visit


class ConfirmingForm(Form):
    """Its page includes `patients/queries.html` at the end of the form."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.values: dict[str, Any] = {}  # The flat values, tidied as a write will tidy them.
        self.queries: list[str] = []

    def clean(self) -> None:
        # Field by field, so that a preview has the sound values while others are still wrong.
        for name, value in fields.pick(self.cleaned_data, fields.LABELS).items():
            with self.catching_errors():
                self.values |= fields.clean({name: value})
        self.queries = list(self._queries())
        if self.queries and self.data.get("confirmed") != self.confirmation:
            self.add_error(None, "Check what is queried at the end of the form, and confirm it.")

    @property
    def confirmation(self) -> str:
        """Names exactly these queries, so that confirming one value does not confirm the next."""
        return hashlib.sha256("".join(self.queries).encode()).hexdigest()[:16]

    def _queries(self) -> Iterator[str]:
        raise NotImplementedError


def second_visit(values: Mapping[str, Any], moving: Visit | None = None) -> Iterator[str]:
    """A forgotten label would part the measures from that day's photographs and panel's grade."""
    for other in preview.visits_beside(values):
        if other != moving:
            label = f"labelled “{other.label}”" if other.label else "with no label"
            remedy = "give that label" if other.label else "leave the label empty"
            yield (
                f"She already has a visit on {formats.date_format(values['assessed_on'])}, "
                f"{label}. To add to it, {remedy}. Otherwise this is a separate visit."
            )
