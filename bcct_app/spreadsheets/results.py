"""What reading a file gives: rows, faults and warnings."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.core.exceptions import ValidationError

from bcct_app.clinical import measures
from bcct_app.patients.fields import FlatRecord

# Past this many faults, only a row's first is kept: a wrong mapping can fault millions of cells.
MOST_FAULTS = 50_000


class Refused(ValidationError):
    """The file cannot be used as it is. Its messages may quote cells: never log or store them."""


class Fault(NamedTuple):
    row: int
    column: str
    value: str
    message: str

    def __str__(self) -> str:
        place = f"Row {self.row}"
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


@dataclass
class Remarks:
    """Faults keep a row out. Warnings do not, and each is said once with all its rows."""

    headers: Mapping[str, str]  # The header of the column that holds each field.
    faults: list[Fault] = field(default_factory=list)
    bad_rows: set[int] = field(default_factory=set)
    _warnings: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))

    def fault(self, row: int, name: str, value: object, message: str) -> None:
        if len(self.faults) < MOST_FAULTS or row not in self.bad_rows:
            self.faults.append(Fault(row, self.headers.get(name, name), shown(value), message))
        self.bad_rows.add(row)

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


def refuse_faults(faults: list[Fault]) -> None:
    if not faults:
        return
    if len(faults) == 1:
        heading = "The file has 1 fault, and was not used."
    else:
        heading = f"The file has {len(faults):,} faults, and was not used."
    in_order = sorted(faults, key=lambda fault: fault.row)
    raise Refused([heading, *map(str, in_order)], "faults")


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
