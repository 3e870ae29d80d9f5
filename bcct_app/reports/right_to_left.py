"""Arabic and Hebrew, joined and ordered for ReportLab, which sets glyphs from left to right.

The order is the Unicode bidirectional algorithm's in an English paragraph, as on a page. It
differs only where that would shuffle the parts of an identifier.
"""

import re
from collections.abc import Iterator, Sequence, Set
from functools import cache

from arabic_reshaper import ArabicReshaper
from arabic_reshaper.letters import LETTERS_ARABIC
from bidi import get_display
from bidi.mirror import MIRRORED

_HEBREW = "\u05be\u05d0-\u05f4"
_ARABIC_SIGNS = "\u060c\u061b\u061f\u0660-\u066c\u06f0-\u06f9"  # Digits and punctuation.
_VOWELS = "\u064b-\u0652"  # Arabic's. The font draws each over the letter that is set next.
_LETTERS = f"{_HEBREW}\u061b\u061f\u0620-\u064a\u066e-\u06d3\ufb50-\ufefc"  # Joined ones too.
_BADLY_JOINED = "\u06ba\u200d"  # By the reshaper.

_LETTER = re.compile(f"[{_LETTERS}]")
_ANY = re.compile(f"[{_LETTERS}{_ARABIC_SIGNS}{_VOWELS}]")
_STRAY_VOWEL = re.compile(f"(?<![\u0621-\u064a\u0671-\u06d3])[{_VOWELS}]")
_STRONG = re.compile(rf"[^\W\d_]|[{_LETTERS}]")
_NUMBER = re.compile(r"\d[\dA-Za-z]*(?:[-+_/.:,\u066b\u066c][\dA-Za-z]+| \d+\b)*")
_LEADING_NUMBER = re.compile(rf"(?<!\S)(?=[^\sA-Za-z{_LETTERS}]*\d[^\s\w]*[{_LETTERS}])")
_LATIN_TO_END_OF_WORD = re.compile(r"[A-Za-z]\S*")
_LETTER_BEFORE_NUMBER = re.compile(rf"[{_LETTERS}](?=[^\s\w]*\d)")
_RIGHT_TO_LEFT_MARK, _LEFT_TO_RIGHT_MARK = "\u200f", "\u200e"
_TAG = "\u034f"  # An invisible mark that takes the direction of the character before it.


def has_any(text: str) -> bool:
    return bool(_ANY.search(text))


def stray_vowels(word: str) -> list[str]:
    """Those with no letter to sit on, or that would be drawn on top of another."""
    return _STRAY_VOWEL.findall(word)


def characters(in_font: Set[str]) -> set[str]:
    """Those that come out right in a font. An Arabic letter needs each of its joined forms."""
    plain = re.compile(f"[{_HEBREW}{_ARABIC_SIGNS}{_VOWELS}]")
    known = set(filter(plain.match, in_font))
    for letter, forms in LETTERS_ARABIC.items():
        if letter not in _BADLY_JOINED and set("".join(forms)) <= in_font:
            known.add(letter)
    return known


def joined(text: str) -> str:
    """Each Arabic letter in the form that its neighbours call for."""
    return _reshaper().reshape(text) if has_any(text) else text


def as_seen(lines: Sequence[str]) -> Iterator[str]:
    """One paragraph's lines, each with its characters from left to right."""
    for number, line in enumerate(lines):
        # A number or a comma at either end of a line goes with the words on the next one.
        before = _STRONG.findall("".join(lines[:number]))[-1:]
        after = _STRONG.findall("".join(lines[number + 1 :]))[:1]
        yield _reordered(f"{_mark(before)}{line}{_mark(after)}")


def _mark(letters: list[str]) -> str:
    return _RIGHT_TO_LEFT_MARK if any(map(_LETTER.match, letters)) else ""


def _reordered(line: str) -> str:
    # The algorithm would turn 2024-001 into 001-2024 after Arabic, so a stand-in takes its place.
    numbers: list[str] = []

    def stand_in(number: re.Match[str]) -> str:
        numbers.append(number[0])
        return f"{len(numbers) - 1:04}"

    line = _NUMBER.sub(stand_in, line)
    # It would also print 12, a letter and 34 as 1234 beside that letter. So a word that starts
    # with a number runs wholly from the right, and one with a Latin letter goes on from the left.
    line = _LEADING_NUMBER.sub(_RIGHT_TO_LEFT_MARK, line)
    line = _LATIN_TO_END_OF_WORD.sub(_with_numbers_in_place, line)
    seen = _with_brackets_turned(line)
    seen = seen.replace(_RIGHT_TO_LEFT_MARK, "").replace(_LEFT_TO_RIGHT_MARK, "")
    return re.sub(r"\d{4}", lambda place: numbers[int(place[0])], seen)


def _with_numbers_in_place(word: re.Match[str]) -> str:
    return _LETTER_BEFORE_NUMBER.sub(rf"\g<0>{_LEFT_TO_RIGHT_MARK}", word[0])


def _with_brackets_turned(line: str) -> str:
    """The library reorders but does not mirror. A tag that ends up first shows where to."""
    tagged = "".join(each + _TAG if each in MIRRORED else each for each in line)
    seen = str(get_display(tagged, base_dir="L"))
    brackets = re.escape("".join(MIRRORED))
    pattern = f"([{brackets}]){_TAG}|{_TAG}([{brackets}])"
    return re.sub(pattern, lambda found: found[1] or MIRRORED[found[2]], seen)


@cache
def _reshaper() -> ArabicReshaper:
    # The bundled font has no glyph for that ligature.
    return ArabicReshaper({"delete_harakat": False, "ARABIC LIGATURE ALLAH": False})
