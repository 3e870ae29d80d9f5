"""A unit's own words and codes, and what a user has said that they mean."""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache

from bcct_app.clinical.eligibility import Side
from bcct_app.clinical.harris import GRADES
from bcct_app.clinical.measures import SCORES
from bcct_app.patients import fields, terms
from bcct_app.patients.fields import FlatRecord
from bcct_app.patients.models import Term, Variable
from bcct_app.spreadsheets.columns import DATES, EVENT, UNLABELLED, Column
from bcct_app.tables import Table, cells, dates

MISSING = "missing"

Pairs = Iterable[Sequence[str]]

_CODE = re.compile(r"(-\d+|9+\d|(\d)\2+)([.,]0+)?|(99|00)([./-](9+|0+)){2}")
_SCORE_NUMBERS = ("0", "1", "2", "3", "4")
_YEARS_OF_TREATMENT = range(1901, 2099)


@lru_cache(maxsize=50_000)
def key(cell: str) -> str:
    """Equal for two spellings of one value. It is a digest, so that it can be remembered."""
    plain = " ".join(unicodedata.normalize("NFC", cell).casefold().split())
    with suppress(cells.BadCell):
        plain = repr(cells.number(cell))
    return hashlib.sha256(plain.encode()).hexdigest()[:32]


def meanings_for(name: str, variables: Mapping[str, Variable]) -> list[str]:
    """What a value of this field can be said to mean."""
    if name in (*fields.GRADED, *SCORES):
        return [*(grade.value for grade in GRADES), MISSING]
    if name == "treated_side":
        return [*(side.value for side in Side), MISSING]
    if name in variables:
        return [*variables[name].categories, MISSING]
    if name in ("", "patient_id"):  # A patient may be called 99.
        return []
    return [MISSING]


def meanings_of(cell: str, column: Column, variables: Mapping[str, Variable]) -> list[str]:
    """A score's number is read by its scale: a "1=excellent" meant for grades would move it."""
    has_scale = column.name in SCORES and column.marks.get("score_scale") != UNLABELLED
    if has_scale and key(cell) in _score_keys():
        return [MISSING]
    return meanings_for(column.name, variables)


@cache
def _score_keys() -> frozenset[str]:
    return frozenset(map(key, _SCORE_NUMBERS))


def may_be_own_value(cell: str, name: str, variables: Mapping[str, Variable]) -> bool:
    """Whether a cell that cannot be read may be a word or a code, rather than a slip."""
    meanings = meanings_for(name, variables)
    if not meanings or cells.is_special(cell) or len(cell) > 60:
        return False
    if name in DATES and dates.readings(cell):
        return all(day.year not in _YEARS_OF_TREATMENT for day in dates.readings(cell).values())
    is_category = len(meanings) > 1
    if is_category and cell.isdigit():
        return True
    is_a_word = not any(map(str.isdigit, cell)) or re.search(r"[^\W\d_]{4}", cell)
    return bool(is_a_word or _CODE.fullmatch(cell))


class Vocabulary:
    """A meaning holds in each column that it suits: "E" may be both Excellent and left."""

    def __init__(self, given: Pairs, remembered: Pairs, variables: Mapping[str, Variable]) -> None:
        """`remembered` is what `pairs_to_remember` gave for an earlier file."""
        self._variables = variables
        self._given = [(theirs, ours) for theirs, ours in given]
        self._meanings = _by_key(remembered)
        self._meanings |= _by_key((key(theirs), ours) for theirs, ours in self._given)
        self._spellings: dict[str, list[str]] = {}  # By each list, the names that are meant.
        # The meanings that were used: for their value and ours, its spelling and its columns.
        self.used: dict[tuple[str, str], tuple[str, dict[int, Column]]] = {}

    @property
    def unused(self) -> list[tuple[str, str]]:
        used = {(theirs, ours.casefold()) for theirs, ours in self.used}
        given = [(theirs, ours) for theirs, ours in self._given if ours]
        return [
            (theirs, ours) for theirs, ours in given if (key(theirs), ours.casefold()) not in used
        ]

    @property
    def pairs_to_remember(self) -> list[list[str]]:
        """Not a grade's number, which would outrank the coding that is given with the next file."""
        pairs = []
        for theirs, meanings in self._meanings.items():
            for ours in meanings:
                is_coding = theirs in _score_keys() and ours.casefold() in GRADES
                if ours and key(ours) != theirs and not is_coding:
                    pairs.append([theirs, ours])
        return pairs

    def translate(self, table: Table, columns: Sequence[Column]) -> Table:
        """The table with our words in place of theirs."""
        if not self._meanings:
            return table
        self._learn_spellings(table, columns)
        used = [column for column in columns if column.name]

        def translated(number: int, row: list[str]) -> list[str]:
            for column in used:
                cell = row[column.index]
                if not cell or key(cell) not in self._meanings:
                    continue
                if ours := self._meaning(cell, meanings_of(cell, column, self._variables), column):
                    row[column.index] = "" if ours == MISSING else ours
            return row

        return table.with_cells(table.headers, translated)

    def rename(self, values: FlatRecord, columns: Mapping[str, Column]) -> None:
        """Surgeons, arms and labels, which are not all read straight from a cell."""
        for kind, spellings in self._spellings.items():
            if kind in values:
                column = columns.get(kind) or Column(-1, fields.LABELS[kind], kind, {})
                allowed = [*spellings, values[kind]]
                values[kind] = self._meaning(values[kind], allowed, column) or values[kind]

    def _meaning(self, cell: str, allowed: Iterable[str], column: Column) -> str:
        spellings = {each.casefold(): each for each in allowed}
        for meaning in self._meanings.get(key(cell), ()):
            if ours := spellings.get(meaning.casefold()):
                _, columns = self.used.setdefault((key(cell), ours), (cell, {}))
                columns[column.index] = column
                return ours
        return ""

    def _learn_spellings(self, table: Table, columns: Sequence[Column]) -> None:
        """A name becomes only one that its list or its column has, so "1=Boost" is no visit."""
        wanted = {ours.casefold() for each in self._meanings.values() for ours in each}
        for kind in Term.Kind.values:
            names = {*terms.names(kind)}
            for column in columns:
                if column.name == kind or (column.name, kind) == (EVENT, "visit"):
                    names.update(row[column.index] for _, row in table)
                if kind == "visit":
                    names.add(column.visit)
            self._spellings[kind] = [name for name in sorted(names) if name.casefold() in wanted]


def _by_key(pairs: Pairs) -> dict[str, list[str]]:
    meanings = defaultdict(list)
    for theirs, ours in pairs:
        meanings[theirs].append(ours)
    return dict(meanings)
