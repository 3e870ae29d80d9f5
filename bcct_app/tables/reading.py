"""Finding the table in a file: its format, sheet, separator and header."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest
from typing import Any

from bcct_app.tables import delimited, limits, workbooks
from bcct_app.tables.cells import is_missing
from bcct_app.tables.delimited import SAVE_AS, SEPARATORS
from bcct_app.tables.limits import Unreadable

Rows = Iterable[tuple[int, list[str]]]
# What a header means to the caller, or "" if nothing.
Recognise = Callable[[str], str]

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
_UNIT = re.compile(r"[(\[]?\s*([cm]m\^?[2²]?|%|[01]\s*[-–]\s*[34]|[dmy]+([./-][dmy]+){2})\s*[)\]]?")


class SeveralSheets(Unreadable):
    def __init__(self, message: str, names: list[str]) -> None:
        super().__init__(f"{message} Its sheets are: {', '.join(names)}.")
        self.names = names


@dataclass
class Table:
    """Every cell is text, without the spaces around it. Blank rows are left out."""

    headers: list[str]
    form: str  # How it was saved, in words.
    titles: list[str]  # The rows above the header.
    sheet: str = ""
    sheets: list[str] = field(default_factory=list)
    hidden_rows: int = 0
    separator: str = ""  # A workbook has none, and its cells cannot slip out of their columns.
    # Rows are kept joined: as lists they would take ten times the memory.
    _rows: list[tuple[int, str]] = field(default_factory=list, repr=False)

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        """Each row's number as a spreadsheet shows it, and a cell for every header at least."""
        width = len(self.headers)
        for number, joined in self._rows:
            cells = joined.split("\0")
            yield number, cells + [""] * (width - len(cells))

    def misaligned(self, needed: int) -> dict[int, int]:
        """The rows whose cells may have slipped, with the number of cells that each has.

        Some programs end every row with a separator, and some drop empty cells from the end.
        The second is believed only where the first `needed` columns are all there.
        """
        width = len(self.headers)
        if not self.separator:
            return {}
        # By row: its number of cells, and that number without the empty cells at its end.
        shapes = {}
        for number, joined in self._rows:
            shapes[number] = (joined.count("\0") + 1, joined.rstrip("\0").count("\0") + 1)
        lengths = {length for length, _ in shapes.values()}
        drops_empty_cells = all(length == filled for length, filled in shapes.values())
        is_regular = len(lengths) == 1 or drops_empty_cells
        misaligned = {}
        for number, (length, filled) in shapes.items():
            if length == width or filled == 1:  # A row of one cell is a footnote.
                continue
            if is_regular and needed <= length and filled <= width:
                continue
            misaligned[number] = length
        return misaligned


def read_table(content: bytes, *, recognise: Recognise = lambda _: "", sheet: str = "") -> Table:
    """Raises Unreadable, or SeveralSheets where the caller has to name one."""
    limits.check_size(len(content))
    if content.startswith(_ZIP):
        return _read_workbook(content, recognise, sheet)
    for signature, advice in _OTHER_FORMATS.items():
        if re.match(signature, content[:200]):
            raise Unreadable(f"{advice} {SAVE_AS}")
    return _read_text(content, recognise)


def unpacked_size(content: bytes) -> int:
    """A quick measure of the work of reading it, which refuses a file that is too large."""
    limits.check_size(len(content))
    if content.startswith(_ZIP):
        return workbooks.unpacked_size(content)
    return len(content)


def _read_text(content: bytes, recognise: Recognise) -> Table:
    text, encoding = delimited.decode(content)
    declared, text = delimited.declared_separator(text)

    def fit(separator: str) -> tuple[int, int]:
        opening = _opening(delimited.rows(text[:100_000], separator, strict=False))
        lengths = Counter(len(cells) for _, cells in opening if len(cells) > 1)
        return _most_known_names(opening, recognise), max(lengths.values(), default=0)

    separator = declared or max(SEPARATORS, key=fit)
    form = f"{encoding} text with {SEPARATORS[separator]} between the cells"
    table = _table(delimited.rows(text, separator), recognise, form)
    table.separator = separator
    return table


def _read_workbook(content: bytes, recognise: Recognise, name: str) -> Table:
    with workbooks.sheets(content) as sheets:
        name = _named_sheet(name, list(sheets)) if name else _likely_sheet(sheets, recognise)
        layout = workbooks.layout(sheets[name])
        rows = workbooks.rows(sheets[name], layout)
        table = _table(rows, recognise, f"Sheet “{name}” of an Excel workbook")
    table.sheet, table.sheets, table.hidden_rows = name, list(sheets), layout.hidden_rows
    # A workbook does not store empty cells, so a column without a header shows only in the rows.
    width = max(joined.count("\0") + 1 for _, joined in table._rows)
    table.headers += [""] * (width - len(table.headers))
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
        opening = _opening(workbooks.rows(sheet, workbooks.Layout()))
        if len(opening) > 1:
            filled.append(name)
            if _most_known_names(opening, recognise) > 1:
                recognised.append(name)
    likely = recognised or filled
    if len(likely) > 1:
        raise SeveralSheets("More than one sheet of the workbook holds a table.", list(sheets))
    return (likely or list(sheets))[0]


def _table(rows: Rows, recognise: Recognise, form: str) -> Table:
    filled = _filled(rows)
    opening = list(islice(filled, limits.OPENING_ROWS))
    if not opening:
        raise Unreadable("The file is empty.")
    start = _header_position([cells for _, cells in opening], recognise)
    above, below = opening[:start], opening[start + 1 :]
    _, header = opening[start]
    headers = header
    if above:
        headers = _joined(above[-1][1], header, recognise)
    if below and _is_row_of_units(below[0][1], headers):
        _, units = below.pop(0)
        headers = _with_units(headers, units)
    table = Table(headers, form, titles=[" ".join(cells).strip() for _, cells in above])
    for number, cells in chain(below, filled):
        if cells != header:  # Files joined end to end repeat the header.
            table._rows.append((number, "\0".join(cells)))
            limits.check_rows(len(table))
    if not table:
        raise Unreadable("The file has no rows below its header.")
    return table


def _joined(uppers: list[str], lowers: list[str], recognise: Recognise) -> list[str]:
    """The row above may be a title, or half of the header: "Surgery" over "Date" is one name."""
    has_names = _known_names(uppers, recognise)
    if not has_names:
        uppers = uppers[: len(lowers)]
    headers = []
    for upper, lower in zip_longest(uppers, lowers, fillvalue=""):
        both = f"{upper} {lower}"
        if upper and lower and recognise(both):
            headers.append(both)
        elif has_names and not lower:
            headers.append(upper)
        else:
            headers.append(lower)
    return headers


def _with_units(names: list[str], units: list[str]) -> list[str]:
    headers = []
    for name, unit in zip_longest(names, units, fillvalue=""):
        if _adds_nothing(unit, name):
            headers.append(name)
        else:
            headers.append(f"{name} ({unit.strip('()[]')})")
    return headers


def _filled(rows: Rows) -> Iterator[tuple[int, list[str]]]:
    for number, cells in rows:
        cells = [cell.strip() for cell in cells]
        if any(cells):
            limits.check_columns(len(cells))
            yield number, cells


def _opening(rows: Rows) -> list[tuple[int, list[str]]]:
    return list(islice(_filled(rows), limits.OPENING_ROWS))


def _known_names(cells: list[str], recognise: Recognise) -> int:
    return len({recognise(cell) for cell in cells if cell} - {""})


def _most_known_names(opening: Rows, recognise: Recognise) -> int:
    return max((_known_names(cells, recognise) for _, cells in opening), default=0)


def _header_position(opening: list[list[str]], recognise: Recognise) -> int:
    """The row with the most names that we know; failing that, the first that is nearly full."""
    scores = [_known_names(cells, recognise) for cells in opening]
    if max(scores) > 1:
        return scores.index(max(scores))
    counts = [sum(map(bool, cells)) for cells in opening]
    return next(place for place, count in enumerate(counts) if count > 0.7 * max(counts))


def _is_row_of_units(cells: list[str], headers: list[str]) -> bool:
    own = [cell for cell, header in zip(cells, headers, strict=False) if cell not in ("", header)]
    units = [cell for cell in own if _UNIT.fullmatch(cell.lower())]
    has_numbers = any(re.search(r"\d", cell) for cell in own if cell not in units)
    return bool(units) and not has_numbers


def _adds_nothing(unit: str, header: str) -> bool:
    """A dash or "n/a" says that the column has no unit."""
    unit = unit.strip("()[]")
    return is_missing(unit) or bool(re.search(rf"(?<![a-z]){re.escape(unit)}\W*$", header, re.I))
