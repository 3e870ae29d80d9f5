"""Text as ReportLab's markup. Lines in other scripts are broken here, and then put in order."""

import re
from collections.abc import Iterator
from itertools import groupby
from xml.sax.saxutils import escape

from reportlab.pdfbase.pdfmetrics import stringWidth

from bcct_app.reports import right_to_left
from bcct_app.reports.pdf_fonts import machine_font, printable

# A word with the space before it. Chinese has no spaces, and breaks after any character.
_PIECE = re.compile(r" ?(?:[\u3040-\u9fff][\u3001\u3002\uff09\uff0c]?|[^ \u3040-\u9fff]+)")
_SLACK = 0.01  # In points, so that rounding never makes ReportLab break a line again.


def markup(text: str, font: str, size: float, width: float) -> str:
    """It is escaped, since ReportLab's markup could load files."""
    text = printable(text)
    if not right_to_left.has_any(text) and not any(map(machine_font, set(text))):
        return escape(text)
    lines = list(_lines(right_to_left.joined(text), font, size, width - _SLACK))
    if right_to_left.has_any(text):
        lines = list(right_to_left.as_seen(lines))
    marked = []
    for line in lines:
        runs = _runs(line, font)
        marked.append("".join(f'<font name="{name}">{escape(run)}</font>' for name, run in runs))
    return "<br/>".join(marked)


def one_line(text: str, font: str) -> list[tuple[str, str]]:
    """Each font and its stretch of the text, from left to right."""
    text = printable(text)
    if right_to_left.has_any(text):
        (text,) = right_to_left.as_seen([right_to_left.joined(text)])
    return _runs(text, font)


def _runs(line: str, font: str) -> list[tuple[str, str]]:
    stretches = groupby(line, lambda character: machine_font(character) or font)
    return [(name, "".join(characters)) for name, characters in stretches]


def _lines(text: str, font: str, size: float, width: float) -> Iterator[str]:
    def measure(part: str) -> float:
        return sum(stringWidth(run, name, size) for name, run in _runs(part, font))

    line = ""
    for piece in _PIECE.findall(text):
        is_too_long = measure(piece.lstrip()) > width
        for part in piece if is_too_long else [piece]:
            if line and measure(line + part) > width:
                yield line.rstrip()
                line = ""
            line = (line + part).lstrip()
    yield line
