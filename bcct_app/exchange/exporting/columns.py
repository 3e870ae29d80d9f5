"""The names of an export's columns, in their order."""

from collections.abc import Iterable

from bcct_app.clinical.measures import COLOURS, MEASURES
from bcct_app.patients import fields
from bcct_app.patients.models import Variable
from bcct_app.spreadsheets import day_columns
from bcct_app.spreadsheets.columns import DATES, HISTORY, RESULTS

# With these in every row, our own files never raise a question.
CONVENTIONS = {"length_unit": "cm", "score_scale": "0-3"}
# A new one goes last, since a program may read the others by their places.
FIRST_HISTORY = tuple(name for name in HISTORY if name not in fields.ENROLMENT)
COLUMNS = (
    *fields.IDENTITY,
    *FIRST_HISTORY,
    *(name for name in MEASURES if name not in COLOURS),
    *CONVENTIONS,
    "grade",
    "grade_source",
    "patient_opinion",
    "notes",
    *RESULTS,
    *COLOURS,
    "bcct_core_grade",
    *fields.ENROLMENT,
)
CODED_COLUMNS = (
    *(name for name in COLUMNS if name not in (*DATES, "notes")),
    *day_columns.LABELS,
)
COUNTS = ("assessments", "scored_from")  # Only where operators are averaged.
NUMBER = "number"  # In a row, but never a column: which of her visits it is, from 1.
_NOT_AVERAGED = ("operator", "notes")
_DAYS_OF_VISIT = ("assessed_day", "assessed_month", "shared_label")
_OF_PATIENT = (
    "patient_id",
    *HISTORY,
    *CONVENTIONS,
    *(name for name in day_columns.LABELS if name not in _DAYS_OF_VISIT),
)


def column_names(*, coded: bool, averaged: bool, variables: Iterable[str]) -> list[str]:
    """Without landmarks, which depend on the rows."""
    names = list(CODED_COLUMNS if coded else COLUMNS)
    if averaged:
        names = [name for name in names if name not in _NOT_AVERAGED]
        names += COUNTS
    return [*names, *variables]


def is_of_patient(name: str) -> bool:
    """Whether the column has the same value in all her rows."""
    if name in _OF_PATIENT:
        return True
    return bool(fields.variables_in({name: None}, Variable.Level.PATIENT))
