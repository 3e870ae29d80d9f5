"""Users' text in a PDF: each character is printed correctly, or is visibly replaced."""

import re
import unicodedata
from functools import cache
from pathlib import Path

import matplotlib
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

REGULAR, BOLD = "DejaVuSans", "DejaVuSans-Bold"

_SPELT_OUT = r"\[U\+[0-9A-F]{4,6}\]"
_PASSAGE = re.compile(f"{_SPELT_OUT}(?: ?{_SPELT_OUT}){{2,}}")


def printable(text: str) -> str:
    """A character that cannot be printed is spelt out, or two identifiers could look the same."""
    known = _characters()
    words = " ".join(unicodedata.normalize("NFC", text).split())
    return "".join(each if each in known else f"[U+{ord(each):04X}]" for each in words)


def shortened(text: str, room: int) -> str:
    """At most `room` printed characters, and a mark if there were more."""
    text = printable(text)
    if len(text) <= room:
        return text
    return f"{text[:room].rstrip()}… [shortened]"


def abridged(prose: str, room: int) -> str:
    """As `shortened`, but a passage that cannot be printed is counted: nobody reads its codes."""
    text = _PASSAGE.sub(
        lambda passage: f"[{passage[0].count('[')} characters that cannot be printed]",
        printable(prose),
    )
    return shortened(text, room)


@cache
def register() -> list[TTFont]:
    """The fonts that Matplotlib ships, since the PDF standard's lack even a minus sign."""
    folder = Path(matplotlib.get_data_path(), "fonts", "ttf")
    fonts = [TTFont(name, folder / f"{name}.ttf") for name in (REGULAR, BOLD)]
    for font in fonts:
        pdfmetrics.registerFont(font)
    return fonts


@cache
def _characters() -> frozenset[str]:
    in_both = set.intersection(*(set(font.face.charToGlyph) for font in register()))
    return frozenset(filter(_stands_alone, map(chr, in_both)))


def _stands_alone(character: str) -> bool:
    """ReportLab sets glyphs side by side, from left to right.

    It would print Arabic and Hebrew backwards, misplace a combining mark and hide a control.
    """
    return (
        unicodedata.bidirectional(character) not in ("R", "AL", "AN")
        and unicodedata.category(character)[0] not in "CM"
        and ord(character) <= 0xFFFF
    )
