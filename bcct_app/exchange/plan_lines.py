"""The lines in which a plan tells what it would do."""

from collections.abc import Iterable
from typing import Any, Generic, NamedTuple, TypeVar

from bcct_app.patients.fields import Values
from bcct_app.patients.models import Visit
from bcct_app.spreadsheets.results import printable, shown

MOST_LINES = 500

Line = TypeVar("Line")


class Lines(Generic[Line]):
    """The first few, and the number of the others."""

    def __init__(self) -> None:
        self.first: list[Line] = []
        self.more = 0

    @property
    def is_full(self) -> bool:
        return len(self.first) >= MOST_LINES

    def add(self, line: Line) -> None:
        if self.is_full:
            self.more += 1
        else:
            self.first.append(line)

    def extend(self, lines: Iterable[Line]) -> None:
        for line in lines:
            self.add(line)


class Change(NamedTuple):
    row: int
    patient_id: str
    label: str
    before: str
    after: str

    def __str__(self) -> str:
        before, after = (f"“{printable(side)}”" if side else "blank" for side in self[-2:])
        return f"Row {self.row}, {self.label}: {before} would become {after}."


class Kept(NamedTuple):
    """Something that her record holds and the file does not."""

    row: int
    patient_id: str
    label: str
    value: str

    def __str__(self) -> str:
        return (
            f"Row {self.row}, {self.label}: her record holds “{printable(self.value)}”, and the "
            "file does not. An import erases nothing, so if it is wrong, remove it on her page."
        )


class Addition(NamedTuple):
    row: int
    patient_id: str
    is_new_patient: bool
    occasion: str  # Empty if the row is only about her.

    def __str__(self) -> str:
        whom = "a new patient" if self.is_new_patient else "a known patient"
        what = printable(self.occasion, 200) or "no assessment"
        return f"Row {self.row} is new: {printable(self.patient_id)}, {whom} ({what})."


class NearTwin(NamedTuple):
    row: int
    patient_id: str
    stored: str
    in_file: str
    assessment: int  # Its key.

    def __str__(self) -> str:
        return (
            f"Row {self.row} ({printable(self.in_file, 200)}) may be a correction of her stored "
            f"assessment ({printable(self.stored, 200)}), which would go on counting beside it. "
            "To correct that one instead, add --twins correct."
        )


def occasion(values: Values) -> str:
    title = Visit(date=values.get("assessed_on"), label=values.get("visit", "")).title
    if operator := values.get("operator"):
        return f"{title}, by {operator}"
    return title


def in_words(name: str, value: Any) -> str:
    if name == "landmarks" and value:
        x, y = value["notch"]
        return f"a marking with the notch at {x:g}, {y:g}"
    return shown(value)
