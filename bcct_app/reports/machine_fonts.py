"""The machine's own fonts for Chinese, Japanese and Korean, which the bundled font lacks.

Nothing is looked for until such a character is met.
"""

import threading
import unicodedata
from functools import cache

from matplotlib.font_manager import findSystemFonts
from matplotlib.ft2font import FT2Font
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

_SAMPLE = "中あ한"
_UNASSIGNED = 0x0378  # Only a font of placeholders, such as Last Resort, has a glyph for it.
_NOT_TO_BE_EMBEDDED = 0x0302  # The bits by which a font's licence forbids embedding a part of it.
_loading = threading.Lock()  # Or two threads could register two fonts under one name.


def font_for(character: str) -> str | None:
    """The name of a registered font that prints it, if the machine has one."""
    if not _is_east_asian(character):
        return None
    with _loading:
        for path in _candidates():
            font = _embeddable(path)
            if font and font.face.charToGlyph.get(ord(character)):
                return font.fontName
    return None


def _is_east_asian(character: str) -> bool:
    """These are right when set side by side. Thai or an Indian script, say, would not be."""
    is_part_of_a_syllable = "\u1100" <= character <= "\u11ff"
    return (
        unicodedata.east_asian_width(character) in ("W", "F", "H")
        and unicodedata.category(character)[0] in "LNP"
        and not is_part_of_a_syllable
    )


@cache
def _candidates() -> list[str]:
    """The fullest first, so that a name is seldom in two fonts.

    Matplotlib's saved list would miss a font that was installed since it was made.
    """
    sizes = {}
    for path in sorted(findSystemFonts()):
        try:
            font = FT2Font(path)
        except (OSError, RuntimeError):
            continue
        if _is_suitable(font):
            sizes[path] = font.num_glyphs
    return sorted(sizes, key=lambda path: -sizes[path])


def _is_suitable(font: FT2Font) -> bool:
    if font.get_char_index(_UNASSIGNED):
        return False
    details = font.get_sfnt_table("OS/2")
    if details and details["fsType"] & _NOT_TO_BE_EMBEDDED:
        return False
    return any(font.get_char_index(ord(each)) for each in _SAMPLE)


@cache
def _embeddable(path: str) -> TTFont | None:
    """ReportLab refuses PostScript outlines, such as those of Noto Sans CJK."""
    try:
        font = TTFont(f"Machine{abs(hash(path))}", path)
    except Exception:  # A damaged file can raise anything, and must not cost a PDF.
        return None
    pdfmetrics.registerFont(font)
    return font
