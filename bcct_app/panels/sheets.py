"""Reading ratings from a table with a row for each rating or a column for each rater."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

from django.utils.text import get_text_list

from bcct_app.clinical.change import CHANGES, Change
from bcct_app.clinical.consensus import CANNOT_ASSESS
from bcct_app.panels import headers
from bcct_app.panels.headers import Source
from bcct_app.panels.models import MOST_ROUNDS
from bcct_app.panels.scales import HARRIS, Scale
from bcct_app.spreadsheets import QUESTIONS as WORDINGS
from bcct_app.spreadsheets import (
    Column,
    Fault,
    Refused,
    converter,
    file_questions,
    grade_word,
    printable,
    refuse_faults,
)
from bcct_app.tables import Table, cells, read_table

MOST_RATINGS = 50_000

_KEYS = ("patient_id", "assessed_on", "visit", "round", "rater")
_CANNOT_ASSESS = re.compile(r"(cannot|can['’]?t|unable to)[ _]assess|not assessable", re.I)
_CASE_CHOICES = {"patient": "Patients' identifiers", "number": "This panel's case numbers"}


class RatingsQuestion(NamedTuple):
    name: str
    text: str
    choices: Mapping[str, str]


class Entry(NamedTuple):
    """One rater's answers about one case."""

    row: int
    keys: Mapping[str, Any]  # Those of _KEYS that are filled in.
    answers: dict[str, str]


@dataclass(frozen=True)
class Sheet:
    """Of Harris grades. `ChangeSheet` reads a change panel's."""

    scale: ClassVar[Scale] = HARRIS
    table: Table
    answers: Mapping[str, str] = field(default_factory=dict)  # To its `questions`, by name.
    ignored: Collection[int] = ()  # Columns, by index, that are not to be read as a rater's.

    @classmethod
    def from_file(
        cls, content: bytes, *, sheet: str = "", encoding: str = "", **choices: Any
    ) -> Self:
        """Raises Unreadable, or SeveralSheets where one has to be named."""
        table = read_table(content, recognise=headers.recognise, sheet=sheet, encoding=encoding)
        return cls(table, **choices)

    @cached_property
    def keys(self) -> dict[str, Column]:
        """The columns that say which case, round and rater a row is about."""
        found = {column.name: column for column in self._columns if column.name in _KEYS}
        if "patient_id" not in found:
            raise Refused("No column was recognised as the patient's. Head it patient_id.")
        return found

    @cached_property
    def candidates(self) -> list[Source]:
        """Every column that may hold answers, including those that are `ignored`."""
        if "rater" in self.keys:
            return [Source(c, c.name) for c in self._columns if c.name in HARRIS.questions]
        unknown = (each for each in self._columns if headers.may_name_a_rater(each.header))
        return [headers.raters_column(each) for each in unknown if self._has_grades(each)]

    @cached_property
    def sources(self) -> list[Source]:
        sources = [each for each in self.candidates if each.column.index not in self.ignored]
        self._refuse_the_other_scale(sources)
        if not sources:
            raise Refused(
                "No ratings were found. Give a column headed rater beside "
                f"{get_text_list(list(self.scale.questions), 'and')}, "
                "or a column for each rater, headed with their name."
            )
        if len(self.table) * len({each.rater for each in sources}) > MOST_RATINGS:
            raise Refused(f"The file has more than {MOST_RATINGS:,} ratings. Split it by rater.")
        return sources

    @property
    def unread(self) -> list[str]:
        read = {each.column.index for each in self.candidates}
        read |= {column.index for column in self.keys.values()}
        return [each.title for each in self._columns if each.index not in read and each.header]

    def examples(self, column: Column) -> list[str]:
        held = sorted(filter(None, self._distinct_cells[column.index]))
        return [printable(cell, 16) for cell in held[:5]]

    @cached_property
    def questions(self) -> list[RatingsQuestion]:
        """What the file leaves open, whether or not it has been answered yet."""
        asked = []
        if (header := self.keys["patient_id"].header).lower().startswith("case"):
            asked.append(
                RatingsQuestion("cases", f"What does the column “{header}” hold?", _CASE_CHOICES)
            )
        if not self._date_order:
            wording = WORDINGS["date_order"]
            asked.append(RatingsQuestion("date_order", wording.text, wording.choices))
        return [*asked, *self._coding_questions()]

    @property
    def open_questions(self) -> list[RatingsQuestion]:
        return [each for each in self.questions if self.answers.get(each.name) not in each.choices]

    @property
    def has_case_numbers(self) -> bool:
        asked = any(each.name == "cases" for each in self.questions)
        return asked and self.answers.get("cases") == "number"

    def entries(self) -> list[Entry]:
        """Raises Refused, with every fault."""
        if self.open_questions:
            raise Refused([each.text for each in self.open_questions], "questions")
        if doubts := list(filter(None, map(headers.doubt, self.sources))):
            raise Refused(doubts)
        self._refuse_rival_columns()
        faults: list[Fault] = []
        entries = list(self._entries(faults))
        refuse_faults(faults)
        if not entries:
            raise Refused("The file holds no ratings.")
        return entries

    def _entries(self, faults: list[Fault]) -> Iterator[Entry]:
        def filled(readers: Mapping[str, tuple[Column, Callable[[str], Any]]]) -> dict[str, Any]:
            found = {}
            for name, (column, convert) in readers.items():
                if not cells.is_missing(cell := row[column.index]):
                    try:
                        found[name] = convert(cell)
                    except cells.BadCell as fault:
                        faults.append(Fault(number, column.title, cell, str(fault)))
            return found

        keys = {name: (column, self._key_reader(column)) for name, column in self.keys.items()}
        by_rater: dict[str, dict[str, tuple[Column, Callable[[str], str]]]] = {}
        for each in self.sources:
            by_rater.setdefault(each.rater, {})[each.question] = each.column, self._reader(each)
        needed = [self.keys[name] for name in ("patient_id", "rater", "round") if name in keys]
        misaligned = self.table.misaligned(1 + max(column.index for column in self.keys.values()))

        for number, row in self.table:
            if number in misaligned:
                fault = f"It has {misaligned[number]} cells, which does not match the header."
                faults.append(Fault(number, "", "", fault))
            elif not cells.is_summary(row[self.keys["patient_id"].index]):
                given = {rater: filled(readers) for rater, readers in by_rater.items()}
                if not any(given.values()):
                    continue
                blank = (each for each in needed if cells.is_missing(row[each.index]))
                faults += (Fault(number, each.title, "", "Fill this in.") for each in blank)
                about = filled(keys)
                for rater, answers in given.items():
                    if answers:
                        yield Entry(number, {"rater": rater, **about}, answers)

    def _key_reader(self, column: Column) -> Callable[[str], Any]:
        order = self._date_order or self.answers["date_order"]
        return _round if column.name == "round" else converter(column, {"date_order": order})

    def _reader(self, source: Source) -> Callable[[str], str]:
        level = self._level_reader(source)
        return lambda cell: CANNOT_ASSESS if _CANNOT_ASSESS.fullmatch(cell) else level(cell)

    def _level_reader(self, source: Source) -> Callable[[str], str]:
        coding = {"grade_coding": self.answers.get(_coding(source), "")}
        return converter(replace(source.column, name="grade"), coding)

    def _coding_questions(self) -> Iterator[RatingsQuestion]:
        numbered = {_coding(each) for each in self.sources if self._has_bare_numbers(each.column)}
        for name, topic in ("grade_coding", "overall grades"), ("score_coding", "scar and colour"):
            if name in numbered:
                text = f"In the {topic}, which number is Excellent?"
                yield RatingsQuestion(name, text, WORDINGS["grade_coding"].choices)

    def _refuse_the_other_scale(self, sources: list[Source]) -> None:
        """Where nothing else is read, any column may explain why."""
        columns = [each.column for each in sources] or self._columns
        is_change = any(each.name == "change" or self._has_changes(each) for each in columns)
        if is_change or any(map(headers.names_change, sources)):
            raise Refused(
                "This file holds ratings of change, and this panel gives Harris grades. "
                "Import it into a change panel."
            )

    @cached_property
    def _columns(self) -> list[Column]:
        return headers.understand(self.table.headers)

    @cached_property
    def _date_order(self) -> str:
        """As far as the file settles it: empty if it has to be asked."""
        questions = file_questions(self.table, list(self.keys.values()), {}, {})
        return next((question.answer for question in questions), "dmy")

    @cached_property
    def _distinct_cells(self) -> list[set[str]]:
        return [set(column) for column in zip(*(row for _, row in self.table), strict=False)]

    def _has_grades(self, column: Column) -> bool:
        held = self._distinct_cells[column.index]
        return any(grade_word(c) or _is_code(c) or _CANNOT_ASSESS.fullmatch(c) for c in held)

    def _has_changes(self, column: Column) -> bool:
        return any(map(change_word, self._distinct_cells[column.index]))

    def _has_bare_numbers(self, column: Column) -> bool:
        held = self._distinct_cells[column.index]
        return "grade_coding" not in column.marks and any(map(_is_code, held))

    def _refuse_rival_columns(self) -> None:
        roles = [(each.name, each) for each in self._columns if each.name in _KEYS]
        roles += [
            (f"{each.rater.casefold()}:{each.question}", each.column) for each in self.sources
        ]
        seen: dict[str, Column] = {}
        for role, column in roles:
            if (rival := seen.setdefault(role, column)) is not column:
                pair = f"“{rival.title}” and “{column.title}”"
                raise Refused(f"The columns {pair} would be read as one. Rename or delete one.")


def change_word(cell: str) -> Change | None:
    word = cell.lower().replace("_", " ")
    return next((each for each in CHANGES if word in (each.value, each.label.lower())), None)


def _coding(source: Source) -> str:
    return "grade_coding" if source.question == "grade" else "score_coding"


def _is_code(cell: str) -> bool:
    with suppress(cells.BadCell):
        return cells.number(cell)[0] in range(5)
    return False


def _round(cell: str) -> int:
    match = re.fullmatch(r"(?:r|round)? ?(\d)(?:\.0)?", cell, re.I | re.A)
    if not match or not 1 <= int(match[1]) <= MOST_ROUNDS:
        raise cells.BadCell(f"A round is a whole number from 1 to {MOST_ROUNDS}.")
    return int(match[1])
