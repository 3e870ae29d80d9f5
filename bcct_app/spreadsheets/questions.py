"""Deciding what the file itself settles, and what has to be asked."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from statistics import median_low
from typing import Literal, NamedTuple

from bcct_app.clinical.measures import MEASURES, SCORES
from bcct_app.patients import fields
from bcct_app.spreadsheets.columns import AREAS, DATES, LENGTHS, REVERSED, Column, misaligned_rows
from bcct_app.spreadsheets.options import QUESTIONS, flag
from bcct_app.spreadsheets.results import Refused, printable
from bcct_app.spreadsheets.values import grade_word
from bcct_app.tables import Table, cells, dates

_SURVEYED = {*DATES, *LENGTHS, *AREAS, *SCORES, *fields.JUDGEMENTS, "score_scale", "length_unit"}
_MILLIMETRES = re.compile(r"(?<![a-z/.-])mm(?![a-z])|millimet", re.I)


@dataclass(frozen=True)
class FileQuestion:
    name: str
    why: str
    answer: str = ""
    basis: Literal["", "given", "remembered", "assumed", "file"] = ""

    def __str__(self) -> str:
        wording = QUESTIONS[self.name]
        options = " or ".join(f"{flag(self.name)} {choice}" for choice in wording.choices)
        return f"{wording.text} {self.why} Answer with {options}."


class Finding(NamedTuple):
    """What the cells show. Without an answer, the question is open."""

    why: str
    answer: str = ""
    is_assumed: bool = False
    # Answers that sit badly with this file, however right they were for the last one.
    doubtful: tuple[str, ...] = ()


class Evidence:
    """The distinct cells of each column that could raise a question, with how often each occurs."""

    def __init__(self, table: Table, columns: Sequence[Column]) -> None:
        # Whatever else could name a unit: titles, footnotes, and a column that holds just that.
        self.asides = [*table.titles]
        self.columns = [column for column in columns if column.name in _SURVEYED]
        self._cells: dict[int, Counter[str]] = {column.index: Counter() for column in self.columns}
        # A standard deviation of 0.8, or a cell that has slipped, must not settle the scale.
        misaligned = misaligned_rows(table, columns)
        who = next((column.index for column in columns if column.name == "patient_id"), None)
        declarations = [column.index for column in self.of(list(QUESTIONS))]
        for number, row in table:
            if not any(row[1:]) and " " in row[0]:
                self.asides.append(row[0])
            elif "mm" in row:
                self.asides.append("mm")
            if number in misaligned:
                continue
            is_patient = who is None or not (
                cells.is_missing(row[who]) or cells.is_summary(row[who])
            )
            for index in self._cells if is_patient else declarations:
                self._cells[index][row[index]] += 1

    def of(self, names: Sequence[str], unless_marked: str = "") -> list[Column]:
        return [c for c in self.columns if c.name in names and not c.marks.get(unless_marked)]

    def cells(self, column: Column) -> list[str]:
        return [cell for cell in self._cells[column.index] if not cells.is_missing(cell)]

    def numbers(self, column: Column, unit: str = "") -> list[float]:
        found = []
        for cell, count in self._cells[column.index].items():
            with suppress(cells.BadCell):
                value, its_unit = cells.number(cell)
                found += [value] * count * (its_unit == unit)
        return found

    def marks(self, names: Sequence[str], question: str) -> set[str]:
        return {column.marks.get(question, "") for column in self.of(names)} - {""}

    def declared(self, question: str) -> str:
        """The answer in a column of the question's own name, as our export and template have."""
        found = {
            cell.lower().replace(" to ", "-").replace("–", "-")
            for column in self.of([question])
            for cell in self.cells(column)
        }
        choices = QUESTIONS[question].choices
        if len(found) > 1 or not found <= {*choices}:
            held = ", ".join(f"“{printable(cell)}”" for cell in sorted(found)[:3])
            raise Refused(
                f"The {question} column must hold one of {' and '.join(choices)} throughout, but "
                f"it holds {held}. A spreadsheet may have turned it into a date: type it as text."
            )
        return found.pop() if found else ""


def file_questions(
    table: Table, columns: Sequence[Column], given: Mapping[str, str], remembered: Mapping[str, str]
) -> Iterator[FileQuestion]:
    """Each question that bears on this file, with its answer where there is one."""
    evidence = Evidence(table, columns)
    for name, examine in _EXAMINERS.items():
        answer = given.get(name, "")
        if answer and answer not in QUESTIONS[name].choices:
            raise Refused(f"{name} must be one of: {', '.join(QUESTIONS[name].choices)}.")
        declared = evidence.declared(name)
        if not (finding := examine(evidence)):
            continue
        if declared and answer not in ("", declared):
            raise Refused(f"The file's {name} column says {declared}, which is not {answer}.")
        last = remembered.get(name, "")
        if declared:
            yield FileQuestion(name, f"The {name} column says so.", declared, "file")
        elif answer:
            yield FileQuestion(name, finding.why, answer, "given")
        elif finding.is_assumed and last not in ("", finding.answer):
            yield FileQuestion(
                name, f"The last file with these headers was in {last}. {finding.why}"
            )
        elif finding.answer:
            basis: Literal["assumed", "file"] = "assumed" if finding.is_assumed else "file"
            yield FileQuestion(name, finding.why, finding.answer, basis)
        elif last and last not in finding.doubtful:
            yield FileQuestion(name, finding.why, last, "remembered")
        else:
            yield FileQuestion(name, finding.why)


def _date_order(evidence: Evidence) -> Finding | None:
    either = ""
    only: dict[str, str] = {}  # A cell that each order alone can read.
    for column in evidence.of(DATES, unless_marked="date_order"):
        for cell in evidence.cells(column):
            readings = dates.readings(cell)
            if len(readings) == 1:
                only.setdefault(next(iter(readings)), cell)
            elif len(set(readings.values())) == 2:
                either = either or cell
    if len(only) == 2:
        why = f"“{only['dmy']}” has the day first, but “{only['mdy']}” has the month first."
        return Finding(why, doubtful=dates.ORDERS)
    if only:
        ((order, cell),) = only.items()
        return Finding(f"“{cell}” can be read in no other way.", order)
    return Finding(f"“{either}” could be either, and no date settles it.") if either else None


def _length_unit(evidence: Evidence) -> Finding | None:
    sizes = (*LENGTHS, *AREAS)
    unmarked = evidence.of(sizes, unless_marked="length_unit")
    bare = [(column, values) for column in unmarked if (values := evidence.numbers(column))]
    if not bare:
        return None
    titles = ", ".join(column.title for column, _ in bare)
    scope = f"The answer applies to {titles}. If they differ, put the unit in each header."
    for column, values in bare:
        if _too_large_for_centimetres(column.name, values):
            typical = f"{median_low(values):g}"
            why = f"{column.title} is typically {typical} and reaches {max(values):g}, "
            return Finding(f"{why}which is large for centimetres. {scope}", doubtful=("cm",))
    if (
        "mm" in evidence.marks(sizes, "length_unit")
        or any(map(_MILLIMETRES.search, [*evidence.asides, *(c.header for c in unmarked)]))
        or any("mm" in cell.lower() for column in unmarked for cell in evidence.cells(column))
    ):
        return Finding(f"The file mentions millimetres, but some lengths have no unit. {scope}")
    return Finding(f"No unit is given, and the sizes suit centimetres. {scope}", "cm", True)


def _too_large_for_centimetres(name: str, values: list[float]) -> bool:
    """One wild value is a slip in its row, and says nothing of the column's unit."""
    unusual, typical = MEASURES[name].unusual_above, median_low(values)
    large = sum(value > unusual for value in values)
    are_whole = all(value.is_integer() for value in values)
    return typical > unusual / (3.5 if are_whole else 1.5) or large >= max(2, len(values) / 5)


def _score_scale(evidence: Evidence) -> Finding | None:
    unmarked = evidence.of(SCORES, unless_marked="score_scale")
    scores = [score for column in unmarked for score in evidence.numbers(column)]
    if not scores:
        return None
    low, high = sum(0 <= score < 1 for score in scores), sum(3 < score <= 4 for score in scores)
    marks = evidence.marks(SCORES, "score_scale")
    if low and high >= min(low, 2):
        why = "Some scores are under 1 and some are over 3, which fits neither."
        return Finding(why, doubtful=("0-3", "1-4"))
    if REVERSED in marks:
        why = "One header has 4 as Excellent. If the other column does too, say so in its header."
        return Finding(why, doubtful=("0-3", "1-4"))
    if low and "1-4" not in marks:
        return Finding("Some scores are under 1.", "0-3")
    if len(marks) == 1 and not low and not (high and "0-3" in marks):
        return Finding("A header says so.", marks.pop())
    why = "The scores do not settle it, and the wrong scale would move every grade."
    return Finding(why, doubtful=("0-3",) * bool(high) + ("1-4",) * bool(low))


def _grade_coding(evidence: Evidence) -> Finding | None:
    for column in evidence.of(fields.JUDGEMENTS, unless_marked="grade_coding"):
        codes = [code for code in evidence.numbers(column) if code in range(5)]
        # Among words, a stray number is a slip in its row.
        if codes and len(set(codes)) >= sum(bool(grade_word(c)) for c in evidence.cells(column)):
            why = (
                f"{column.title} holds numbers, and centres differ in how they number the grades. "
                "If it is not the aesthetic grade, ignore that column."
            )
            doubtful = ("1=excellent", "4=excellent") * (0 in codes)
            return Finding(why, doubtful=doubtful + ("0=excellent",) * (4 in codes))
    return None


_EXAMINERS: dict[str, Callable[[Evidence], Finding | None]] = {
    "date_order": _date_order,
    "length_unit": _length_unit,
    "score_scale": _score_scale,
    "grade_coding": _grade_coding,
}
