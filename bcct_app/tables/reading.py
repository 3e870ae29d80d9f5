"""Finding the table in a file: its format, sheet, separator and header."""

import re
from collections import Counter
from typing import Any

from bcct_app.tables import delimited, encodings, limits, workbooks
from bcct_app.tables.delimited import SEPARATORS
from bcct_app.tables.header_rows import Recognise, most_known_names, opening_rows, table_of
from bcct_app.tables.limits import SAVE_AS, Unreadable
from bcct_app.tables.table import Table

_ZIP = b"PK\x03\x04"
_OTHER_FORMATS = {
    rb"\xd0\xcf\x11\xe0": "This is an old Excel file (.xls), or a workbook with a password. "
    "Open it in Excel, and remove any password.",
    rb"\$FL[23]": "This is an SPSS file (.sav). Open it in SPSS, and export value labels.",
    rb"%PDF": "This is a PDF, whose tables cannot be read reliably. Find the spreadsheet that it "
    "was made from.",
    rb"<stata_dta>": "This is a Stata file. Open it in Stata.",
    rb"\x1f\x8b|7z\xbc\xaf|Rar!": "This is a compressed file. Unpack the table in it.",
    rb"\x89PNG|\xff\xd8\xff": "This is a picture. Type its table into a spreadsheet.",
    rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)": "This is a web page or an XML file, "
    "whatever its name says. Open it in Excel.",
}


class SeveralSheets(Unreadable):
    def __init__(self, message: str, names: list[str]) -> None:
        super().__init__(f"{message} Its sheets are: {', '.join(names)}.")
        self.names = names


def read_table(
    content: bytes,
    *,
    recognise: Recognise = lambda _: "",
    sheet: str = "",
    encoding: str = "",
    header_row: int | None = None,
) -> Table:
    """Raises Unreadable, or SeveralSheets where the caller has to name one.

    `header_row` is numbered as in a spreadsheet. It is found if None, and 0 says there is none.
    """
    if header_row is not None and header_row < 0:
        raise Unreadable("The header's row is a number from 1, or 0 if the file has no header.")
    limits.check_size(len(content))
    if content.startswith(_ZIP):
        return _read_workbook(content, recognise, sheet, header_row)
    for signature, advice in _OTHER_FORMATS.items():
        if re.match(signature, content[:200]):
            raise Unreadable(f"{advice} {SAVE_AS}")
    return _read_text(content, recognise, encoding, header_row)


def unpacked_size(content: bytes) -> int:
    """A quick measure of the work of reading it, which refuses a file that is too large."""
    limits.check_size(len(content))
    if content.startswith(_ZIP):
        return workbooks.unpacked_size(content)
    return len(content)


def _read_text(content: bytes, recognise: Recognise, chosen: str, header_row: int | None) -> Table:
    text, encoding = encodings.decode(content, chosen)
    declared, text = delimited.declared_separator(text)

    def fit(separator: str) -> tuple[int, int]:
        opening = opening_rows(delimited.rows(text[:100_000], separator, strict=False))
        lengths = Counter(len(cells) for _, cells in opening if len(cells) > 1)
        return most_known_names(opening, recognise), max(lengths.values(), default=0)

    separator = declared or max(SEPARATORS, key=fit)
    table, _ = table_of(delimited.rows(text, separator), recognise, header_row)
    table.form = f"{encodings.title(encoding)} text with {SEPARATORS[separator]} between the cells"
    table.encoding, table.is_encoding_detected = encoding, not chosen
    table.separator = separator
    return table


def _read_workbook(
    content: bytes, recognise: Recognise, name: str, header_row: int | None
) -> Table:
    with workbooks.sheets(content) as sheets:
        name = _named_sheet(name, list(sheets)) if name else _likely_sheet(sheets, recognise)
        layout = workbooks.layout(sheets[name])
        rows = workbooks.rows(sheets[name], layout)
        table, above_row = table_of(rows, recognise, header_row)
    table.form = f"Sheet “{name}” of an Excel workbook"
    table.hidden_columns = layout.hidden_columns
    for first, last in layout.across.get(above_row, ()):
        last = min(last, len(table.headers))
        table.above += [""] * (last - len(table.above))
        table.above[first:last] = table.above[first - 1 : first] * (last - first)
    table.sheet, table.sheets, table.hidden_rows = name, list(sheets), layout.hidden_rows
    # A workbook does not store empty cells, so a column without a header shows only in the rows.
    table.widen()
    return table


def _named_sheet(name: str, names: list[str]) -> str:
    for each in names:
        if each.strip().casefold() == name.strip().casefold():
            return each
    raise SeveralSheets(f"The workbook has no sheet called “{name}”.", names)


def _likely_sheet(sheets: dict[str, Any], recognise: Recognise) -> str:
    filled, recognised = [], []
    for name, sheet in sheets.items():
        if sheet.sheet_state != "visible":
            continue
        opening = opening_rows(workbooks.rows(sheet, workbooks.Layout()))
        if len(opening) > 1:
            filled.append(name)
            if most_known_names(opening, recognise) > 1:
                recognised.append(name)
    likely = recognised or filled
    if len(likely) > 1:
        raise SeveralSheets("More than one sheet of the workbook holds a table.", list(sheets))
    return (likely or list(sheets))[0]
