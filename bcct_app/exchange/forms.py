from collections.abc import Iterator
from typing import Any

from django import forms
from django.db.models import F

from bcct_app.clinical.measures import MEASURES, Family
from bcct_app.core.forms import Form
from bcct_app.exchange.shapes import ReviewedColumn, ReviewSummary
from bcct_app.grading import versions
from bcct_app.grading.models import ModelVersion
from bcct_app.spreadsheets import QUESTIONS, Options
from bcct_app.spreadsheets.columns import IGNORE, TARGETS

_TARGET_CHOICES: list[Any] = [
    (IGNORE, "Ignore it"),
    ("The record", [(name, label) for name, label in TARGETS.items() if name not in MEASURES]),
    *(
        (family.value, [(m.name, m.label) for m in MEASURES.values() if m.family is family])
        for family in Family
    ),
]
_BASES = {"remembered": "This answer is the one given for the last file with these headers."}


class ReviewForm(Form):
    """How to read the file, and whether to import it as it was read."""

    update = forms.BooleanField(label="Change these stored values", required=False)
    skip_faults = forms.BooleanField(
        label="Leave out the rows with faults, and import the rest", required=False
    )
    digest = forms.CharField(widget=forms.HiddenInput, required=False)

    def __init__(self, data: Any, *, summary: ReviewSummary) -> None:
        super().__init__(data, initial={"digest": summary.get("digest")})
        self.summary = summary
        self.asked = {question["name"]: question for question in summary.get("questions", ())}
        if len(sheets := summary.get("sheets", ())) > 1:
            self.fields["sheet"] = forms.ChoiceField(
                label="Which sheet holds the assessments?",
                choices=[(name, name) for name in sheets],
                initial=summary.get("sheet"),
                widget=forms.RadioSelect,
                error_messages={"required": "Choose a sheet."},
            )
        for name, question in self.asked.items():
            if question["basis"] != "file":
                self.fields[name] = forms.ChoiceField(
                    label=QUESTIONS[name].text,
                    help_text=f"{question['why']} {_BASES.get(question['basis'], '')}",
                    choices=list(QUESTIONS[name].choices.items()),
                    initial=question["answer"],
                    widget=forms.RadioSelect,
                    required=False,
                )
        for column in summary.get("columns", ()):
            self.fields[_field_name(column)] = forms.ChoiceField(
                label=column["title"], choices=_TARGET_CHOICES, initial=column["name"] or IGNORE
            )

    def clean(self) -> None:
        if not self.reads_differently:
            for name, question in self.asked.items():
                if not question["answer"]:
                    self.add_error(name, f"Choose an answer. {QUESTIONS[name].text}")

    @property
    def questions(self) -> list[forms.BoundField]:
        """Those that the user should look at: unanswered, or answered by a person."""
        names = [name for name, each in self.asked.items() if each["basis"] not in _QUIET]
        if "sheet" in self.fields and not self.summary.get("sheet"):
            names.insert(0, "sheet")
        return [self[name] for name in names]

    @property
    def assumptions(self) -> list[forms.BoundField]:
        names = [name for name, each in self.asked.items() if each["basis"] == "assumed"]
        if "sheet" in self.fields and self.summary.get("sheet"):
            names.insert(0, "sheet")
        return [self[name] for name in names]

    @property
    def settled(self) -> Iterator[str]:
        for name, question in self.asked.items():
            if question["basis"] == "file":
                answer = QUESTIONS[name].choices[question["answer"]]
                yield f"{QUESTIONS[name].subject}: {answer}. {question['why']}"

    @property
    def columns(self) -> list[tuple[ReviewedColumn, forms.BoundField]]:
        return [(each, self[_field_name(each)]) for each in self.summary.get("columns", ())]

    @property
    def reads_differently(self) -> bool:
        return not {*self.changed_data} <= {"update", "skip_faults", "digest"}

    @property
    def options(self) -> Options:
        data = self.cleaned_data
        if "sheet" in self.changed_data:
            return Options(sheet=data["sheet"])
        # An answer that only we supplied is worked out again, since the columns may have changed.
        answers = {
            name: data[name]
            for name, question in self.asked.items()
            if data.get(name) and (name in self.changed_data or question["basis"] == "given")
        }
        columns = {each["position"]: data[field.name] for each, field in self.columns}
        return Options(answers, data.get("sheet", ""), columns)


def _scoring_choices() -> list[tuple[str, str]]:
    models = ModelVersion.objects.order_by(F("activation__position").asc(nulls_last=True), "-pk")
    usable = [(each.name, f"By {each.title}") for each in models if not each.cannot_grade_because]
    return [("", "As stored"), *usable]


class ExportForm(Form):
    format = forms.ChoiceField(
        label="Format",
        help_text="To open it in Excel, choose the workbook: Excel drops the leading zeros of "
        "identifiers in a CSV file.",
        choices=[("xlsx", "Excel workbook"), ("csv", "CSV")],
        initial="xlsx",
        widget=forms.RadioSelect,
    )
    coded = forms.BooleanField(
        label="Replace identifiers by codes, and leave out dates and notes",
        help_text="Visits are then numbered. It is still personal data: the codes are the same "
        "in every export from here.",
        required=False,
    )
    model = forms.TypedChoiceField(
        label="Predicted grades",
        help_text="Scores can be compared only within one model. A row may lack its measures.",
        choices=_scoring_choices,
        coerce=versions.named,
        empty_value=None,
        required=False,
    )


_QUIET = ("file", "assumed")


def _field_name(column: ReviewedColumn) -> str:
    return column["position"].replace("#", "column_")
