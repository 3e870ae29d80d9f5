"""Writing tables in which text stays text, in a spreadsheet and when we read it again."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from datetime import date
from functools import lru_cache
from typing import IO, Any

from bcct_app.tables import cells

Row = Sequence[str | float | date | None]

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def csv_lines(rows: Iterable[Row], *, is_data: bool = True) -> Iterator[str]:
    """An apostrophe goes before any text that a spreadsheet would run, such as `=see letter`.

    In data, it also goes before text that an import would misread, such as `missing`.
    """
    # Most text, such as a grade or a surgeon, comes again and again.
    needs_guard = lru_cache(cells.needs_guard if is_data else _is_formula)
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    for row in rows:
        writer.writerow(_for_csv(row, needs_guard))
        yield buffer.getvalue()
        buffer.seek(0)
        buffer.truncate()


def write_workbook(
    file: IO[bytes],
    headers: Sequence[str],
    rows: Iterable[Row],
    *,
    title: str,
    text_columns: Collection[str] = (),
    choices: Mapping[str, Sequence[str]] | None = None,
    verbatim: bool = False,
    codebook: Sequence[Row] = (),
) -> None:
    """One sheet. `text_columns` keep leading zeros typed later; `choices` are offered as lists.

    `verbatim` is for cells copied from a file, which should be read again just as they were.
    A `codebook`, with its header first, goes on a second sheet.
    """
    import openpyxl
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet(title)
    sheet.freeze_panes = "B2"
    for number, header in enumerate(headers, 1):
        letter = get_column_letter(number)
        sheet.column_dimensions[letter].width = max(12, len(header) + 3)
        if header in text_columns:
            sheet.column_dimensions[letter].number_format = "@"
        if choices and header in choices:
            listed = f'"{",".join(choices[header])}"'
            rule = DataValidation("list", formula1=listed, sqref=f"{letter}2:{letter}1048576")
            sheet.data_validations.append(rule)

    def cell(value: Any, font: Any = None) -> Any:
        if isinstance(value, float) and float(f"{value:.16g}") != value:
            # openpyxl writes 16 digits, and this number needs 17 to come back unchanged.
            exact = WriteOnlyCell(sheet, repr(value))
            exact.data_type = "n"
            return exact
        if not isinstance(value, str):
            return value
        if not value:
            return None
        if not verbatim:
            value = _for_workbook(value)
        text = _NOT_XML.sub("\ufffd", value)
        made = WriteOnlyCell(sheet, text.replace("\r", "_x000D_"))
        made.data_type, made.number_format = "s", "@"
        if font:
            made.font = font
        return made

    sheet.append([cell(header, Font(bold=True)) for header in headers])
    for row in rows:
        sheet.append([cell(value) for value in row])
    if codebook:
        second = book.create_sheet("Codebook")
        for letter in "AB":
            second.column_dimensions[letter].width = 40
        second.append([cell(header, Font(bold=True)) for header in codebook[0]])
        for row in codebook[1:]:
            second.append([cell(value) for value in row])
    book.save(file)


def _is_formula(text: str) -> bool:
    return text.startswith(cells.FORMULA_STARTS)


def _for_csv(row: Row, needs_guard: Callable[[str], bool]) -> Row:
    written = []
    for value in row:
        if value is None:
            pass
        elif isinstance(value, float):
            if value.is_integer():
                value = repr(value).removesuffix(".0")
        elif isinstance(value, str) and needs_guard(value):
            value = f"'{value}"
        written.append(value)
    return written


def _for_workbook(text: str) -> str:
    """A workbook marks a cell as text, so a formula needs no apostrophe."""
    if cells.is_special(text) or (text[0] == "'" and cells.needs_guard(text)):
        return f"'{text}"
    return text
