"""Deciding what the file itself settles, and what has to be asked."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import median_low
from typing import Literal, NamedTuple

from bcct_app.clinical.measures import MEASURES, SCORES
from bcct_app.patients import fields
from bcct_app.spreadsheets.columns import AREAS, DATES, LENGTHS, REVERSED, UNLABELLED, Column
from bcct_app.spreadsheets.evidence import Evidence
from bcct_app.spreadsheets.options import QUESTIONS, flag
from bcct_app.spreadsheets.results import Refused
from bcct_app.spreadsheets.values import grade_word
from bcct_app.tables import Table, dates

_MILLIMETRES = re.compile(r"(?<![a-z/.-])mm(?![a-z])|millimet", re.I)
# A few cells among so many others could be slips. In real files, a fifth or more are telling.
_SCORES_TO_EACH_ZERO = 20
_FEWEST_SCORES_AROUND_A_STRAY = 10
_DATES_TO_EACH_TELLING_ONE = 4


@dataclass(frozen=True)
class FileQuestion:
    name: str
    why: str
    answer: str = ""
    basis: Literal["", "given", "remembered", "assumed", "file"] = ""
    # The answer rests on cells that may be slips. The page asks, and a command warns.
    is_unsure: bool = False
    is_declared: bool = False  # By a column of the question's name.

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
    is_unsure: bool = False


def file_questions(
    table: Table,
    columns: Sequence[Column],
    given: Mapping[str, str],
    remembered: Mapping[str, str],
    overruled: Mapping[str, str] | None = None,
) -> Iterator[FileQuestion]:
    """Each question that bears on this file, with its answer where there is one."""
    evidence = Evidence(table, columns)
    for name, examine in _EXAMINERS.items():
        answer = given.get(name, "")
        if answer and answer not in QUESTIONS[name].choices:
            raise Refused(f"{name} must be one of: {', '.join(QUESTIONS[name].choices)}.")
        declared = evidence.declared(name)
        finding = examine(evidence)
        if not finding:
            continue
        if declared and overruled and name in overruled:
            why = f"The {name} column says {declared}."
            yield FileQuestion(name, why, overruled[name], "given", is_declared=True)
            continue
        if declared and answer not in ("", declared):
            raise Refused(f"The file's {name} column says {declared}, which is not {answer}.")
        if declared:
            yield FileQuestion(
                name, f"The {name} column says so.", declared, "file", is_declared=True
            )
        elif answer:
            yield FileQuestion(name, finding.why, answer, "given")
        else:
            yield _from_finding(name, finding, remembered.get(name, ""))


def _from_finding(name: str, finding: Finding, last_answer: str) -> FileQuestion:
    """A question that neither the user nor a column of its name has answered."""
    if finding.is_assumed and last_answer not in ("", finding.answer):
        why = f"The last file with these headers was in {last_answer}. {finding.why}"
        return FileQuestion(name, why)
    if finding.is_assumed:
        return FileQuestion(name, finding.why, finding.answer, "assumed")
    if finding.is_unsure and last_answer != finding.answer:
        if last_answer:
            return FileQuestion(name, finding.why)
        return FileQuestion(name, finding.why, finding.answer, "file", is_unsure=True)
    if finding.answer:
        return FileQuestion(name, finding.why, finding.answer, "file")
    if last_answer and last_answer not in finding.doubtful:
        return FileQuestion(name, finding.why, last_answer, "remembered")
    return FileQuestion(name, finding.why)


def _date_order(evidence: Evidence) -> Finding | None:
    ambiguous = ""  # The first cell that the two orders read differently.
    only: dict[str, str] = {}  # A cell that each order alone can read.
    telling = either = 0
    for column in evidence.columns_for(DATES, unless_marked="date_order"):
        for cell in evidence.cells(column):
            readings = dates.readings(cell)
            if len(readings) == 1:
                only.setdefault(next(iter(readings)), cell)
                telling += 1
            elif len(set(readings.values())) == 2:
                ambiguous = ambiguous or cell
                either += 1
    if len(only) == 2:
        why = f"“{only['dmy']}” has the day first, but “{only['mdy']}” has the month first."
        return Finding(why, doubtful=dates.ORDERS)
    if only:
        ((order, cell),) = only.items()
        if either >= _DATES_TO_EACH_TELLING_ONE * telling or (telling == 1 and either > 1):
            why = f"“{cell}” can be read in only one way, but most dates could be read in either."
            return Finding(why, order, is_unsure=True)
        return Finding(f"“{cell}” can be read in no other way.", order)
    if ambiguous:
        return Finding(f"“{ambiguous}” could be either, and no date settles it.")
    return None


def _length_unit(evidence: Evidence) -> Finding | None:
    unmarked = evidence.columns_for((*LENGTHS, *AREAS), unless_marked="length_unit")
    bare = []
    for column in unmarked:
        values = [size for size in evidence.bare_numbers(column) if size >= 0]  # Not -99.
        if values:
            bare.append((column, values))
    if not bare:
        return None
    titles = ", ".join(column.title for column, _ in bare)
    scope = f"The answer applies to {titles}. If they differ, put the unit in each header."
    for column, values in bare:
        if _too_large_for_centimetres(column.name, values):
            why = (
                f"{column.title} is typically {median_low(values):g} and reaches {max(values):g}, "
                f"which is large for centimetres. {scope}"
            )
            return Finding(why, doubtful=("cm",))
    if _mentions_millimetres(evidence, unmarked):
        return Finding(f"The file mentions millimetres, but some lengths have no unit. {scope}")
    why = f"No unit is given, and the sizes suit centimetres. {scope}"
    return Finding(why, "cm", is_assumed=True)


def _mentions_millimetres(evidence: Evidence, unmarked: Sequence[Column]) -> bool:
    if "mm" in evidence.marks((*LENGTHS, *AREAS), "length_unit"):
        return True
    if any(map(_MILLIMETRES.search, evidence.asides)):
        return True
    for column in unmarked:
        if _MILLIMETRES.search(column.header):
            return True
        if any("mm" in cell.lower() for cell in evidence.cells(column)):
            return True
    return False


def _too_large_for_centimetres(name: str, values: list[float]) -> bool:
    """One wild value is a slip in its row, and says nothing of the column's unit."""
    unusual = MEASURES[name].unusual_above
    largest_median = unusual / 1.5
    if all(value.is_integer() for value in values):
        largest_median = unusual / 3.5  # Whole numbers are more likely to be millimetres.
    if median_low(values) > largest_median:
        return True
    large = sum(value > unusual for value in values)
    return large >= max(2, len(values) / 5)


def _score_scale(evidence: Evidence) -> Finding | None:
    scores = []
    for column in evidence.columns_for(SCORES, unless_marked="score_scale"):
        # Any other number is a fault or a code, whatever the scale.
        scores += [score for score in evidence.bare_numbers(column) if 0 <= score <= 4]
    if not scores:
        return None
    low = sum(0 <= score < 1 for score in scores)  # Scores that only 0 to 3 allows.
    high = sum(3 < score <= 4 for score in scores)  # Scores that only 1 to 4 allows.
    marks = evidence.marks(SCORES, "score_scale")
    if low and high >= min(low, 2):
        why = "Some scores are under 1 and some are over 3, which fits neither."
        return Finding(why, doubtful=("0-3", "1-4"))
    if REVERSED in marks or UNLABELLED in marks:
        why = "One column has a coding of its own. If the other has it too, say so in its header."
        return Finding(why, doubtful=("0-3", "1-4"))
    if low and "1-4" not in marks:
        return _under_one(low, len(scores))
    if len(marks) == 1 and not low and not (high and "0-3" in marks):
        return Finding("A header says so.", marks.pop())
    why = "The scores do not settle it, and the wrong scale would move every grade."
    doubtful = []
    if high:
        doubtful.append("0-3")
    if low:
        doubtful.append("1-4")
    return Finding(why, doubtful=tuple(doubtful))


def _under_one(low: int, total: int) -> Finding:
    is_stray = low == 1 and total >= _FEWEST_SCORES_AROUND_A_STRAY
    if is_stray or total >= _SCORES_TO_EACH_ZERO * low:
        why = f"Of {total:,} scores, all but {low:,} would also suit 1 to 4."
        return Finding(why, "0-3", is_unsure=True)
    return Finding("Some scores are under 1.", "0-3")


def _grade_coding(evidence: Evidence) -> Finding | None:
    for column in evidence.columns_for(fields.JUDGEMENTS, unless_marked="grade_coding"):
        codes = [code for code in evidence.bare_numbers(column) if code in range(5)]
        if not codes:
            continue
        words = [cell for cell in evidence.cells(column) if grade_word(cell)]
        if len(set(codes)) < len(words):
            continue  # Among words, a stray number is a slip in its row.
        why = (
            f"{column.title} holds numbers, and centres differ in how they number the grades. "
            "If it is not the aesthetic grade, ignore that column."
        )
        doubtful = []
        if 0 in codes:
            doubtful += ["1=excellent", "4=excellent"]
        if 4 in codes:
            doubtful.append("0=excellent")
        return Finding(why, doubtful=tuple(doubtful))
    return None


_EXAMINERS: dict[str, Callable[[Evidence], Finding | None]] = {
    "date_order": _date_order,
    "length_unit": _length_unit,
    "score_scale": _score_scale,
    "grade_coding": _grade_coding,
}
