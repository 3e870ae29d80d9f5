"""Turning one cell into the value of its field. Whether that value is allowed is `fields`' rule."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from typing import Any

from bcct_app.clinical.eligibility import Side
from bcct_app.clinical.harris import GRADES, Grade
from bcct_app.clinical.measures import MEASURES, SCORES
from bcct_app.patients import fields
from bcct_app.patients.models import Variable
from bcct_app.spreadsheets import day_columns
from bcct_app.spreadsheets.columns import (
    AREAS,
    DATES,
    EVENT,
    LENGTHS,
    REVERSED,
    SETS,
    UNLABELLED,
    Column,
)
from bcct_app.tables import cells, dates
from bcct_app.tables.cells import BadCell

# Converting leaves noise in the last digit, and the same file in another unit must change nothing.
_DECIMALS = 12
_MOST_DAYS = 25_000
CODINGS = {"1=excellent": (1, 2, 3, 4), "4=excellent": (4, 3, 2, 1), "0=excellent": (0, 1, 2, 3)}
_GRADES = {grade.value: grade for grade in GRADES} | {grade.value[0]: grade for grade in GRADES}
_SIDES = {
    **{side.value: side for side in Side},
    **{f"{side.value} breast": side for side in Side},
    **{"l": Side.LEFT, "lt": Side.LEFT, "r": Side.RIGHT, "rt": Side.RIGHT, "bilateral": Side.BOTH},
}


def converter(column: Column, answers: Mapping[str, str]) -> Callable[[str], Any]:
    """What reads the column's filled cells. A header's own unit or scale outranks the file's."""
    name, answers = column.name, {**answers, **fields.filled(column.marks)}
    if name in DATES:
        return partial(dates.parse, order=answers.get("date_order", "dmy"))
    if name == "bcct_core_grade":  # The unit's own coding is not BCCT.core's.
        return partial(_grade, column.marks.get("grade_coding", "1=excellent"))
    if name in fields.JUDGEMENTS:
        return partial(_grade, answers.get("grade_coding", ""))
    if name in SCORES:
        return partial(_score, answers.get("score_scale", "0-3"))
    if name in LENGTHS:
        return partial(_length, answers.get("length_unit", "cm"))
    if name in AREAS:
        return partial(_area, answers.get("length_unit", "cm"))
    if name in MEASURES:
        is_percentage = column.marks.get("length_unit") == "%"
        return partial(_ratio, is_percentage)
    others = {"patient_id": cells.identifier, "treated_side": _side, EVENT: _event}
    others |= {"notes": cells.text, "shared_label": cells.name}
    if name in others:
        return others[name]
    if name in day_columns.LABELS:
        return _whole_number
    if name in SETS:
        return _bare_number
    return cells.name


def variable_converter(variable: Variable) -> Callable[[str], Any]:
    if not variable.categories:
        return partial(_quantity, variable.unit)
    return partial(_category, {category.casefold(): category for category in variable.categories})


@lru_cache(maxsize=4096)
def grade_word(cell: str) -> Grade | None:
    """The grade that a cell names by its word, its initial, or a word and code like "2 - Good"."""
    plain = unicodedata.normalize("NFKC", cell).lower()
    match = re.fullmatch(r"(?:\d\W+(?=\w{4}))?([a-z]+)\.?(?: ?\(\d\))?", plain)
    if not match:
        return None
    return _GRADES.get(match[1])


def _grade(coding: str, cell: str) -> str:
    grade = grade_word(cell)
    if grade:
        return grade.value
    try:
        return GRADES[CODINGS[coding].index(cells.number(cell)[0])].value
    except (BadCell, KeyError, ValueError):
        cells.refuse_errors(cell)
        if coding not in CODINGS:
            raise BadCell("A grade must be Excellent, Good, Fair or Poor.") from None
        excellent = coding.removesuffix("=excellent")
        raise BadCell(
            "A grade must be Excellent, Good, Fair or Poor, "
            f"or a whole number where {excellent} is Excellent."
        ) from None


def _score(scale: str, cell: str) -> float:
    grade = grade_word(cell)
    if grade:
        return float(grade.rank)
    if scale == UNLABELLED:
        raise BadCell(
            "Other codes of this column have labels, and this is no grade. Say which it is."
        )
    if cell[0].isalpha():
        raise BadCell("A score must be a number, or Excellent, Good, Fair or Poor.")
    value, unit = cells.number(cell)
    if unit:
        raise BadCell("A score has no unit.")
    if scale == "0-3":
        return value
    if not 1 <= value <= 4:
        raise BadCell("This file's scores are read as running from 1 to 4, and this is outside.")
    if scale == REVERSED:
        return round(4 - value, _DECIMALS)
    return round(value - 1, _DECIMALS)


def _length(usual_unit: str, cell: str) -> float:
    value, unit = cells.number(cell)
    unit = unit or usual_unit
    if unit == "cm":
        return value
    if unit != "mm":
        raise BadCell("A length must be in cm or mm.")
    return round(value / 10, _DECIMALS)


def _area(usual_unit: str, cell: str) -> float:
    value, unit = cells.number(cell)
    unit = unit or f"{usual_unit}2"
    if unit == "cm2":
        return value
    if unit != "mm2":
        raise BadCell("An area must be in cm² or mm².")
    if cells.may_be_thousands(cell):
        raise BadCell("Its mark could set off thousands or decimals. Write a whole number of mm².")
    return round(value / 100, _DECIMALS)


def _ratio(is_percentage: bool, cell: str) -> float:
    value, unit = cells.number(cell)
    if unit not in ("", "%"):
        raise BadCell("This measure has no unit.")
    if unit or is_percentage:
        return round(value / 100, _DECIMALS)
    return value


def _category(categories: Mapping[str, str], cell: str) -> str:
    return categories.get(cell.casefold()) or categories.get(cells.text(cell).casefold(), cell)


def _quantity(own_unit: str, cell: str) -> float:
    if own_unit and cell.casefold().endswith(own_unit.casefold()):
        cell = cell[: -len(own_unit)].strip() or cell
    return _bare_number(cell)


def _bare_number(cell: str) -> float:
    value, unit = cells.number(cell)
    if unit:
        raise BadCell(f"This column is not in {unit}. Give the number alone.")
    return value


def _whole_number(cell: str) -> int:
    value = _bare_number(cell)
    if not value.is_integer() or abs(value) > _MOST_DAYS:
        raise BadCell(f"This must be a whole number, of at most {_MOST_DAYS:,}.")
    return int(value)


def _side(cell: str) -> str:
    return str(_SIDES.get(cell.lower().rstrip("."), cell))


def _event(cell: str) -> str:
    """REDCap writes an event as `year_1_arm_1`, or with labels as `Year 1 (Arm 1: Boost)`."""
    return re.sub(r"_arm_\d+$| \(Arm \d+:.*\)$", "", cell)
