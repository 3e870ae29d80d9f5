"""Finding the table in a file, whose format is told by its content."""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from bcct_app.tables import datasets, delimited, encodings, limits, ods, sheets, xls, xlsx
from bcct_app.tables.delimited import SEPARATORS
from bcct_app.tables.header_rows import Recognise, most_known_names, opening_rows, table_of
from bcct_app.tables.limits import SAVE_AS, Unreadable
from bcct_app.tables.table import Table

_ZIP = b"PK\x03\x04"
_OTHER_FORMATS = {
    rb"(?s).{8}ENCRYPTEDSAV": "This SPSS file has a password. Save a copy without one.",
    rb"%PDF": "This is a PDF, whose tables cannot be read reliably. Find the spreadsheet that it "
    f"was made from. {SAVE_AS}",
    rb"\x1f\x8b|7z\xbc\xaf|Rar!": f"This is a compressed file. Unpack the table in it. {SAVE_AS}",
    rb"\x89PNG|\xff\xd8\xff": f"This is a picture. Type its table into a spreadsheet. {SAVE_AS}",
    rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)": "This is a web page or an XML file, "
    f"whatever its name says. Open it in Excel. {SAVE_AS}",
}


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
    An option that means nothing in the file's format is passed over.
    """
    limits.check_size(len(content))
    if header_row is not None and header_row < 0:
        raise Unreadable("The header's row is a number from 1, or 0 if the file has no header.")
    if encoding:
        encoding = encodings.canonical(encoding)
    if content.startswith(_ZIP):
        with _as_unreadable():
            _unzipped_size(content)
            reader = xlsx if xlsx.MAIN_PART in _parts(content) else ods
            with reader.sheets(content) as found:
                return sheets.read(found, reader.KIND, recognise, sheet, header_row)
    if xls.SIGNATURE.match(content):
        with _as_unreadable(), xls.sheets(content, encoding) as old_sheets:
            table = sheets.read(old_sheets, xls.KIND, recognise, sheet, header_row)
        if old_sheets[0].encoding:
            table.encoding, table.is_encoding_detected = old_sheets[0].encoding, not encoding
        return table
    if datasets.SIGNATURE.match(content):
        return datasets.read(content, encoding)
    for signature, advice in _OTHER_FORMATS.items():
        if re.match(signature, content[:200]):
            raise Unreadable(advice)
    return _read_text(content, recognise, encoding, header_row)


def unpacked_size(content: bytes) -> int:
    """A quick measure of the work of reading it, which refuses a file that is too large."""
    limits.check_size(len(content))
    if content.startswith(_ZIP):
        with _as_unreadable():
            return _unzipped_size(content)
    if xls.SIGNATURE.match(content):
        return xls.unpacked_size(content)
    if datasets.SIGNATURE.match(content):
        return datasets.unpacked_size(content)
    return len(content)


def _read_text(content: bytes, recognise: Recognise, chosen: str, header_row: int | None) -> Table:
    text, encoding = encodings.decode(content, chosen)
    declared, text = delimited.declared_separator(text)

    def fit(separator: str) -> tuple[int, int, bool]:
        opening = opening_rows(delimited.rows(text[:100_000], separator, strict=False))
        lengths = Counter(len(cells) for _, cells in opening if len(cells) > 1)
        regular_rows = max(lengths.values(), default=0)
        # Where two fit equally, as they can without a header, the commas are decimal marks.
        wins_ties = regular_rows > 0 and separator != ","
        return most_known_names(opening, recognise), regular_rows, wins_ties

    separator = declared or max(SEPARATORS, key=fit)
    table, _ = table_of(delimited.rows(text, separator), recognise, header_row)
    table.form = f"{encodings.title(encoding)} text with {SEPARATORS[separator]} between the cells"
    table.encoding, table.is_encoding_detected = encoding, not chosen
    table.separator = separator
    return table


def _parts(content: bytes) -> dict[str, int]:
    """The size of each file in the archive."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {part.filename: part.file_size for part in archive.infolist()}


def _unzipped_size(content: bytes) -> int:
    """Refuses what is not a workbook, or would unpack to too much."""
    sizes = _parts(content)
    if xlsx.MAIN_PART in sizes:
        return xlsx.unpacked_size(sizes)
    if ods.is_spreadsheet(content, sizes):
        return ods.unpacked_size(content, sizes)
    raise Unreadable(
        "This is not an .xlsx or .ods workbook. It may be a Numbers, .xlsb, Word or zip file. "
        f"Open the table in a spreadsheet program. {SAVE_AS}"
    )


@contextmanager
def _as_unreadable() -> Iterator[None]:
    try:
        yield
    except Unreadable:
        raise
    except Exception as error:  # A damaged workbook fails in its library in any number of ways.
        raise Unreadable(
            "The workbook is damaged or incomplete. Open it in Excel or LibreOffice, "
            "and save it again."
        ) from error
