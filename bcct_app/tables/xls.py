"""Excel 97–2003 workbooks (.xls), read as text, the way that their cells are shown."""

import io
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from bcct_app.tables import encodings, limits
from bcct_app.tables.cells import NO_RESULT
from bcct_app.tables.limits import SAVE_AS, Unreadable, WrongEncoding
from bcct_app.tables.number_formats import cell_text
from bcct_app.tables.sheets import Formulas, Layout, Merge, SparseRows

KIND = "an Excel 97–2003 workbook"
_CONTAINER = b"\xd0\xcf\x11\xe0"
# Excel 4 and earlier, as some statistics programs still write it, had no container.
SIGNATURE = re.compile(_CONTAINER + rb"|\x09[\0\x02\x04\x08][\x04\x06\x08\x10]\0")
# A cell takes as few as 6 bytes here, and about 30 in the XML of an .xlsx.
_WORK_PER_BYTE = 2
_FIRST_UNICODE_VERSION = 80  # Excel 97.
_FORMULA_RECORD, _END_RECORD = 0x0006, 0x000A
_CALCULATE_ON_LOAD = 0x0002
# The usual library for writing this format saves empty text with every formula, and signs so.
_EMPTY_TEXT = b"\x03\0\0\0\0\0\xff\xff"
_XLWT_AUTHOR = (0x005C, b"None".ljust(112))


def unpacked_size(content: bytes) -> int:
    return _WORK_PER_BYTE * len(content)


@contextmanager
def sheets(content: bytes, encoding: str = "") -> Iterator[list["Sheet"]]:
    """`encoding` matters only before Excel 97."""
    if content.startswith(_CONTAINER):
        _check_container(content)
    try:
        book = _open(content, encoding)
        if book.codepage is None and not encoding:  # xlrd would take it for Latin-1.
            book = _open(content, encodings.WESTERN)
        with book:
            yield [Sheet(book, index) for index in range(book.nsheets)]
    except UnicodeError as error:
        raise WrongEncoding(
            "The workbook's text could not be read. Open it in Excel and save it again, or, if "
            "it is from before Excel 97, choose its encoding (--encoding on the command line)."
        ) from error


def _open(content: bytes, encoding: str) -> Any:
    import xlrd

    try:
        return xlrd.open_workbook(
            file_contents=content,
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
            encoding_override=encoding or None,
            logfile=io.StringIO(),  # It would print its remarks among a command's results.
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise Unreadable(limits.HAS_PASSWORD) from None
        raise


class Sheet:
    def __init__(self, book: Any, index: int) -> None:
        self.name: str = book.sheet_names()[index]
        self.is_visible: bool = not book._sheet_visibility[index]
        self.encoding = ""
        if book.biff_version < _FIRST_UNICODE_VERSION:
            self.encoding = encodings.canonical(book.encoding)
        self._book = book
        self._index = index

    def opening(self) -> SparseRows:
        sheet = self._book.sheet_by_index(self._index)
        if self._book.on_demand:  # Or the book would hold every sheet that was looked at.
            self._book.unload_sheet(self._index)
        return self._rows(sheet)

    def rows(self, layout: Layout) -> SparseRows:
        sheet = self._book.sheet_by_index(self._index)
        for top, below, left, beyond in sheet.merged_cells:
            layout.merges[top + 1].append(Merge(left, beyond - 1, below))
        for column, about in sheet.colinfo_map.items():
            if about.hidden:
                layout.hidden_columns.add(column)
        no_result = self._formulas_without_results()
        for number, texts in self._rows(sheet):
            for column in no_result.get(number, ()):
                texts[column] = NO_RESULT
            about = sheet.rowinfo_map.get(number - 1)
            if texts and about and about.hidden:
                layout.hidden_rows += 1
            yield number, texts

    def _rows(self, sheet: Any) -> SparseRows:
        for row in range(sheet.nrows):
            texts = {}
            for column, value in enumerate(sheet.row_values(row)):
                if value != "":
                    texts[column] = self._text(sheet.cell(row, column))
            yield row + 1, texts

    def _text(self, cell: Any) -> str:
        import xlrd

        if cell.ctype == xlrd.XL_CELL_TEXT:
            return cell.value
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code.get(cell.value, "#VALUE!")
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return cell_text(bool(cell.value))
        number_format = self._book.format_map.get(self._book.xf_list[cell.xf_index].format_key)
        code = getattr(number_format, "format_str", None) or "General"
        if cell.ctype != xlrd.XL_CELL_DATE:
            return cell_text(cell.value, code)
        try:
            moment = xlrd.xldate_as_datetime(cell.value, self._book.datemode)
            return cell_text(moment.time() if 0 <= cell.value < 1 else moment)
        except (OverflowError, ValueError):
            return "#VALUE!"

    def _formulas_without_results(self) -> dict[int, list[int]]:
        """The columns of each row. xlrd gives what is saved with a formula, and no sign of one."""
        if self._book.biff_version < _FIRST_UNICODE_VERSION:
            return {}
        formulas = Formulas()
        is_by_xlwt = _XLWT_AUTHOR in _records(self._book.mem, self._book.base)
        for code, record in _records(self._book.mem, self._book._sh_abs_posn[self._index]):
            if code != _FORMULA_RECORD:
                continue
            row, column, _, result, flags = struct.unpack_from("<HHH8sH", record)
            if result == _EMPTY_TEXT and is_by_xlwt:
                formulas.with_nothing.append((row + 1, column))
            elif any(result):
                formulas.calculated_columns.add(column)
            elif flags & _CALCULATE_ON_LOAD:
                formulas.with_zero.append((row + 1, column))
        return formulas.without_results(zero_is_doubtful=True)


def _records(stream: bytes, position: int) -> Iterator[tuple[int, bytes]]:
    while True:
        code, length = struct.unpack_from("<HH", stream, position)
        if code == _END_RECORD:
            return
        position += 4 + length
        yield code, stream[position - length : position]


def _check_container(content: bytes) -> None:
    """Word's files, and an .xlsx with a password, come in the same kind of container."""
    from xlrd import compdoc

    container = compdoc.CompDoc(content, logfile=io.StringIO())
    if any(entry.name == "EncryptedPackage" for entry in container.dirlist):
        raise Unreadable(limits.HAS_PASSWORD)
    books = [entry for entry in container.dirlist if entry.name.lower() in ("workbook", "book")]
    if not books:
        raise Unreadable(f"This is an old Office file, but not a workbook. {SAVE_AS}")
    # xlrd would follow a short stream's sectors round a circle until memory ran out.
    for entry in books:
        if entry.tot_size < container.min_size_std_stream:
            sector, seen = entry.first_SID, set()
            while sector >= 0:
                if sector in seen:
                    raise ValueError("The sectors form a circle.")
                seen.add(sector)
                sector = container.SSAT[sector]
