"""What the labels of an SPSS or Stata variable say about its column."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from bcct_app.clinical.measures import MEASURES, SCORES
from bcct_app.patients import fields
from bcct_app.spreadsheets import headers
from bcct_app.spreadsheets.columns import UNLABELLED, VAGUE, Column
from bcct_app.spreadsheets.values import CODINGS, grade_word
from bcct_app.spreadsheets.visit_names import split_visit
from bcct_app.tables import cells


def with_label(column: Column, label: str, variables: headers.Variables) -> Column:
    """A variable's name is short, and its label gives the meaning and the unit."""
    if not label or column.name in variables:
        return column
    rest, visit = split_visit(label)
    labelled = headers.understand_header(column.index, rest, variables)
    column = replace(column, label=label, marks={**labelled.marks, **column.marks})
    if column.name in MEASURES and not headers.marks_suit(column.name, column.marks):
        return replace(column, name="")
    if column.name or visit or split_visit(column.header)[1]:
        return column
    return replace(column, name=labelled.name, certainty=VAGUE)


def with_value_labels(column: Column, labels: Mapping[Any, str]) -> Column:
    """Where only some codes have labels, such as 4 and 1, the others have to run the same way."""
    if column.name not in (*fields.GRADED, *SCORES):
        return column
    grades = {
        code: grade_word(label.strip())
        for code, label in labels.items()
        if code in range(5) and not cells.is_missing(label.strip())
    }
    if not grades:
        return column
    fitting = []
    for coding, codes in CODINGS.items():
        if all(grade and codes[grade.rank] == code for code, grade in grades.items()):
            fitting.append(coding)
    marks = {"grade_coding": UNLABELLED, "score_scale": UNLABELLED}
    if len(fitting) == 1:
        marks = {"grade_coding": fitting[0], "score_scale": headers.SCALES[fitting[0]]}
    return replace(column, marks={**column.marks, **marks})
