"""BCCT.core's two files, which name no patient: its export, and its raw database."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from bcct_app.clinical import landmarks
from bcct_app.clinical.measures import MEASURES, Family
from bcct_app.spreadsheets.columns import AREAS, EXACT, LENGTHS, Column
from bcct_app.tables import Table

_DISTANCES = [name for name, measure in MEASURES.items() if measure.family is Family.HISTOGRAM]
SCAR_DISTANCES = tuple(name for name in _DISTANCES if name.startswith("s"))

_FILE_NAME = "Image Filename"
_EXPORTED = {
    "Author": "operator",
    "Subjective Evaluation": "grade",
    "Objective Evaluation": "bcct_core_grade",
}
_MOST_FOLDERS = 4


def _database_headers() -> list[str]:
    sizes = ["bra", "lbc", "unr", "bce", "bcd", "bad", "bod"]
    headers = [f"{MEASURES[name].label} ({MEASURES[name].unit})" for name in sizes]
    headers += [MEASURES[f"p{name}"].label for name in sizes]
    headers += [MEASURES[name].label for name in _DISTANCES]
    headers += ["bcct_core_grade (1=excellent)", "scale_cm"]
    points = []
    for contour in landmarks.CONTOURS:
        points += [f"{contour}_{number}" for number in range(1, landmarks.KNOTS + 1)]
    for point in (*points, "notch", "scale_mark", "image_left_nipple", "image_right_nipple"):
        headers += [f"{point}_x", f"{point}_y"]
    return headers


_DATABASE_HEADERS = _database_headers()
_NUMBER = rb"(?> ?(?:NaN|[\d.,eE+-]*) ?)"
_DATABASE_LINE = re.compile(
    rb"(?:\xef\xbb\xbf)?[\r\n]*(?=[\d.])(?:%s;){%d}%s;?(?:[\r\n]|$)"
    % (_NUMBER, len(_DATABASE_HEADERS) - 1, _NUMBER)
)


def is_database(content: bytes) -> bool:
    """Whether the file starts with a line of 108 numbers between semicolons."""
    return bool(_DATABASE_LINE.match(content))


def with_identifiers(headless: Table, prefix: str) -> Table:
    """The database under headers, with each row's number as its patient."""
    spare = [""] * (len(headless.headers) - len(_DATABASE_HEADERS))
    return headless.with_cells(
        [*_DATABASE_HEADERS, *spare, "patient_id"],
        lambda number, row: [*row, f"{prefix}{number:04}"],
    )


def is_export(table: Table) -> bool:
    return {_FILE_NAME, "Objective Evaluation", "LBC Value"} <= {*table.headers}


def with_parts_of_file_names(table: Table) -> Table:
    """A column is added for each part, so that any can be chosen as the patient or the visit."""
    place = table.headers.index(_FILE_NAME)
    depth = max(len(_path(row[place])) - 1 for _, row in islice(table, 100))
    depth = min(depth, _MOST_FOLDERS)
    parts = [*(f"folder {level}" for level in range(depth, 0, -1)), "name", "start of name"]

    def split(number: int, row: list[str]) -> list[str]:
        *folders, file = [""] * depth + _path(row[place])
        name = re.sub(r"\.[A-Za-z]{3,4}$", "", file)
        start = re.sub(r"(?<=.)[ _.-][^ _.-]*$", "", name)
        return [*row, *folders[len(folders) - depth :], name, start]

    return table.with_cells([*table.headers, *(f"{_FILE_NAME}: {part}" for part in parts)], split)


def is_file_name(column: Column, table: Table) -> bool:
    """The whole of it, or a part."""
    return column.header.partition(": ")[0] == _FILE_NAME and is_export(table)


def name_exported(columns: Sequence[Column]) -> list[Column]:
    """In another file, an "Author" could be anyone. The export gives no units, but has but one."""
    named = []
    for column in columns:
        if column.header in _EXPORTED:
            column = replace(column, name=_EXPORTED[column.header], certainty=EXACT)
        elif column.name in (*LENGTHS, *AREAS):
            column = replace(column, marks={"length_unit": "cm", **column.marks})
        named.append(column)
    return named


def _path(cell: str) -> list[str]:
    return re.split(r"[/\\]+", cell)
