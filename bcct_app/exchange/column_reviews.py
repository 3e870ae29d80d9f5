"""What a review shows of each column."""

import re
from contextlib import suppress
from itertools import islice

from bcct_app.exchange.shapes import ProposedVariable, ReviewedColumn
from bcct_app.patients import variable_names
from bcct_app.patients.models import Variable
from bcct_app.patients.variables import MOST_CATEGORIES
from bcct_app.spreadsheets import Column, Survey, bcct_core
from bcct_app.spreadsheets.columns import RESULTS
from bcct_app.spreadsheets.results import printable
from bcct_app.spreadsheets.visit_names import split_visit
from bcct_app.tables import cells

MOST_COLUMNS_SHOWN = 500  # Of those that are ignored. Each is two fields of the form.
_ROWS_LOOKED_AT = 500
_EXAMPLES = 3
_FEWEST_TO_JUDGE = 3


def review_columns(surveyed: Survey) -> list[ReviewedColumn]:
    opening = [row for _, row in islice(surveyed.table, _ROWS_LOOKED_AT)]
    columns: list[ReviewedColumn] = []
    for column in surveyed.columns:
        filled = list(filter(None, (row[column.index] for row in opening)))
        held = list(dict.fromkeys(filled))
        is_file_name = bcct_core.is_file_name(column, surveyed.table)
        if column.name or ((column.header or held) and len(columns) < MOST_COLUMNS_SHOWN):
            columns.append(
                {
                    "position": column.position,
                    "title": printable(column.title),
                    "name": column.name,
                    "visit": column.visit,
                    "examples": [printable(example, 24) for example in held[:_EXAMPLES]],
                    "is_file_name": is_file_name,
                    "variable": None if is_file_name else _as_variable(column, filled),
                }
            )
    return columns


def _as_variable(column: Column, filled: list[str]) -> ProposedVariable | None:
    """None for a column that is read already, or that may hold names or free text."""
    given = [cell for cell in filled if not cells.is_missing(cell)]
    held = list(dict.fromkeys(given))
    if column.name or not held or column.header in RESULTS:
        return None
    header, visit = split_visit(column.header)
    label, unit = header, ""
    if with_unit := re.fullmatch(r"(.+?) *[(\[](.+)[)\]]", header):
        label, unit = with_unit.groups()
    if variable_names.fault_of_label(label, Variable.Level.PATIENT, ()):
        return None
    numbers = 0
    for cell in held:
        with suppress(cells.BadCell):
            cells.number(cell)
            numbers += 1
    categories = []
    if 2 * numbers <= len(held):
        categories = sorted({cell.casefold(): cell for cell in reversed(held)}.values())
    never_repeats = len(categories) == len(given) >= _FEWEST_TO_JUDGE
    if len(categories) > MOST_CATEGORIES or never_repeats:
        return None
    return {"label": label, "unit": unit, "visit": visit, "categories": categories}
