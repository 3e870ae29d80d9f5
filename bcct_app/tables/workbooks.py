"""Excel workbooks, read as text, the way that their cells are shown."""

import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, time
from typing import Any

from bcct_app.tables import limits
from bcct_app.tables.limits import SAVE_AS, Unreadable
from bcct_app.tables.number_formats import shown

# Stands for a formula whose result was not saved, which would otherwise pass for an empty cell.
NO_RESULT = "#FORMULA!"

_ROW_END = re.compile(rb"</(?:\w+:)?row>")
_VALUE = re.compile(rb"</(?:\w+:)?(?:v|is)>")
_HIDDEN = re.compile(rb'<(?:\w+:)?row [^>]*hidden="(?:1|true)"')
_MERGE = re.compile(rb'mergeCell ref="([A-Z]+)(\d+):([A-Z]+)(\d+)"')
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >]")
_NO_RESULT = re.compile(
    rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"(?![^>]*t="str")[^>]*><(?:\w+:)?f\b[^>]*(?:/>|>[^<]*</[^>]*>)'
    rb"(?:<(?:\w+:)?v ?/>|<(?:\w+:)?v></[^>]*>)?</(?:\w+:)?c>"
)


@dataclass
class Layout:
    """What openpyxl's streaming reader does not tell about a sheet. Keys are row numbers."""

    filled_rows: int = 0
    hidden_rows: int = 0
    # The column and last row of each merged cell that starts in a row.
    merges: dict[int, list[tuple[int, int]]] = field(default_factory=lambda: defaultdict(list))
    across: dict[int, list[tuple[int, int]]] = field(default_factory=lambda: defaultdict(list))
    hidden_columns: set[int] = field(default_factory=set)
    no_result: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))


def unpacked_size(content: bytes) -> int:
    """Refuses what is not a workbook, or would unpack to too much."""
    with _as_unreadable(), zipfile.ZipFile(io.BytesIO(content)) as archive:
        sizes = {part.filename: part.file_size for part in archive.infolist()}
    if "xl/workbook.xml" not in sizes:
        raise Unreadable(
            "This is not an .xlsx workbook. It may be an OpenDocument, Numbers, .xlsb, Word or "
            f"zip file. Open the table in a spreadsheet program. {SAVE_AS}"
        )
    held = 0  # The bytes that openpyxl holds in memory. It streams the sheets.
    for name, size in sizes.items():
        if name.endswith((".xml", ".rels")) and not name.startswith("xl/worksheets/"):
            held += size
    if sum(sizes.values()) > limits.MOST_UNPACKED_BYTES or held > limits.MOST_HELD_BYTES:
        most_unpacked = limits.MOST_UNPACKED_BYTES // limits.MEGABYTE
        most_held = limits.MOST_HELD_BYTES // limits.MEGABYTE
        raise Unreadable(
            f"Unpacked, the workbook is larger than {most_unpacked} MB, "
            f"or holds over {most_held} MB of text. "
            "Save the one sheet as CSV, or split it."
        )
    return sum(sizes.values())


@contextmanager
def sheets(content: bytes) -> Iterator[dict[str, Any]]:
    """The workbook's sheets by name."""
    import openpyxl

    unpacked_size(content)
    with _as_unreadable(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # About features that it drops.
        book = openpyxl.load_workbook(
            io.BytesIO(content), read_only=True, data_only=True, keep_links=False
        )
        try:
            yield {sheet.title: sheet for sheet in book.worksheets}
        finally:
            book.close()


def layout(sheet: Any) -> Layout:
    """One quick pass over the sheet's XML, which also refuses too many rows before any is read."""
    from openpyxl.utils import column_index_from_string

    found, rest = Layout(), b""
    with sheet._get_source() as source:
        while block := source.read(limits.MEGABYTE):
            for column in re.findall(rb'<(?:\w+:)?col [^>]*hidden="(?:1|true)"[^>]*>', block):
                bounds = dict(re.findall(rb'(min|max)="(\d{1,5})"', column))
                found.hidden_columns.update(range(int(bounds[b"min"]) - 1, int(bounds[b"max"])))
            *whole_rows, rest = _ROW_END.split(rest + block)
            for row in whole_rows:
                if _VALUE.search(row):
                    found.filled_rows += 1
                if b"hidden=" in row and _HIDDEN.search(row):
                    found.hidden_rows += 1
                if not _FORMULA.search(row):
                    continue
                for letters, number in _NO_RESULT.findall(row):
                    found.no_result[int(number)].append(column_index_from_string(letters.decode()))
            limits.check_rows(found.filled_rows - limits.OPENING_ROWS)
            rest = rest[-8 * limits.MEGABYTE :]
    for letters, first, right, last in _MERGE.findall(rest):
        found.merges[int(first)].append((column_index_from_string(letters.decode()), int(last)))
        columns = (
            column_index_from_string(letters.decode()),
            column_index_from_string(right.decode()),
        )
        found.across[int(first)].append(columns)
    return found


def rows(sheet: Any, layout: Layout) -> Iterator[tuple[int, list[str]]]:
    """A cell merged down several rows counts in each of them, as it does to the eye."""
    sheet.reset_dimensions()  # Some programs state them wrongly, which would cut rows off.
    merged: dict[int, tuple[int, str]] = {}
    for number, row in enumerate(sheet.iter_rows(), 1):
        cells = [_text(cell) for cell in row]
        for column in layout.no_result.get(number, ()):
            _put(cells, column, NO_RESULT)
        if any(cells):
            for column, (last, text) in merged.items():
                if number <= last:
                    _put(cells, column, text)
        for column, last in layout.merges.get(number, ()):
            text = cells[column - 1] if column <= len(cells) else ""
            merged[column] = (last, text)
        while cells and not cells[-1]:
            cells.pop()
        yield number, cells


def _put(cells: list[str], column: int, text: str) -> None:
    cells += [""] * (column - len(cells))
    cells[column - 1] = text


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return value.replace("_x000D_", "\r")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return shown(value, cell.number_format)
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return str(value)


@contextmanager
def _as_unreadable() -> Iterator[None]:
    try:
        yield
    except Unreadable:
        raise
    except Exception as error:  # A damaged archive fails in openpyxl in any number of ways.
        raise Unreadable(
            "The workbook is damaged or incomplete. Open it in Excel and save it again."
        ) from error
