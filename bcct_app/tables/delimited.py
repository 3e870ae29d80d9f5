"""Text files: their encoding, their separator and their rows."""

import codecs
import csv
import re
from collections.abc import Iterator

from bcct_app.tables.limits import Unreadable

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
SAVE_AS = "Save it as “CSV UTF-8” or as an Excel workbook (.xlsx)."

_MARKS = (  # UTF-32's mark begins with UTF-16's.
    (codecs.BOM_UTF32_LE, "UTF-32"),
    (codecs.BOM_UTF32_BE, "UTF-32"),
    (codecs.BOM_UTF16_LE, "UTF-16"),
    (codecs.BOM_UTF16_BE, "UTF-16"),
)
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
# Western words never hold four accented letters in a row; other scripts, misread, are all such.
# An old Mac's accents would be read as capitals and signs inside a word: JosŽ, MŸller.
_NOT_WESTERN = re.compile(
    rb"[\xa1-\xff]{4}|[\xc3\xc5][\x80-\x9f\xa1-\xbf]|[a-z]\x8e|[A-Za-z][\x87-\x8b\x8e\x9f][a-z]"
)


def decode(content: bytes) -> tuple[str, str]:
    """The text and its encoding's name. Statistical detection misreads short files."""
    encoding = _unicode_form(content)
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError:
        if encoding != "UTF-8":
            raise Unreadable(f"The file is damaged, or is not a table. {SAVE_AS}") from None
        text, encoding = _western(content), "Windows-1252"
    text = text.lstrip("\ufeff").rstrip("\x1a")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise Unreadable(f"Line {line} holds a NUL character, which is not text. {SAVE_AS}")
    return text, encoding


def declared_separator(text: str) -> tuple[str, str]:
    """Excel obeys and hides a first line such as `sep=;`. Returns its separator and the rest."""
    match = _DECLARATION.match(text)
    if match and match[1] in SEPARATORS:
        return match[1], text[match.end() :]
    return "", text


def rows(text: str, separator: str, *, strict: bool = True) -> Iterator[tuple[int, list[str]]]:
    """Each row under the number that a spreadsheet would show."""
    number = 0
    reader = csv.reader(_lines(text), delimiter=separator, skipinitialspace=True, strict=strict)
    try:
        for number, cells in enumerate(reader, 1):
            yield number, cells
    except csv.Error:
        # Read leniently, an open quotation mark swallows the rows after it.
        raise Unreadable(
            f'Row {number + 1} has a quotation mark (") that is not closed at the end of its '
            "cell, or a cell that is far too long. Correct that row."
        ) from None


def _lines(text: str) -> Iterator[str]:
    quoted = False
    for match in _LINE.finditer(text):
        line = match[0]
        if line.count('"') % 2:
            quoted = not quoted
        if quoted:
            yield line
        else:
            # Spaces after a row's last closing quote would fail the strict reader.
            yield line.rstrip("\r\n").rstrip(" ") + "\n"


def _unicode_form(content: bytes) -> str:
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows by the zero byte in each plain letter.
    for encoding, halves in (("UTF-16LE", content[1:200:2]), ("UTF-16BE", content[0:200:2])):
        if halves.count(0) > 0.7 * len(halves):
            return encoding
    return "UTF-8"


def _western(content: bytes) -> str:
    try:
        foreign = _NOT_WESTERN.search(content)
        if not foreign:
            return content.decode("cp1252")
        position = foreign.start()
    except UnicodeDecodeError as error:
        position = error.start
    line = content.count(b"\n", 0, position) + 1
    raise Unreadable(
        f"The file's encoding is not UTF-8, UTF-16 or Windows-1252 (see line {line}). {SAVE_AS}"
    )
