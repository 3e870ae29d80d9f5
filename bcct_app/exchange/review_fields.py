"""The fields of an import's form, each made from a part of its review."""

from collections.abc import Mapping, Sequence
from typing import Any

from django import forms

from bcct_app.clinical.measures import MEASURES, Family
from bcct_app.exchange.shapes import ReviewedColumn, ReviewedQuestion, ReviewedValue, ReviewSummary
from bcct_app.patients import variables
from bcct_app.patients.models import NAME_LENGTH
from bcct_app.spreadsheets import QUESTIONS, Options
from bcct_app.spreadsheets.columns import IGNORE, SETS, TARGETS
from bcct_app.spreadsheets.options import TWINS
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
    parts = {}
    for column in columns:
        if column["is_file_name"] and column["examples"]:
            parts[column["position"]] = " · ".join(column["examples"][:2])
    if parts:
        parts[next(iter(parts))] = "All of it"
    return {
        "patient_part": _radios("Which part of the file name is the patient?", parts, ""),
        "visit_part": _radios(
            "Which part is the visit?",
            parts,
            "",
            help_text="Leave it open if each patient has one photograph.",
        ),
    }


def of_question(question: ReviewedQuestion) -> forms.Field:
    wording, help_text = QUESTIONS[question["name"]], question["why"]
    if question["basis"] == "remembered":
        help_text += f" {_REMEMBERED}"
    answer = "" if question.get("is_unsure") else question["answer"]
    return _radios(wording.text, wording.choices, answer, help_text=help_text)


def of_value(value: ReviewedValue) -> forms.Field:
    theirs = printable(value["theirs"], NAME_LENGTH)
    if value["is_name"]:
        choices = {each: f"The same as “{each}”" for each in value["meanings"]}
        choices[value["theirs"]] = "A new one"
        return _radios(f"{value['where']}: what is “{theirs}”?", choices, value["ours"])
    meanings = [(each, each[0].upper() + each[1:]) for each in value["meanings"]]
    return forms.ChoiceField(
        label=theirs, choices=[("", "A mistake"), *meanings], initial=value["ours"], required=False
    )


def of_twins(last: Options) -> forms.Field:
    return _radios("What are these rows?", TWINS, last.twins)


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
