"""What the headers of a file of ratings mean, beyond those that every import knows."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from bcct_app.panels.scales import HARRIS
from bcct_app.spreadsheets import Column, recognise_header, understand_headers

_OWN_HEADERS = {
    "rater": r"(rater|judge|expert|panell?ist|reviewer|observer|assessor)( ?(name|id))?",
    "round": r"(delphi )?round( ?(number|no))?",
    "grade": r"rating|overall( (grade|result|rating))?",
    "change": r"(photographic )?change"
    r"( (grade|score|rating|from baseline|in (breast )?appearance))?",
}
_TOPIC = (
    r"(?:(?P<grade>overall(?:[ _]result)?|grade)|(?P<scar>scars?(?:[ _]visibility)?)"
    r"|(?P<colour>(?:skin[ _])?colou?r(?:[ _](?:difference|change))?))"
    r"(?:[ _](?:grade|score|rating))?"
)
# Between a name and a topic: "Ana scar", "AnaScar" and "Scar1", but not "Oscar".
_GAP = r"(?:[\W_]+|(?-i:(?<=[a-z])(?=[A-Z\d])|(?<=\d)(?=[A-Za-z])))"
_NO_RATER = re.compile(
    r"\b(consensus|agreed|majority|mean|average|median|mode|final|total"
    r"|reference|predicted|model|bcct|tumou?r)\b"
)
_ROUND = re.compile(r"round ?\d|\b(1st|2nd|3rd|first|second|third) round|\w\W+r\d\b")


class Source(NamedTuple):
    """A column of answers. It has no rater where each row names its own."""

    column: Column
    question: str
    rater: str = ""


def recognise(header: str) -> str:
    return _own_name(header) or recognise_header(header)


def understand(headers: Sequence[str]) -> list[Column]:
    understood = understand_headers(headers)
    return [replace(each, name=_own_name(each.header) or each.name) for each in understood]


def may_name_a_rater(header: str) -> bool:
    words = _words(header)
    # Where no column names the raters, "Overall (Ana)" is hers.
    is_known = recognise(header) and not re.match(r"overall.*\(", words)
    return bool(header) and not is_known and not _NO_RATER.search(words)


def raters_column(column: Column) -> Source:
    """A name alone is their overall grade. "Ana scar" and "Colour: Ana" are their scores."""
    header = re.sub(r" *[(\[][^(\[]*\d[^(\[]*[)\]]$", "", column.header) if column.marks else ""
    header = (header or column.header)[:200]
    match = re.fullmatch(rf"{_TOPIC}{_GAP}(?P<rater>.+?)\)?", header, re.I) or re.fullmatch(
        rf"(?P<rater>.+?){_GAP}{_TOPIC}\W*", header, re.I
    )
    if not match:
        return Source(column, "grade", header)
    return Source(column, next(each for each in HARRIS.questions if match[each]), match["rater"])


def raters_change(column: Column) -> Source | None:
    """A name alone, "Ana change" or "Change (Ana)". None if the header names no rater."""
    header = column.header[:200]
    match = re.fullmatch(rf"change{_GAP}(?P<rater>.+?)\)?", header, re.I) or re.fullmatch(
        rf"(?P<rater>.+?){_GAP}change\W*", header, re.I
    )
    is_bracketed = header.endswith(")")
    if (column.name == "change" and not is_bracketed) or _words(header) == "any change":
        return None
    name = match["rater"] if match else header
    return Source(column, "change", name) if may_name_a_rater(name) else None


def names_change(source: Source) -> bool:
    return bool(re.search(r"\bchange\b", _words(source.rater)))


def doubt(source: Source) -> str:
    """Why its rater may be no person, but a second vote by someone who has another column."""
    name, title = _words(source.rater), source.column.title
    if _ROUND.search(name):
        return f"“{title}” names a round. Give each round its own rows, and a column headed round."
    if re.search(r"\b(scars?|colou?r|overall)\b", name):
        return f"“{title}” would be read as a rater's name. Head it like Ana, or Ana scar."
    return ""


def _own_name(header: str) -> str:
    bare = re.sub(r" ?\(.*\)$", "", _words(header))
    return next((name for name, form in _OWN_HEADERS.items() if re.fullmatch(form, bare)), "")


def _words(header: str) -> str:
    return " ".join(header[:200].lower().replace("_", " ").split())
