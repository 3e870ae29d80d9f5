"""Users' text in a PDF: each character is printed correctly, or is visibly replaced."""

import re
import unicodedata
from functools import cache
from pathlib import Path

import matplotlib
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from bcct_app.reports import machine_fonts, right_to_left

REGULAR, BOLD = "DejaVuSans", "DejaVuSans-Bold"

_SPELT_OUT = r"\[U\+[0-9A-F]{4,6}\]"
_PASSAGE = re.compile(f"{_SPELT_OUT}(?: ?{_SPELT_OUT}){{2,}}")


def printable(text: str) -> str:
    """A character that cannot be printed is spelt out, or two identifiers could look the same."""
    return " ".join(map(_printable_word, unicodedata.normalize("NFC", text).split()))


def machine_font(character: str) -> str | None:
    """The font to print it in, if that is not the bundled one."""
    # ReportLab cannot say which character a glyph beyond U+FFFF is, so it could not be copied.
    if character in _characters() or ord(character) > 0xFFFF:
        return None
    return machine_fonts.font_for(character)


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


def _printable_word(word: str) -> str:
    unknown = {each for each in set(word) - _characters() if not machine_font(each)}
    unknown.update(right_to_left.stray_vowels(word))
    if not unknown:
        return word
    # A code inside an Arabic or Hebrew word would part it, and put its halves in the wrong order.
    unknown.update(filter(right_to_left.has_any, word))
    return "".join(f"[U+{ord(each):04X}]" if each in unknown else each for each in word)


@cache
def _characters() -> frozenset[str]:
    """Those that the bundled fonts print correctly."""
    codes = set.intersection(*(set(font.face.charToGlyph) for font in register()))
    in_both = set(map(chr, codes))
    return frozenset(filter(_stands_alone, in_both)) | right_to_left.characters(in_both)


def _stands_alone(character: str) -> bool:
    """ReportLab sets glyphs side by side, from left to right.

    Unaided, it would print some scripts backwards, misplace a combining mark and hide a control.
    """
    return (
        unicodedata.bidirectional(character) not in ("R", "AL", "AN")
        and unicodedata.category(character)[0] not in "CM"
        and ord(character) <= 0xFFFF
    )
