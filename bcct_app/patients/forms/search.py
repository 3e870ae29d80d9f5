"""Searching the patients without an identifier in any address.

A proxy's log and a shared computer's history keep addresses. So the text is posted, and the list's
address holds it sealed with a key that lasts only as long as the session. Nothing is stored.
"""

from base64 import urlsafe_b64encode
from collections.abc import Iterator
from typing import Any

from cryptography.fernet import Fernet, InvalidToken
from django import forms
from django.db.models import QuerySet
from django.utils.crypto import salted_hmac
from django.utils.http import urlencode

from bcct_app.accounts.requests import UserRequest
from bcct_app.audit.trail import Actor
from bcct_app.core.forms import Form
from bcct_app.patients import fields, lookalikes, terms
from bcct_app.patients.forms import inputs
from bcct_app.patients.forms.confirmation import ConfirmingForm
from bcct_app.patients.models import NAME_LENGTH, Patient


def found_by(actor: Actor, text: str) -> QuerySet[Patient]:
    """With no text, everyone whom the actor may see."""
    patients = Patient.objects.visible_to(actor)
    if text:
        return patients.filter(lookalikes.search(actor, text))
    return patients


class SearchForm(Form):
    """Bound to a search that was just posted, or else to the one in the address."""

    q = forms.CharField(
        label="Identifier, or part of it",
        max_length=NAME_LENGTH,
        required=False,
        widget=forms.TextInput({"type": "search", "autocapitalize": "none", "spellcheck": "false"}),
    )

    def __init__(self, request: UserRequest) -> None:
        self.actor = request.user
        session = str(request.session.session_key)
        key = salted_hmac("patient search", session, algorithm="sha256").digest()
        self.seal, self.has_lapsed = Fernet(urlsafe_b64encode(key)), False
        self.path, self.is_posted = request.path, "q" in request.POST
        super().__init__(request.POST if self.is_posted else self._unsealed(request.GET.dict()))

    def clean_q(self) -> str:
        if self.has_lapsed:
            raise forms.ValidationError("That search was made in an earlier session. Search again.")
        return self.cleaned_data["q"]

    @property
    def address(self) -> str:
        """Where a valid search that was posted is shown."""
        query = {name: self.data[name] for name in self.fields if self.cleaned_data[name]}
        if query.pop("q", None):
            query["search"] = self.seal.encrypt(self.cleaned_data["q"].encode()).decode()
        return f"{self.path}?{urlencode(query)}"

    def found_patients(self) -> QuerySet[Patient]:
        """By the text of a valid search."""
        return found_by(self.actor, self.cleaned_data["q"])

    @property
    def unused_identifier(self) -> str:
        """The text of the search, if it could be a new patient's identifier."""
        text = self.cleaned_data["q"] if self.is_valid() else ""
        is_in_use = Patient.objects.visible_to(self.actor).filter(identifier=text).exists()
        return "" if is_in_use else text

    def _unsealed(self, query: dict[str, Any]) -> dict[str, Any]:
        try:
            sealed = query.get("search")
            return query | {"q": self.seal.decrypt(sealed.encode()).decode() if sealed else ""}
        except InvalidToken:
            self.has_lapsed = True
            return query | {"q": ""}


class PatientFilter(SearchForm):
    """Which patients a list or an export is about."""

    def __init__(self, request: UserRequest) -> None:
        super().__init__(request)
        self.terms = {str(term.public_id): term for term in terms.shown_to(self.actor)}
        for kind in fields.LISTED:
            entries = [(key, term.name) for key, term in self.terms.items() if term.kind == kind]
            # One that the address names has to stay, or the list would widen unseen.
            if kind in fields.ENROLMENT and not entries and not self.data.get(kind):
                continue
            if kind == "study":
                entries.insert(0, fields.NO_STUDY_CHOICE)
            self.fields[kind] = forms.ChoiceField(
                label=fields.LABELS[kind], choices=[("", "Any"), *entries], required=False
            )

    def patients(self) -> QuerySet[Patient]:
        if not self.is_valid():
            return Patient.objects.none()
        return self.found_patients().filter(**self.entries)

    @property
    def entries(self) -> dict[str, int | None]:
        """The key of what a valid filter chose in each list. None stands for no study."""
        entries = {}
        for kind, choice in fields.filled(fields.pick(self.cleaned_data, fields.LISTED)).items():
            term = self.terms.get(choice)
            entries[kind] = term.pk if term else None
        return entries


class NewPatientForm(ConfirmingForm):
    """For an identifier that a search did not find."""

    patient_id = inputs.identifier_field("A study or hospital number, never a name.")

    def __init__(self, data: Any, *, actor: Actor) -> None:
        super().__init__(data, actor=actor)
        if len(actor.limited_to) > 1:
            self.fields["centre"] = inputs.own_centre_field(actor)

    def _queries(self) -> Iterator[str]:
        if namesake := lookalikes.namesake(self.actor, self.values.get("patient_id", "")):
            yield namesake.query_of_new_patient
