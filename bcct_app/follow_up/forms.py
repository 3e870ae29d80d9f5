from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils import timezone

from bcct_app.audit.trail import Actor
from bcct_app.core.forms import DateField, DescribedRadios, Form
from bcct_app.follow_up import schedules, time_points
from bcct_app.follow_up.models import Reason, Schedule
from bcct_app.follow_up.rule import Start
from bcct_app.patients import fields, terms
from bcct_app.patients.models import Patient, Term


class ListFilter(Form):
    KINDS = (Term.Kind.STUDY, Term.Kind.CENTRE, Term.Kind.SURGEON)

    def __init__(self, data: Any, *, actor: Actor) -> None:
        super().__init__(data)
        self.actor = actor
        for kind in self.KINDS:
            entries = terms.shown_to(actor).filter(kind=kind)
            # One that the address names has to stay, or the list would widen unseen.
            if data.get(kind) or entries.exists():
                self.fields[kind.value] = forms.ModelChoiceField(
                    entries,
                    label=fields.LABELS[kind],
                    to_field_name="public_id",
                    empty_label="Any",
                    required=False,
                    error_messages={"invalid_choice": f"That {kind} is not listed. Choose again."},
                )

    def patients(self) -> QuerySet[Patient]:
        if not self.is_valid():
            return Patient.objects.none()
        return Patient.objects.visible_to(self.actor).filter(**fields.filled(self.cleaned_data))


class ScheduleForm(Form):
    points = forms.CharField(
        label="Visits at",
        help_text="Such as 1, 3 and 5 years, or 6 months, 18 months and 3 years.",
        initial=schedules.USUAL_TIME_POINTS,
        max_length=300,
        error_messages={"required": "Say when the visits are, such as 1, 3 and 5 years."},
    )
    start = forms.ChoiceField(
        label="Counted from",
        choices=Schedule.STARTS,
        initial=Start.RADIOTHERAPY,
        widget=DescribedRadios(
            choices=Schedule.STARTS,
            descriptions=[
                "Or from surgery, if she has no date for it",
                "A visit under 12 months after radiotherapy is graded Early",
            ],
        ),
        error_messages={"required": "Choose what the visits are counted from."},
    )
    window_months = forms.IntegerField(
        label="Window, in months",
        help_text="She is due for this long before and after each, and then overdue.",
        initial=schedules.USUAL_WINDOW,
        widget=forms.TextInput({"inputmode": "numeric", "class": "short"}),
        error_messages={"invalid": "The window must be a whole number of months, like 3."},
    )


class NewScheduleForm(ScheduleForm):
    def __init__(self, data: Any) -> None:
        super().__init__(data)
        studies = Term.objects.filter(kind=Term.Kind.STUDY)
        self.fields["study"] = forms.ModelChoiceField(
            studies,
            label="For",
            help_text="A study's schedule replaces the unit's for its patients.",
            to_field_name="public_id",
            empty_label="The whole unit",
            required=False,
            error_messages={"invalid_choice": "That study is no longer listed. Choose again."},
        )
        self.order_fields(["study"])


class ChangeScheduleForm(ScheduleForm):
    revision = forms.IntegerField(label="Revision", widget=forms.HiddenInput)

    def __init__(self, data: Any, *, schedule: Schedule) -> None:
        initial = {
            "points": time_points.in_words(schedule.months),
            "start": schedule.start,
            "window_months": schedule.window_months,
            "revision": schedule.revision,
        }
        super().__init__(data, initial=initial)


class NoteForm(Form):
    note = forms.CharField(
        label="Note",
        help_text="Optional. It is kept in her history.",
        required=False,
        widget=forms.Textarea({"rows": 2}),
    )


class EndingForm(NoteForm):
    reason = forms.ChoiceField(
        label="Reason",
        choices=Reason.choices,
        widget=forms.RadioSelect,
        error_messages={"required": "Choose why her follow-up ends."},
    )
    date = DateField(label="Date", initial=timezone.localdate)

    field_order = ["reason", "date", "note"]
