"""Excel workbooks (.xlsx), read as text, the way that their cells are shown."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from bcct_app.tables import limits, xlsx_repairs
from bcct_app.tables.cells import NO_RESULT
from bcct_app.tables.number_formats import cell_text
from bcct_app.tables.sheets import Formulas, Layout, Merge, SparseRows

KIND = "an Excel workbook"
MAIN_PART = "xl/workbook.xml"

_ROW_END = re.compile(rb"</(?:\w+:)?row>")
_VALUE = re.compile(rb"</(?:\w+:)?(?:v|is)>")
_HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row [^>]*hidden="(?:1|true)"')
_COLUMNS = re.compile(rb"<(?:\w+:)?col ([^>]*)>")
_ATTRIBUTE = re.compile(rb'(\w+)="([^"]*)"')
_MERGE = re.compile(rb'mergeCell ref="([A-Z]+)(\d+):([A-Z]+)(\d+)"')
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >]")
# A formula's cell: its column, row, other attributes and saved result.
_RESULT = re.compile(
    rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"([^>]*)>\s*<(?:\w+:)?f\b[^>]*(?:/>|>[^<]*</[^>]*>)\s*'
    rb"(?:<(?:\w+:)?v ?/>|<(?:\w+:)?v>([^<]*)</[^>]*>)?\s*</(?:\w+:)?c>"
)
# Programs that write formulas but cannot calculate them leave this request, and 0 for each result.
_UNCALCULATED = re.compile(rb'fullCalcOnLoad="(?:1|true)"|calc(?:OnSave|Completed)="(?:0|false)"')


def unpacked_size(sizes: Mapping[str, int]) -> int:
    """From the size of each part. Refuses a workbook that would unpack to too much."""
    held = 0  # The bytes that openpyxl holds in memory. It streams the sheets.
    for name, size in sizes.items():
        if name.endswith((".xml", ".rels")) and not name.startswith("xl/worksheets/"):
            held += size
    limits.check_unpacked(sum(sizes.values()), held)
    return sum(sizes.values())


@contextmanager
def sheets(content: bytes) -> Iterator[list["Sheet"]]:
    import openpyxl

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        main_part = archive.read(MAIN_PART)
    if xlsx_repairs.is_strict(main_part):
        content = xlsx_repairs.repaired(content)
    options = {"read_only": True, "data_only": True, "keep_links": False}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # About features that it drops.
        try:
            book = openpyxl.load_workbook(io.BytesIO(content), **options)
        except (TypeError, ValueError, IndexError):  # It is stricter about styles than Excel is.
            book = openpyxl.load_workbook(io.BytesIO(xlsx_repairs.repaired(content)), **options)
        try:
            is_uncalculated = bool(_UNCALCULATED.search(main_part))
            yield [Sheet(sheet, is_uncalculated) for sheet in book.worksheets]
        finally:
            book.close()


class Sheet:
    def __init__(self, sheet: Any, is_uncalculated: bool) -> None:
        self.name: str = sheet.title
        self.is_visible: bool = sheet.sheet_state == "visible"
        self._sheet = sheet
        self._is_uncalculated = is_uncalculated

    def opening(self) -> SparseRows:
        # openpyxl's iter_rows would make up every empty cell and row before one that is styled.
        from openpyxl.cell.read_only import ReadOnlyCell
        from openpyxl.worksheet._reader import WorkSheetParser

        sheet, book = self._sheet, self._sheet.parent
        with sheet._get_source() as source:
            parser = WorkSheetParser(
                source,
                sheet._shared_strings,
                data_only=True,
                epoch=book.epoch,
                date_formats=book._date_formats,
                timedelta_formats=book._timedelta_formats,
            )
            for number, cells in parser.parse():
                texts = {}
                for cell in cells:
                    value = cell["value"]
                    if isinstance(value, str):
                        texts[cell["column"] - 1] = value.replace("_x000D_", "\r")
                    elif value is not None:
                        code = ReadOnlyCell(sheet, **cell).number_format
                        texts[cell["column"] - 1] = cell_text(value, code)
                yield number, texts

    def rows(self, layout: Layout) -> SparseRows:
        no_result = self._scan(layout)
        for number, texts in self.opening():
            for column in no_result.get(number, ()):
                texts[column] = NO_RESULT
            yield number, texts

    def _scan(self, layout: Layout) -> dict[int, list[int]]:
        """One quick pass over the XML, for what openpyxl's streaming reader does not tell.

        Returns the columns of each row whose formulas have no result.
        """
        formulas = Formulas()
        filled_rows, rest = 0, b""
        with self._sheet._get_source() as source:
            while block := source.read(limits.MEGABYTE):
                *whole_rows, rest = _ROW_END.split(rest + block)
                for row in whole_rows:
                    if _VALUE.search(row):
                        filled_rows += 1
                    if b"hidden=" in row:
                        layout.hidden_columns.update(_hidden_columns(row))
                        layout.hidden_rows += bool(_HIDDEN_ROW.search(row))
                    if _FORMULA.search(row):
                        _add_formulas(row, formulas)
                limits.check_rows(filled_rows - limits.OPENING_ROWS)
                rest = rest[-8 * limits.MEGABYTE :]
        for left, top, right, bottom in _MERGE.findall(rest):
            layout.merges[int(top)].append(Merge(_column(left), _column(right), int(bottom)))
        return formulas.without_results(zero_is_doubtful=self._is_uncalculated)


def _add_formulas(row: bytes, formulas: Formulas) -> None:
    for letters, number, attributes, result in _RESULT.findall(row):
        if result in (b"0", b"0.0"):
            formulas.with_zero.append((int(number), _column(letters)))
        elif result:
            formulas.calculated_columns.add(_column(letters))
        elif b't="str"' not in attributes:  # Empty text is a result.
            formulas.with_nothing.append((int(number), _column(letters)))


def _hidden_columns(xml: bytes) -> Iterator[int]:
    for element in _COLUMNS.findall(xml):
        attributes = dict(_ATTRIBUTE.findall(element))
        if attributes.get(b"hidden") in (b"1", b"true"):
            first = max(int(attributes[b"min"]), 1)
            last = min(int(attributes.get(b"max", first)), limits.MOST_COLUMNS)
            yield from range(first - 1, last)


def _column(letters: bytes) -> int:
    from openpyxl.utils import column_index_from_string

    return column_index_from_string(letters.decode()) - 1
