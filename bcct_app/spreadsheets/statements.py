"""What a file's headers state of its units and scales, which a user may still overrule."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from bcct_app.clinical.measures import SCORES, listed
from bcct_app.patients import fields
from bcct_app.spreadsheets.columns import AREAS, DATES, LENGTHS, TARGETS, UNLABELLED, Column
from bcct_app.spreadsheets.options import QUESTIONS
from bcct_app.spreadsheets.questions import FileQuestion
from bcct_app.spreadsheets.results import printable

# The fields on which each question bears.
_SUBJECTS = {
    "date_order": DATES,
    "length_unit": (*LENGTHS, *AREAS),
    "score_scale": SCORES,
    "grade_coding": fields.JUDGEMENTS,
}
_MOST_NAMED = 4


def statements(
    columns: Sequence[Column], overruled: Mapping[str, str], last_overruled: Mapping[str, str]
) -> Iterator[FileQuestion]:
    """One has no answer if the headers differ, or give a scale that is none of its choices.

    A header that was overruled in the last file is asked about, and never overruled unasked.
    """
    for name in QUESTIONS:
        stating = [column for column in columns if _states(column, name)]
        if not stating:
            continue
        titles = [f"“{printable(column.title)}”" for column in stating[:_MOST_NAMED]]
        if len(stating) > _MOST_NAMED:
            titles.append("others")
        why = f"The header or labels of {listed(titles)} say so."
        answers = {column.marks[name] for column in stating}
        if name in overruled:
            why = f"Your answer outranks the header of {listed(titles)}."
            yield FileQuestion(name, why, overruled[name], "given")
        elif name in last_overruled and answers != {last_overruled[name]}:
            last = QUESTIONS[name].choices[last_overruled[name]]
            why = f"In the last file with these headers, {listed(titles)} was overruled as: {last}."
            yield FileQuestion(name, why, "", "file", is_unsure=True)
        elif len(answers) == 1 and answers <= QUESTIONS[name].choices.keys():
            yield FileQuestion(name, why, answers.pop(), "file")
        else:
            why = f"Each of {listed(titles)} says its own. Choose one only to overrule them all."
            yield FileQuestion(name, why, "", "file")


def overrule(columns: Sequence[Column], overruled: Mapping[str, str]) -> list[Column]:
    changed = []
    for column in columns:
        marks = {name: answer for name, answer in overruled.items() if _states(column, name)}
        changed.append(replace(column, marks={**column.marks, **marks}))
    return changed


def explicit_header(column: Column, answers: Mapping[str, str]) -> str:
    """A header that needs no answer and no choice to be read as this used column was."""
    mark = "%" if column.marks.get("length_unit") == "%" else ""
    for name, subjects in _SUBJECTS.items():
        if column.name in subjects:
            mark = column.marks.get(name) or answers.get(name, "")
    if column.name == "bcct_core_grade":
        mark = column.marks.get("grade_coding", "")
    mark = {"dmy": "dd/mm/yyyy", "mdy": "mm/dd/yyyy", UNLABELLED: ""}.get(mark, mark)
    if mark and column.name in AREAS:
        mark += "²"
    header = f"{TARGETS.get(column.name, column.name)} ({mark})".removesuffix(" ()")
    return f"{header} {column.visit}".strip()


def _states(column: Column, question: str) -> bool:
    return column.name in _SUBJECTS[question] and bool(column.marks.get(question))
