"""The fields of an import's form, each made from a part of its review."""

from collections.abc import Mapping, Sequence
from typing import Any

from django import forms
from django.utils.text import capfirst

from bcct_app.clinical.measures import MEASURES, Family
from bcct_app.exchange.shapes import (
    ReviewedColumn,
    ReviewedQuestion,
    ReviewedTwin,
    ReviewedValue,
    ReviewSummary,
)
from bcct_app.patients import variables
from bcct_app.patients.models import NAME_LENGTH
from bcct_app.spreadsheets import QUESTIONS, Options
from bcct_app.spreadsheets.columns import IGNORE, SETS, TARGETS
from bcct_app.spreadsheets.options import TICKED, TWINS
from bcct_app.spreadsheets.results import printable
from bcct_app.tables import ENCODINGS, MOST_ROWS

Fields = dict[str, forms.Field]

_IGNORE = (IGNORE, "Ignore it")
_REMEMBERED = "This answer is the one given for the last file with these headers."
_LONGEST_PREFIX = 40


def of_table(summary: ReviewSummary, last: Options) -> Fields:
    fields: Fields = {}
    if len(sheets := summary.get("sheets", ())) > 1:
        fields["sheet"] = _radios(
            "Which sheet holds the assessments?",
            {name: name for name in sheets},
            summary.get("sheet", ""),
        )
    encoding = summary.get("encoding") or last.encoding
    if encoding or summary.get("needs_encoding"):
        fields["encoding"] = forms.ChoiceField(
            label="Encoding",
            help_text="Change it if accents look wrong.",
            choices=list(({encoding: encoding.upper() or "Choose one"} | ENCODINGS).items()),
            initial=encoding,
            required=False,
        )
    header_row = summary.get("header_row") or last.header_row
    if header_row is not None:
        fields["header_row"] = forms.IntegerField(
            label="The headers are in row",
            initial=header_row,
            help_text="0 if there are none.",
            min_value=0,
            max_value=MOST_ROWS,
            widget=forms.NumberInput({"class": "short"}),
            required=False,
        )
    if summary.get("columns"):
        fields["missing_codes"] = forms.CharField(
            label="Other codes that mean missing",
            help_text="Such as 99; -99. Put a semicolon between them.",
            max_length=NAME_LENGTH,
            required=False,
        )
    if summary.get("is_numbered"):
        fields["id_prefix"] = forms.CharField(
            label="What should the identifiers start with?",
            help_text="BCCT.core's database names no patient, so its rows are numbered. With "
            "OLD- they become OLD-0001, OLD-0002 and so on. Use another prefix for another file.",
            initial=last.id_prefix,
            max_length=_LONGEST_PREFIX,
            required=False,
        )
    return fields


def column_field_names(column: ReviewedColumn) -> tuple[str, str]:
    """Those of what it holds, and of its visit."""
    number = column["position"].removeprefix("#")
    return f"column_{number}", f"visit_{number}"


def of_columns(columns: Sequence[ReviewedColumn]) -> Fields:
    fields: Fields = {}
    targets = _targets()
    for column in columns:
        holds, visit = column_field_names(column)
        name, title = column["name"], column["title"]
        choices = [_IGNORE, (name, SETS[name])] if name in SETS else targets
        fields[holds] = forms.ChoiceField(label=title, choices=choices, initial=name or IGNORE)
        fields[visit] = forms.CharField(
            label=f"The visit of column {column['position']}",
            initial=column.get("visit", ""),
            max_length=NAME_LENGTH,
            required=False,
        )
        fields[visit].widget.attrs |= {"aria-label": fields[visit].label, "class": "short"}
    return fields


def of_file_name(columns: Sequence[ReviewedColumn]) -> Fields:
    """BCCT.core's export knows a photograph only by its path."""
    parts = [each for each in columns if each.get("is_file_name") and each["examples"]]
    if not parts or any(each["name"] == "patient_id" and each not in parts for each in columns):
        return {}
    whole, *others = parts
    choices = {whole["position"]: "All of it"}
    for part in others:
        examples = " · ".join(part["examples"])
        if part["name"] or examples not in choices.values():
            choices[part["position"]] = examples
    chosen = {part["name"]: part["position"] for part in parts}
    return {
        "patient_part": _radios(
            "Which part of the file name is the patient?",
            choices,
            chosen.get("patient_id", ""),
            help_text="It becomes her identifier, so choose a part without her name.",
        ),
        "visit_part": _radios(
            "Which part tells her visits apart?",
            choices | {IGNORE: "None: each patient has one photograph"},
            chosen.get("assessed_on") or chosen.get("visit", IGNORE),
        ),
    }


def of_question(question: ReviewedQuestion, *, is_stated: bool) -> forms.Field:
    wording, help_text = QUESTIONS[question["name"]], question["why"]
    if question["basis"] == "remembered":
        help_text += f" {_REMEMBERED}"
    answer = "" if question.get("is_unsure") else question["answer"]
    label = f"{wording.subject}, by their headers" if is_stated else wording.text
    return _radios(label, wording.choices, answer, help_text=help_text)


def of_value(value: ReviewedValue) -> forms.Field:
    theirs = printable(value["theirs"], NAME_LENGTH)
    if value["is_name"]:
        choices = {each: f"The same as “{each}”" for each in value["meanings"]}
        choices[value["theirs"]] = "A new one"
        return _radios(f"{capfirst(value['where'])}: what is “{theirs}”?", choices, value["ours"])
    meanings = [(each, capfirst(each)) for each in value["meanings"]]
    return forms.ChoiceField(
        label=theirs, choices=[("", "Choose one"), *meanings], initial=value["ours"], required=False
    )


def of_twins(twins: Sequence[ReviewedTwin], last: Options) -> Fields:
    choices = dict(TWINS)
    if len(twins) > 1 or last.twins == TICKED:
        choices[TICKED] = "Only the ticked ones are corrections"
    on_show = [twin["assessment"] for twin in twins]
    return {
        "twins": _radios("What are these rows?", choices, last.twins),
        "ticked_twins": forms.TypedMultipleChoiceField(
            choices=[(twin["assessment"], f"Row {twin['row']}") for twin in twins],
            coerce=int,
            initial=[key for key in last.ticked_twins if key in on_show],
            widget=forms.CheckboxSelectMultiple,
            required=False,
        ),
    }


def _radios(
    label: str, choices: Mapping[str, str], initial: str, help_text: str = ""
) -> forms.Field:
    return forms.ChoiceField(
        label=label,
        help_text=help_text,
        choices=list(choices.items()),
        initial=initial,
        widget=forms.RadioSelect,
        required=False,
    )


def _targets() -> list[Any]:
    groups = {"The record": {n: label for n, label in TARGETS.items() if n not in MEASURES}}
    if own := variables.defined():
        groups["Your own variables"] = {name: each.label for name, each in own.items()}
    for family in Family:
        groups[family.value] = {m.name: m.label for m in MEASURES.values() if m.family is family}
    return [_IGNORE, *((title, list(labels.items())) for title, labels in groups.items())]
