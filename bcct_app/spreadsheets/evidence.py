"""What a file's cells show of its units, scales and dates."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from bcct_app.clinical.measures import SCORES
from bcct_app.patients import fields
from bcct_app.spreadsheets.columns import AREAS, DATES, LENGTHS, Column, misaligned_rows
from bcct_app.spreadsheets.options import QUESTIONS
from bcct_app.spreadsheets.results import Refused, printable
from bcct_app.tables import Table, cells

_SURVEYED = {*DATES, *LENGTHS, *AREAS, *SCORES, *fields.JUDGEMENTS, "score_scale", "length_unit"}


class Evidence:
    """The distinct cells of each column that could raise a question, with how often each occurs."""

    def __init__(self, table: Table, columns: Sequence[Column]) -> None:
        # Whatever else could name a unit: titles, footnotes, and a column that holds just that.
        self.asides = [*table.titles, *(each.label for each in columns if each.name in LENGTHS)]
        self.columns = [column for column in columns if column.name in _SURVEYED]
        self._cells: dict[int, Counter[str]] = {column.index: Counter() for column in self.columns}
        # A standard deviation of 0.8, or a cell that has slipped, must not settle the scale.
        misaligned = misaligned_rows(table, columns)
        patient_place = _patient_place(columns)
        declarations = [column.index for column in self.columns_for(list(QUESTIONS))]
        for number, row in table:
            if not any(row[1:]) and " " in row[0]:
                self.asides.append(row[0])
            elif "mm" in row:
                self.asides.append("mm")
            if number in misaligned:
                continue
            is_patient = patient_place is None or _is_identifier(row[patient_place])
            counted = self._cells if is_patient else declarations
            for index in counted:
                self._cells[index][row[index]] += 1

    def columns_for(self, names: Sequence[str], unless_marked: str = "") -> list[Column]:
        """The columns of these fields, but for any whose header answers `unless_marked`."""
        return [
            each
            for each in self.columns
            if each.name in names and not each.marks.get(unless_marked)
        ]

    def cells(self, column: Column) -> list[str]:
        return [cell for cell in self._cells[column.index] if not cells.is_missing(cell)]

    def bare_numbers(self, column: Column) -> list[float]:
        """The column's numbers that have no unit, each as often as it occurs."""
        found = []
        for cell, count in self._cells[column.index].items():
            with suppress(cells.BadCell):
                value, unit = cells.number(cell)
                if not unit:
                    found += [value] * count
        return found

    def marks(self, names: Sequence[str], question: str) -> set[str]:
        return {column.marks.get(question, "") for column in self.columns_for(names)} - {""}

    def declared(self, question: str) -> str:
        """The answer in a column of the question's own name, as our export and template have."""
        found = set()
        for column in self.columns_for([question]):
            for cell in self.cells(column):
                found.add(cell.lower().replace(" to ", "-").replace("–", "-"))
        choices = QUESTIONS[question].choices
        if len(found) > 1 or not found <= {*choices}:
            held = ", ".join(f"“{printable(cell)}”" for cell in sorted(found)[:3])
            allowed = " and ".join(choices)
            raise Refused(
                f"The {question} column must hold one of {allowed} throughout, but "
                f"it holds {held}. A spreadsheet may have turned it into a date: type it as text."
            )
        return found.pop() if found else ""


def _patient_place(columns: Sequence[Column]) -> int | None:
    for column in columns:
        if column.name == "patient_id":
            return column.index
    return None


def _is_identifier(cell: str) -> bool:
    return not cells.is_missing(cell) and not cells.is_summary(cell)
