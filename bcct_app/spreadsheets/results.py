"""What reading a file gives: rows, faults and warnings."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.core.exceptions import ValidationError

from bcct_app.clinical import measures
from bcct_app.patients.fields import FlatRecord

# Past this many faults, only a row's first is kept: a wrong mapping can fault millions of cells.
MOST_FAULTS = 50_000
MOST_UNKNOWN_VALUES = 60
_EXAMPLES = '--value "Bom=good", --value "Esq=left" or --value=-99=missing'


class Refused(ValidationError):
    """The file cannot be used as it is. Its messages may quote cells: never log or store them."""


class Fault(NamedTuple):
    row: int
    column: str
    value: str
    message: str

    def __str__(self) -> str:
        return self.in_rows([self.row])

    def in_rows(self, rows: Iterable[int]) -> str:
        place = rows_in_words(rows)
        if self.column:
            place += f", {self.column}"
        if self.value:
            place += f" “{printable(self.value)}”"
        return f"{place}: {self.message}"


class Row(NamedTuple):
    """Clean values, without the empty ones. As a dictionary it would take twice the memory."""

    number: int
    names: tuple[str, ...]
    cells: tuple[Any, ...]

    @property
    def values(self) -> FlatRecord:
        return dict(zip(self.names, self.cells, strict=True))

    @property
    def patient_id(self) -> str:
        return self.cells[self.names.index("patient_id")]


class Unknown(NamedTuple):
    """A value that may be one of the unit's own words or codes."""

    spellings: dict[str, None]  # These three are sets, in the order of the file.
    columns: dict[str, None]
    meanings: dict[str, None]  # What it could mean in them.

    @property
    def value(self) -> str:
        return next(iter(self.spellings))


@dataclass
class Remarks:
    """Faults keep a row out. Warnings do not, and each is said once with all its rows."""

    headers: Mapping[str, str]  # The header of the column that holds each field.
    faults: list[Fault] = field(default_factory=list)
    bad_rows: set[int] = field(default_factory=set)
    unknown: dict[str, Unknown] = field(default_factory=dict)  # Each is in some of the faults.
    _warnings: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))

    def fault(self, row: int, name: str, value: object, message: str) -> None:
        self.add(Fault(row, self.headers.get(name, name), shown(value), message))

    def add(self, fault: Fault) -> None:
        if len(self.faults) < MOST_FAULTS or fault.row not in self.bad_rows:
            self.faults.append(fault)
        self.bad_rows.add(fault.row)

    def note_unknown(self, key: str, fault: Fault, meanings: Iterable[str]) -> None:
        if key in self.unknown or len(self.unknown) < MOST_UNKNOWN_VALUES:
            unknown = self.unknown.setdefault(key, Unknown({}, {}, {}))
            unknown.spellings[fault.value] = unknown.columns[fault.column] = None
            unknown.meanings.update(dict.fromkeys(meanings))

    def refuse_faults(self) -> None:
        refuse_faults(self.faults, self.unknown.values())

    def warn(self, message: str, *rows: int) -> None:
        self._warnings[message] += rows

    @property
    def warnings(self) -> list[str]:
        warnings = []
        for message, rows in self._warnings.items():
            if rows:
                warnings.append(f"{rows_in_words(rows)}: {message}")
            else:
                warnings.append(message)
        return warnings


@dataclass
class Reading:
    rows: list[Row]  # The sound rows that are assessments, in the file's order.
    bare_rows: list[Row]  # The sound rows of patients who have no assessment in the file.
    treatments: dict[str, FlatRecord]  # What any sound row says of each patient's treatment.
    remarks: Remarks
    interpretation: str  # The sheet, columns and answers, as text to compare.
    labels: Mapping[str, str]  # Of each field that the file has a column for.
    is_our_export: bool
    is_numbered: bool  # Whether its patients are its rows' numbers, under a prefix.


def refuse_faults(faults: list[Fault], unknown: Collection[Unknown] = ()) -> None:
    if not faults:
        return
    if len(faults) == 1:
        heading = "The file has 1 fault, and was not used."
    else:
        heading = f"The file has {len(faults):,} faults, and was not used."
    if unknown:
        values = measures.listed(f"“{printable(each.value)}”" for each in unknown)
        heading += (
            f" If it has words or codes of its own, say what they mean, like {_EXAMPLES}. "
            f"These are not known: {values}."
        )
    raise Refused([heading, *_fault_lines(faults, unknown)], "faults")


def _fault_lines(faults: list[Fault], unknown: Collection[Unknown]) -> list[str]:
    """An unknown value has one line for each column, however many rows hold it."""
    repeated = {spelling for each in unknown for spelling in each.spellings}
    rows_by_fault: dict[Fault, list[int]] = defaultdict(list)
    for fault in sorted(faults, key=lambda fault: fault.row):
        rows_by_fault[fault._replace(row=0) if fault.value in repeated else fault].append(fault.row)
    return [fault.in_rows(rows) for fault, rows in rows_by_fault.items()]


def rows_in_words(rows: Iterable[int], most: int = 8) -> str:
    """Row numbers at the start of a sentence: "Rows 3, 4 and 9"."""
    numbers = [str(number) for number in sorted(set(rows))]
    if len(numbers) > most + 1:
        numbers[most:] = [f"{len(numbers) - most:,} more"]
    if len(numbers) == 1:
        return f"Row {numbers[0]}"
    return f"Rows {measures.listed(numbers)}"


def shown(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return str(value)


def printable(text: str, most: int = 60) -> str:
    """Short, on one line, and with nothing in it that a terminal would obey."""
    visible = "".join(each if each.isprintable() else "\ufffd" for each in text[:most])
    if len(text) > most:
        return f"{visible}…"
    return visible
