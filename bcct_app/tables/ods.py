"""OpenDocument spreadsheets (.ods), read as text, the way that their cells are shown.

The XML is streamed here because the libraries for this format either build the whole document in
memory, or drop the number formats that make 7 the identifier 0007.
"""

import io
import re
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import chain, pairwise
from typing import Literal
from xml.etree.ElementTree import Element, XMLPullParser

from bcct_app.tables import limits, ods_cells
from bcct_app.tables.limits import Unreadable
from bcct_app.tables.ods_styles import TABLE, Styles
from bcct_app.tables.sheets import Layout, Merge, SparseRows

KIND = "an OpenDocument spreadsheet"
_CONTENT = "content.xml"
_MEDIA_TYPE = b"application/vnd.oasis.opendocument.spreadsheet"
_STYLES, _MANIFEST = "styles.xml", "META-INF/manifest.xml"
# Its XML is about this much wordier than that of an .xlsx.
_BYTES_PER_WORK = 3
_BLOCK = 16_384

_ROOT = re.compile(rb"<(?:\w+:)?document-content\b[^>]*>")
_SHEET = re.compile(rb"<(?:\w+:)?table\s[^>]*?(?<![\w-])name=")
_ROW = re.compile(rb"<(?:\w+:)?table-row[\s>/]")
_FILLED = re.compile(rb"""value=["'][^"']|formula=|[^>\s]\s*</|</(?:\w+:)?span>""")
_ROW_REPEATS = re.compile(rb"""number-rows-repeated=["'](\d+)""")
_CELL = re.compile(rb"<(?:\w+:)?(?:covered-)?table-cell[\s>/]")
_CELL_REPEATS = re.compile(rb"""number-columns-repeated=["'](\d+)""")


def is_spreadsheet(content: bytes, sizes: Mapping[str, int]) -> bool:
    if "mimetype" not in sizes:
        return False
    with zipfile.ZipFile(io.BytesIO(content)) as archive, archive.open("mimetype") as part:
        return part.read(len(_MEDIA_TYPE)) == _MEDIA_TYPE


def unpacked_size(content: bytes, sizes: Mapping[str, int]) -> int:
    """Refuses a spreadsheet that would unpack to too much, or that has a password."""
    held = sizes.get(_STYLES, 0) + sizes.get(_MANIFEST, 0)
    limits.check_unpacked(sum(sizes.values()), held)
    if b"encryption-data" in _part(content, _MANIFEST):
        raise Unreadable(limits.HAS_PASSWORD)
    size = sizes[_CONTENT]
    if size < 4 * limits.MEGABYTE:  # One that looks small may repeat a cell a million times.
        xml = _part(content, _CONTENT)
        size += sum(repeated for _, repeated in _filled_rows(xml, 0, len(xml)))
    return (size + held) // _BYTES_PER_WORK


@contextmanager
def sheets(content: bytes) -> Iterator[list["Sheet"]]:
    xml = _part(content, _CONTENT)
    root = next(_ROOT.finditer(xml))
    starts = [match.start() for match in _SHEET.finditer(xml)]
    ends = [*starts[1:], len(xml)]
    own_styles_end = starts[0] if starts else len(xml)
    limits.check_unpacked(len(xml), held=own_styles_end)
    styles = Styles(_part(content, _STYLES), xml[root.start() : own_styles_end])
    yield [Sheet(xml, root[0], *span, styles) for span in zip(starts, ends, strict=False)]


class Sheet:
    def __init__(self, xml: bytes, root_tag: bytes, start: int, end: int, styles: Styles) -> None:
        self._xml, self._root_tag, self._styles = xml, root_tag, styles
        self._start, self._end = start, end
        table = next(each for each in self._elements("start") if each.tag == f"{TABLE}table")
        self.name: str = table.attrib[f"{TABLE}name"]
        self.is_visible = table.get(f"{TABLE}style-name") not in styles.of_hidden_sheets

    def opening(self) -> SparseRows:
        return self._rows(Layout())

    def rows(self, layout: Layout) -> SparseRows:
        count, size = 0, self._end - self._start
        for rows, repeated in _filled_rows(self._xml, self._start, self._end):
            count += rows
            size += repeated
            limits.check_rows(count - limits.OPENING_ROWS)
        limits.check_unpacked(size, held=0)
        return self._rows(layout)

    def _rows(self, layout: Layout) -> SparseRows:
        column_styles: list[str] = []
        number = 1
        for element in self._elements("end"):
            if element.tag == f"{TABLE}table-column":
                _add_columns(element, column_styles, layout)
            elif element.tag == f"{TABLE}table-row":
                repeats = _count(element, "number-rows-repeated")
                texts = self._texts(element, number, column_styles, layout)
                if texts:
                    if _is_hidden(element):
                        layout.hidden_rows += repeats
                    for each in range(number, number + repeats):
                        yield each, texts
                number += repeats
                element.clear()
            elif element.tag == f"{TABLE}table":
                return
        raise ValueError("The sheet breaks off.")

    def _texts(
        self, row: Element, number: int, column_styles: list[str], layout: Layout
    ) -> dict[int, str]:
        texts = {}
        first = 0
        for cell in row:
            beyond = first + _count(cell, "number-columns-repeated")
            # A covered cell lies unseen under a merged one.
            if cell.tag == f"{TABLE}table-cell" and ods_cells.is_filled(cell):
                limits.check_columns(beyond)
                style = cell.get(f"{TABLE}style-name") or row.get(f"{TABLE}default-cell-style-name")
                for column in range(first, beyond):
                    by_column = column_styles[column] if column < len(column_styles) else ""
                    code = self._styles.number_format(style or by_column)
                    texts[column] = ods_cells.text(cell, code)
                across = _count(cell, "number-columns-spanned")
                down = _count(cell, "number-rows-spanned")
                if across > 1 or down > 1:
                    layout.merges[number].append(
                        Merge(first, first + across - 1, number + down - 1)
                    )
            first = beyond
        return texts

    def _elements(self, event: Literal["start", "end"]) -> Iterator[Element]:
        # The root's tag declares the namespaces. What precedes it, such as entities, is left out.
        parser: XMLPullParser[Element] = XMLPullParser([event])
        parser.feed(self._root_tag)
        for start in range(self._start, self._end, _BLOCK):
            parser.feed(self._xml[start : min(start + _BLOCK, self._end)])
            for _, element in parser.read_events():  # type: ignore[misc]
                yield element  # type: ignore[misc]


def _part(content: bytes, name: str) -> bytes:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if name not in archive.namelist():
            return b""
        with archive.open(name) as part:
            # Asked for everything, zipfile would unpack more than the size that was checked.
            return part.read(archive.getinfo(name).file_size)


def _filled_rows(xml: bytes, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Without parsing: how many rows each filled one stands for, and the bytes that repeats add."""
    for row in _pieces(_ROW, xml, start, end):
        if not _FILLED.search(row):
            continue
        size = len(row)
        if b"columns-repeated" in row:
            for cell in _pieces(_CELL, row, 0, len(row)):
                repeats = _CELL_REPEATS.search(cell)
                if repeats and _FILLED.search(cell):
                    size += len(cell) * (int(repeats[1]) - 1)
        repeats = _ROW_REPEATS.search(row)
        count = int(repeats[1]) if repeats else 1
        yield count, count * size - len(row)


def _pieces(opening_tag: re.Pattern[bytes], xml: bytes, start: int, end: int) -> Iterator[bytes]:
    """The XML from each such tag to the next."""
    starts = (match.start() for match in opening_tag.finditer(xml, start, end))
    for first, beyond in pairwise(chain(starts, [end])):
        yield xml[first:beyond]


def _add_columns(element: Element, column_styles: list[str], layout: Layout) -> None:
    first = len(column_styles)
    count = min(_count(element, "number-columns-repeated"), limits.MOST_COLUMNS - first)
    column_styles += [element.get(f"{TABLE}default-cell-style-name", "")] * count
    if _is_hidden(element):
        layout.hidden_columns.update(range(first, first + count))


def _count(element: Element, attribute: str) -> int:
    return max(1, int(element.get(TABLE + attribute, 1)))


def _is_hidden(element: Element) -> bool:
    return element.get(f"{TABLE}visibility", "visible") != "visible"
