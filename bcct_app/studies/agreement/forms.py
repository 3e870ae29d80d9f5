from typing import Any

from django import forms

from bcct_app.core.forms import Form
from bcct_app.studies.adjudication import CHANGED, Docket, State

ALL, NONE = "all", "none"


class AdjudicationForm(Form):
    standing = forms.ChoiceField(
        label="Which marking stands?",
        help_text="The others are withdrawn from her record. You can change this later.",
        widget=forms.RadioSelect,
        error_messages={"required": "Choose which marking stands.", "invalid_choice": CHANGED},
    )
    note = forms.CharField(
        label="Note for the audit trail (optional)", max_length=200, required=False
    )
    revision = forms.CharField(label="Revision", widget=forms.HiddenInput)

    def __init__(self, data: Any, *, docket: Docket) -> None:
        self.docket = docket
        # The page is always drawn from this docket, so it carries this revision from here on.
        self.revision_seen = data.get("revision", "") if data is not None else ""
        if data is not None:
            data = data.copy()
            data["revision"] = docket.revision
        super().__init__(data, initial={"revision": docket.revision, "standing": self._decided()})
        field = self.fields["standing"]
        assert isinstance(field, forms.ChoiceField)
        field.choices = self._choices()

    @property
    def decision(self) -> dict[str, Any]:
        chosen = self.cleaned_data["standing"]
        standing = [each.key for each in self.docket.choosable if chosen in (ALL, each.key)]
        note = self.cleaned_data["note"]
        return {"standing": standing, "note": note, "revision": self.revision_seen}

    def _choices(self) -> list[tuple[str, str]]:
        choosable = self.docket.choosable
        choices = [(each.key, each.name) for each in choosable]
        if len(choosable) > 1:
            choices.append((ALL, "Both" if len(choosable) == 2 else "All"))
        return [*choices, (NONE, "Neither" if len(choosable) == 2 else "None")]

    def _decided(self) -> str | None:
        """What the record holds, once there has been a decision."""
        if self.docket.is_reopened or not self.docket.case.adjudicated_at:
            return None
        standing = [each.key for each in self.docket.choosable if each.state is State.STANDS]
        if len(standing) < 2:
            return standing[0] if standing else NONE
        return ALL if len(standing) == len(self.docket.choosable) else None
