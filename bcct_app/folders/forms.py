"""What the page sends. It holds every choice, and sends them all each time."""

from typing import Any, NamedTuple

from django import forms

from bcct_app.audit.trail import Actor
from bcct_app.core.forms import Form
from bcct_app.folders import words
from bcct_app.folders.patterns import Pattern
from bcct_app.patients import centres, fields
from bcct_app.patients.forms import inputs
from bcct_app.photographs.models import Purpose, View
from bcct_app.photographs.pictures import Crop

MOST_FILES = 5000
LONGEST_PATH = 1000
_OUT_OF_STEP = "The page sent something that could not be read. Open it again."


class Listed(NamedTuple):
    """A file, as the browser describes it."""

    path: str
    size: int
    modified: int
    content: str


class ListForm(forms.Form):
    listing = forms.JSONField(error_messages={"required": "There are no files in that folder."})
    batch = forms.UUIDField(required=False)

    def clean_listing(self) -> list[Listed]:
        rows = self.cleaned_data["listing"]
        if not isinstance(rows, list) or not all(map(_is_listed, rows)):
            raise forms.ValidationError(_OUT_OF_STEP)
        if len(rows) > MOST_FILES:
            raise forms.ValidationError(
                f"That folder has over {MOST_FILES:,} files. Choose its subfolders one at a time."
            )
        if all(words.is_clutter(path) for path, *_ in rows):
            raise forms.ValidationError(self.fields["listing"].error_messages["required"])
        return [Listed(*row) for row in rows]


def _is_listed(row: Any) -> bool:
    match row:
        case [str(path), int(), int(), str()]:
            return len(path) <= LONGEST_PATH
    return False


class CropField(forms.JSONField):
    """Top, right, bottom and left, in per cent."""

    def clean(self, value: Any) -> Crop:
        edges = super().clean(value)
        is_four = isinstance(edges, list) and len(edges) == len(Crop._fields)
        if not is_four or not all(isinstance(edge, int | float) for edge in edges):
            raise forms.ValidationError(_OUT_OF_STEP)
        return Crop(*edges)


class MapField(forms.JSONField):
    def __init__(self, of: type) -> None:
        super().__init__(required=False)
        self.of = of

    def clean(self, value: Any) -> dict[str, Any]:
        found = super().clean(value) or {}
        if not isinstance(found, dict) or not all(isinstance(v, self.of) for v in found.values()):
            raise forms.ValidationError(_OUT_OF_STEP)
        return found


class ChoicesForm(Form):
    pattern = forms.CharField(
        label="Pattern of the names",
        help_text="Use {patient_id}, {visit}, {assessed_on}, {view} and {ignore}, and / for a "
        "subfolder.",
        widget=forms.TextInput({"autocapitalize": "none", "spellcheck": "false"}),
    )
    consent = forms.ChoiceField(
        label="Every patient in this folder has consented to photographs for",
        help_text="A refusal or withdrawal in her record always stands.",
        choices=[(Purpose.CARE, "Her care"), (Purpose.REVIEW, "Her care, and outside review")],
        widget=forms.RadioSelect,
        required=False,
    )
    study = inputs.listed_field("study")
    centre = inputs.listed_field("centre")
    answers = MapField(of=str)  # By each question's key.
    mends = MapField(of=dict)  # By each file's key. See MendForm.
    crops = MapField(of=list)  # By each file's key, or "all". Only kept, for the page.

    def __init__(self, *args: Any, actor: Actor, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.actor = actor
        inputs.offer_lists(self, actor)
        if actor.limited_to:
            self.fields["centre"] = inputs.own_centre_field(actor)

    def clean_pattern(self) -> Pattern:
        return Pattern(self.cleaned_data["pattern"])

    def clean(self) -> None:
        with self.catching_errors():
            self.cleaned_data |= fields.clean(fields.pick(self.cleaned_data, ("study", "centre")))

    def lacks(self, *, has_new_patients: bool) -> dict[str, str]:
        """What has still to be chosen before anything is stored, by field."""
        lacking = {}
        if not self.cleaned_data["consent"]:
            lacking["consent"] = "Say what the patients have consented to."
        if has_new_patients:
            try:
                centres.for_new_patient(self.actor, self.cleaned_data["centre"])
            except forms.ValidationError:
                lacking["centre"] = "Choose the new patients' centre."
        return lacking


class MendForm(Form):
    """One file's place, in place of what its name says."""

    patient_id = inputs.identifier_field()
    visit = inputs.listed_field("visit")
    assessed_on = inputs.date_field("assessed_on")
    view = forms.ChoiceField(label="View", choices=View.choices)


class FileForm(forms.Form):
    file = forms.FileField(error_messages={"empty": "This file is empty. Copy it again."})


class StoreForm(FileForm):
    batch = forms.UUIDField()
    ticket = forms.CharField()
    crop = CropField()
