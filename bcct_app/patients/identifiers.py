"""When two identifiers may be one. `lookalikes` asks the database by these rules."""

import re
import unicodedata

_MARKS = re.compile("[\u0300-\u036f]")  # Accents, once they stand apart from their letters.
_NUMBERS_AND_WORDS = re.compile(r"\d+|[^\W\d_]+")


def folded(identifier: str) -> str:
    """Without capitals or accents, which SQLite could not ignore by itself. A search uses it."""
    return _MARKS.sub("", unicodedata.normalize("NFKD", identifier).casefold())


def lookalike_key(identifier: str) -> str:
    """Equal for two that differ only in capitals, accents, spaces, punctuation or leading zeros.

    Punctuation between two numbers still counts: in a trial, 1-12 and 11-2 are two women.
    """
    text = "".join(folded(identifier).split())
    key = ""
    for part in _NUMBERS_AND_WORDS.findall(text):
        if part.isdecimal():
            if key[-1:].isdecimal():
                key += "-"
            part = part.lstrip("0") or "0"
        key += part
    return key or text


def term_key(name: str) -> str:
    """Equal for two spellings of one entry of a managed list."""
    return "".join(name.casefold().split())


def columns(identifier: str) -> dict[str, str]:
    """All that a row stores of an identifier."""
    return {
        "identifier": identifier,
        "folded_identifier": folded(identifier),
        "lookalike_key": lookalike_key(identifier),
    }
