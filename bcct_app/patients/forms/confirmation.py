"""Forms that query what may be a slip, and take it once it is confirmed."""

import hashlib
from collections.abc import Iterator
from typing import Any

from django import forms

from bcct_app.audit.trail import Actor
from bcct_app.core.forms import Form
from bcct_app.patients import fields, variables
from bcct_app.patients.fields import FlatRecord
from bcct_app.patients.forms import inputs
from bcct_app.patients.models import Variable


class ConfirmingForm(Form):
    """Its page includes `patients/queries.html` at the end of the form."""

    def __init__(self, *args: Any, actor: Actor, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.actor = actor
        self.values: FlatRecord = {}  # The flat values, tidied as a write will tidy them.
        self.queries: list[str] = []
        self.variables: dict[str, Variable] = {}
        inputs.offer_lists(self, actor)

    def add_variables(self, level: Variable.Level) -> None:
        self.variables = variables.defined(level)
        self.fields |= {name: inputs.variable_field(each) for name, each in self.variables.items()}

    @property
    def variable_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.variables if name in self.fields]

    def clean(self) -> None:
        # Field by field, so that a preview has the sound values while others are still wrong.
        for name, value in fields.pick(self.cleaned_data, self._flat_names()).items():
            with self.catching_errors():
                self.values |= fields.clean({name: value}, variables=self.variables)
        self.queries = list(self._queries())
        if self.queries and self.data.get("confirmed") != self.confirmation:
            self.add_error(None, "Check what is queried at the end of the form, and confirm it.")

    @property
    def confirmation(self) -> str:
        """Names exactly these queries, so that confirming one value does not confirm the next."""
        return hashlib.sha256("".join(self.queries).encode()).hexdigest()[:16]

    def _flat_names(self) -> set[str]:
        """A page that was opened before it had one of the optional fields leaves that alone."""
        optional = {*self.variables, "bcct_core_grade"}
        return (fields.LABELS.keys() - optional) | optional.intersection(self.data)

    def _queries(self) -> Iterator[str]:
        raise NotImplementedError
