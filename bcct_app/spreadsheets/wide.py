"""Files with a row for each patient, and a group of columns for each visit."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from bcct_app.clinical.measures import MEASURES
from bcct_app.patients.models import Term
from bcct_app.spreadsheets.columns import (
    CHOSEN,
    EVENT,
    Column,
    is_about_patient,
    is_finding,
    keep_most_certain,
)
from bcct_app.spreadsheets.results import printable
from bcct_app.tables import Table

Understand = Callable[[int, str], Column]

# Only words for a time. "LBC 2" or "LBC left" could as well be an operator or a side.
_SPAN = r"years?|yrs?|y|months?|mths?|mos?|m|weeks?|wks?|w"
_TIME = re.compile(
    rf"(?<![a-z0-9])(?:(?:{_SPAN}|visit|v|follow[ -]?up|fu|time ?point|t)[ -]?\d+(?:\.\d)?"
    r"|baseline|(?:pre|post)[ -]?op(?:erative)?)(?![a-z0-9])"
    rf"|(?<![\d.])\d+(?:\.\d)?[ -]?(?:{_SPAN})(?![a-z0-9])",
    re.IGNORECASE,
)
# One column of these may serve every visit.
_SHARED = ("operator", "notes", "grade_source")


class Group(NamedTuple):
    """The columns from which one assessment is read, by their fields."""

    visit: str
    columns: dict[str, Column]
    own: list[Column]  # In a wide file, those of which one has to be filled for it to exist.


def split_visit(header: str) -> tuple[str, str]:
    """The header without the visit that it names, and that visit or ""."""
    text = " ".join(unicodedata.normalize("NFKC", header[:200]).replace("_", " ").split())
    found = list(_TIME.finditer(text))
    if len(found) != 1:
        return header, ""
    start, end = found[0].span()
    before = re.sub(r"( at)?[\s,:.(\[-]*$", "", text[:start], flags=re.IGNORECASE)
    after = re.sub(r"^[\s,:.)\]-]*", "", text[end:])
    return f"{before} {after}".strip(), found[0][0]


def find_visits(columns: Sequence[Column], table: Table, understand: Understand) -> list[Column]:
    """With the visit that each header names, or that is written above it."""
    in_headers = _visits_in_headers(columns, understand)
    by_field = Counter(each.name for each in keep_most_certain(columns) if is_finding(each.name))
    if max(by_field.values(), default=0) > 1:
        return _visits_above(in_headers, table)
    return in_headers


def groups(columns: Sequence[Column]) -> list[Group]:
    used = [column for column in columns if column.name]
    plain = {column.name: column for column in used if not column.visit}
    by_visit: dict[str, list[Column]] = {}
    for column in used:
        if column.visit:
            by_visit.setdefault(Term.key_for(column.visit), []).append(column)
    if not by_visit:
        return [Group("", plain, [])]

    found = []
    if unplaced := _unplaced(columns):
        found.append(Group("", plain, unplaced))
    shared = {name: column for name, column in plain.items() if column not in unplaced}
    for own in by_visit.values():
        found.append(Group(own[0].visit, shared | {each.name: each for each in own}, own))
    return found


def problems(columns: Sequence[Column]) -> Iterator[str]:
    """Columns with no visit are a visit of their own only if they repeat another's findings."""
    placed = {column.name for column in columns if column.visit}
    unplaced = _unplaced(columns)
    if not placed or any(is_finding(each.name) and each.name in placed for each in unplaced):
        return
    for column in unplaced:
        yield (
            f"Each visit has columns of its own, but “{printable(column.title)}” has no visit. "
            "Give it one, or ignore it."
        )


def unread_visits(columns: Sequence[Column], understand: Understand) -> list[Column]:
    """The ignored columns that seem to hold a finding of some visit."""
    unread = []
    for column in columns:
        rest, visit = split_visit(column.header)
        if visit and not column.name and is_finding(understand(column.index, rest).name):
            unread.append(column)
    return unread


def _unplaced(columns: Sequence[Column]) -> list[Column]:
    unplaced = []
    for column in columns:
        is_of_a_visit = column.name not in ("", *_SHARED) and not is_about_patient(column.name)
        if is_of_a_visit and not column.visit:
            unplaced.append(column)
    return unplaced


def _visits_in_headers(columns: Sequence[Column], understand: Understand) -> list[Column]:
    # Beside a plain LBC, "LBC baseline" may be a copy that is repeated in each of her rows.
    is_long = any(each.name in (*MEASURES, "visit", EVENT) and not each.visit for each in columns)
    found = []
    for column in columns:
        rest, visit = split_visit(column.header)
        if visit:
            bare = understand(column.index, rest)
            column = replace(column, marks={**bare.marks, **column.marks})
            is_open = not column.name and column.certainty != CHOSEN
            if is_open and bare.name and not is_long and not is_about_patient(bare.name):
                column = replace(column, name=bare.name, certainty=bare.certainty, visit=visit)
        found.append(column)
    if any(each.visit and is_finding(each.name) for each in found):
        return found
    # A date of some visit, such as "Date baseline", does not make a file wide by itself.
    pairs = zip(columns, found, strict=True)
    return [replace(column, marks=marked.marks) for column, marked in pairs]


def _visits_above(columns: Sequence[Column], table: Table) -> list[Column]:
    above = [*table.above, *[""] * len(columns)]
    starts = [index for index, cell in enumerate(above) if _TIME.fullmatch(cell)]
    if len({above[index] for index in starts}) < 2:
        return list(columns)
    # A text file keeps only the first cell of a merge, so each is taken to be as wide as the first.
    width = starts[1] - starts[0] if table.separator else 1
    visits = {}
    for start in starts:
        for index in range(start, start + width):
            if above[index] in ("", above[start]):
                visits[index] = above[start]
    found = []
    for column in columns:
        if column.name and not column.visit and not is_about_patient(column.name):
            column = replace(column, visit=visits.get(column.index, ""))
        found.append(column)
    return found
