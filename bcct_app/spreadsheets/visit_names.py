"""The visit that a header names, such as "year 1" in "LBC (cm) year 1"."""

import re
import unicodedata
from collections.abc import Callable, Sequence

from bcct_app.spreadsheets.columns import Column

Understand = Callable[[int, str], Column]
Split = tuple[str, str]  # A header without its visit, and that visit or "".

# Only words for a time. "LBC 2" or "LBC left" could as well be an operator or a side.
_SPAN = r"years?|yrs?|y|months?|mths?|mos?|m|weeks?|wks?|w"
_TIME = re.compile(
    rf"(?<![a-z0-9])(?:(?:{_SPAN}|visit|v|follow[ -]?up|fu|time ?point|t)[ -]?\d+(?:\.\d)?"
    r"|baseline|(?:pre|post)[ -]?op(?:erative)?)(?![a-z0-9])"
    rf"|(?<![\d.])\d+(?:\.\d)?[ -]?(?:{_SPAN})(?![a-z0-9])",
    re.IGNORECASE,
)
_NUMBERED = re.compile(r"(.*?[^\d\s_.-])[\s_.-]*(\d\d?)")


def split_visit(header: str) -> Split:
    text = " ".join(unicodedata.normalize("NFKC", header[:200]).replace("_", " ").split())
    found = list(_TIME.finditer(text))
    if len(found) != 1 or found[0][0] == text:  # "v1" alone is just a name.
        return header, ""
    start, end = found[0].span()
    before = re.sub(r"( at)?[\s,:.(\[-]*$", "", text[:start], flags=re.IGNORECASE)
    after = re.sub(r"^[\s,:.)\]-]*", "", text[end:])
    return f"{before} {after}".strip(), found[0][0]


def is_time(text: str) -> bool:
    return bool(_TIME.fullmatch(text))


def plainly(name: str) -> str:
    """A time in one spelling, and any other name as it is."""
    spaced = name.replace("_", " ")
    return time_meant(spaced) if is_time(spaced) else name


def split_all(columns: Sequence[Column], understand: Understand) -> list[Split]:
    """Some ways of naming a visit show only in the headers as a whole."""
    headers = [column.header for column in columns]
    ours = [each.removeprefix("standing_") for each in headers if each.startswith("standing_")]
    if ours and "score_scale" in headers:
        return [_split_exported(header, ours) for header in headers]

    numbered = [_split_numbered(header) for header in headers]
    timed = [split_visit(each.header) for each in columns]
    dates = [
        rest for rest, visit in numbered if visit and understand(0, rest).name == "assessed_on"
    ]
    if len(dates) > 1:  # "LBC 2" is of a visit if there is a "Date 2".
        return numbered

    spellings: dict[str, str] = {}  # The first of each time, so that "12m" is "year 1".
    splits = []
    for column, (rest, visit) in zip(columns, timed, strict=True):
        if not visit and not column.name and split_visit(column.label)[1]:
            rest, visit = split_visit(column.label)
        splits.append((rest, spellings.setdefault(time_meant(visit), visit)))
    return splits


def _split_exported(header: str, suffixes: Sequence[str]) -> Split:
    """Our row for each patient has a `standing` column for each visit, whatever its label."""
    for suffix in sorted(suffixes, key=len, reverse=True):
        if header.endswith(f"_{suffix}"):
            return header.removesuffix(f"_{suffix}"), suffix.replace("_", " ")
    return header, ""


def _split_numbered(header: str) -> Split:
    match = _NUMBERED.fullmatch(header[:200])
    if not match:
        return header, ""
    return match[1], f"visit {int(match[2])}"


def time_meant(visit: str) -> str:
    """Equal for two spellings of one time."""
    word, number = re.search(r"[a-z]+", visit.lower()), re.search(r"\d+(\.\d)?", visit)
    if not (word and number):
        return re.sub(r"\W", "", visit.lower())
    unit, count = word[0][0], float(number[0])
    return f"m{12 * count:g}" if unit == "y" else f"{unit}{count:g}"
