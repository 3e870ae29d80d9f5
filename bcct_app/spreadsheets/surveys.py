"""A first look at a file: its table, its columns and its questions."""

from collections.abc import Callable
from dataclasses import dataclass

from bcct_app.spreadsheets import columns as headers
from bcct_app.spreadsheets.columns import Column
from bcct_app.spreadsheets.options import Options
from bcct_app.spreadsheets.questions import FileQuestion, file_questions
from bcct_app.spreadsheets.results import Refused, printable
from bcct_app.tables import Table, read_table

Recall = Callable[[list[str]], Options]


@dataclass(frozen=True)
class Survey:
    table: Table
    columns: list[Column]
    problems: list[str]  # What is wrong with the columns. Any problem stops the survey there.
    questions: list[FileQuestion]
    is_remembered: bool = False  # Whether the columns are as chosen for an earlier file.

    @property
    def answers(self) -> dict[str, str]:
        return {question.name: question.answer for question in self.questions if question.answer}

    @property
    def open_questions(self) -> list[FileQuestion]:
        return [question for question in self.questions if not question.answer]

    def require_columns(self) -> None:
        if self.problems:
            found = ", ".join(f"“{printable(column.title)}”" for column in self.columns[:40])
            way_out = 'Name a column with --column "Their header=lbc", or "Their header=ignore".'
            raise Refused([*self.problems, f"The headers are {found}.", way_out], "columns")

    def require_answers(self) -> None:
        self.require_columns()
        if self.open_questions:
            raise Refused([str(question) for question in self.open_questions], "questions")


def survey(content: bytes, options: Options, recall: Recall = lambda _: Options()) -> Survey:
    """Raises Unreadable or Refused. `recall` gives what was chosen for such headers before."""
    table = read_table(content, recognise=headers.recognise, sheet=options.sheet)
    remembered = recall(table.headers)
    columns = headers.understand(table.headers, options.columns or remembered.columns)
    problems = list(headers.problems(columns))
    if problems:
        return Survey(table, columns, problems, [])
    questions = file_questions(table, columns, options.answers, remembered.answers)
    is_remembered = bool(remembered.columns) and not options.columns
    return Survey(table, columns, [], list(questions), is_remembered)
