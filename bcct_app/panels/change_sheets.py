"""Reading a change panel's ratings, in the same two layouts as Harris grades."""

from collections.abc import Callable, Iterator
from functools import cached_property

from bcct_app.clinical.change import CHANGES
from bcct_app.panels import headers
from bcct_app.panels.headers import Source
from bcct_app.panels.scales import CHANGE, HARRIS
from bcct_app.panels.sheets import RatingsQuestion, Sheet, change_word
from bcct_app.spreadsheets import Column, Refused, grade_word
from bcct_app.tables import cells

_CODING = RatingsQuestion(
    "change_coding",
    "Which number is no change?",
    {"0": "0 is none, 1 mild and 2 marked", "1": "1 is none, 2 mild and 3 marked"},
)


class ChangeSheet(Sheet):
    scale = CHANGE

    @cached_property
    def candidates(self) -> list[Source]:
        if "rater" in self.keys:
            return [Source(each, "change") for each in self._columns if self._is_answer(each)]
        filled = [c for c in self._columns if self._has_changes(c) or self._has_grades(c)]
        return list(filter(None, map(headers.raters_change, filled)))

    def _is_answer(self, column: Column) -> bool:
        # Trials call it a grade too, but only its words can show that it is not Harris's.
        return column.name == "change" or (column.name == "grade" and self._has_changes(column))

    def _level_reader(self, source: Source) -> Callable[[str], str]:
        return self._change

    def _change(self, cell: str) -> str:
        if word := change_word(cell):
            return word.value
        if (first := self.answers.get(_CODING.name, "")) in _CODING.choices:
            for change in CHANGES:
                if cell.removesuffix(".0") == str(int(first) + change.rank):
                    return change.value
        raise cells.BadCell("Give none, mild, marked or cannot assess, or one of their numbers.")

    def _coding_questions(self) -> Iterator[RatingsQuestion]:
        if any(self._has_bare_numbers(each.column) for each in self.sources):
            yield _CODING

    def _refuse_the_other_scale(self, sources: list[Source]) -> None:
        columns = [each.column for each in sources] or self._columns
        if any(map(self._is_harris, columns)):
            raise Refused(
                "This file holds Harris grades, and this panel rates the change from baseline. "
                "Its answers are none, mild and marked, in a column headed change."
            )

    def _is_harris(self, column: Column) -> bool:
        if column.name in HARRIS.questions and not self._is_answer(column):
            return True
        is_a_score = headers.raters_column(column).question != "grade"
        has_grades = any(map(grade_word, self._distinct_cells[column.index]))
        return is_a_score or has_grades or "grade_coding" in column.marks
