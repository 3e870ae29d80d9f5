"""Text files: their separator and their rows."""

import csv
import re
from collections.abc import Iterator

from bcct_app.tables.limits import Unreadable

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)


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
