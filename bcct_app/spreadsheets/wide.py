"""Files with a row for each patient, and a group of columns for each visit."""

from collections import Counter
from collections.abc import Iterator, Sequence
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
from bcct_app.spreadsheets.visit_names import Understand, is_time, split_all, split_visit
from bcct_app.tables import Table

# One column of these may serve every visit.
_SHARED = ("operator", "notes", "grade_source")


class Group(NamedTuple):
    """The columns from which one assessment is read, by their fields."""

    visit: str
    columns: dict[str, Column]
    own: list[Column]  # In a wide file, those of which one has to be filled for it to exist.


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
    """Columns with no visit are a visit of their own if they repeat what a user has placed."""
    chosen = {column.name for column in columns if column.visit and column.certainty == CHOSEN}
    unplaced = _unplaced(columns)
    if not any(column.visit for column in columns):
        return
    if any(is_finding(each.name) and each.name in chosen for each in unplaced):
        return
    for column in unplaced:
        yield (
            f"Each visit has columns of its own, but “{printable(column.title)}” has no visit. "
            "Give it one, or ignore it."
        )


def unread_visits(columns: Sequence[Column], understand: Understand) -> list[Column]:
    """The ignored columns that seem to hold a finding of some visit, as they would be read."""
    unread = []
    for column in columns:
        rest, visit = split_visit(column.header)
        name = understand(column.index, rest).name if visit and not column.name else ""
        if is_finding(name):
            unread.append(replace(column, name=name, visit=visit))
    return unread


def _unplaced(columns: Sequence[Column]) -> list[Column]:
    unplaced = []
    for column in columns:
        is_of_a_visit = column.name not in ("", *_SHARED) and not is_about_patient(column.name)
        if is_of_a_visit and not column.visit:
            unplaced.append(column)
    return unplaced


def _visits_in_headers(columns: Sequence[Column], understand: Understand) -> list[Column]:
    marked, placed = [], []
    for column, (rest, visit) in zip(columns, split_all(columns, understand), strict=True):
        bare = understand(column.index, rest) if visit else column
        column = replace(column, marks={**bare.marks, **column.marks})
        marked.append(column)
        is_open = not column.name and column.certainty != CHOSEN
        if is_open and bare.name and not is_about_patient(bare.name):
            column = replace(column, name=bare.name, certainty=bare.certainty, visit=visit)
        placed.append(column)
    return placed if _is_wide(placed) else marked


def _is_wide(columns: Sequence[Column]) -> bool:
    """Beside a plain LBC, "LBC baseline" may be a copy that is repeated in each of her rows."""
    plain = {column.name for column in columns if not column.visit}
    if not plain.isdisjoint((*MEASURES, "visit", EVENT)):
        return False
    visits_of = Counter(each.name for each in columns if each.visit and is_finding(each.name))
    fewest = 2 if any(map(is_finding, plain)) else 1
    return max(visits_of.values(), default=0) >= fewest


def _visits_above(columns: Sequence[Column], table: Table) -> list[Column]:
    above = [*table.above, *[""] * len(columns)]
    starts = [index for index, cell in enumerate(above) if is_time(cell)]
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
