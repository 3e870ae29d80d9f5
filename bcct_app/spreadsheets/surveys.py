"""A first look at a file: its table, its columns and its questions."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from bcct_app.audit.trail import Actor
from bcct_app.patients import variables as own
from bcct_app.spreadsheets import bcct_core, enrolment, headers, labels, wide
from bcct_app.spreadsheets import columns as rules
from bcct_app.spreadsheets.columns import EXACT, REPEAT, Column
from bcct_app.spreadsheets.headers import Variables
from bcct_app.spreadsheets.options import Options
from bcct_app.spreadsheets.questions import FileQuestion, file_questions
from bcct_app.spreadsheets.results import Refused, printable
from bcct_app.spreadsheets.statements import overrule, statements
from bcct_app.spreadsheets.vocabulary import Vocabulary
from bcct_app.tables import Table, encoding_warning, read_table

Recall = Callable[[Table], Options]

NEEDS_PREFIX = "This is BCCT.core's database, which has no identifiers. Give a prefix for them."
NEEDS_PART = "This is BCCT.core's export. Say which part of the file name is the patient."
_HOW_TO_NAME = (
    'Name a column with --column "Their header=lbc", "Their header=lbc@year 3" or '
    '"Their header=ignore".'
)
_WAYS_OUT = {
    NEEDS_PREFIX: "With --id-prefix OLD- its rows become OLD-0001, OLD-0002 and so on.",
    NEEDS_PART: 'With --column "Image Filename=patient_id" it is all of it.',
}


@dataclass(frozen=True)
class Survey:
    table: Table
    columns: list[Column]
    options: Options  # As given, with any encoding that was remembered.
    variables: Variables
    vocabulary: Vocabulary
    problems: list[str]  # What is wrong with the columns. Any problem stops the survey there.
    questions: list[FileQuestion] = field(default_factory=list)
    statements: list[FileQuestion] = field(default_factory=list)  # What its headers settle.
    is_remembered: bool = False  # Whether the columns are as chosen for an earlier file.
    is_numbered: bool = False  # Whether its patients are its rows' numbers, under a prefix.
    doubts: list[str] = field(default_factory=list)  # Why a known header was not read.

    @property
    def answers(self) -> dict[str, str]:
        return {question.name: question.answer for question in self.questions if question.answer}

    @property
    def open_questions(self) -> list[FileQuestion]:
        return [question for question in self.questions if not question.answer]

    @cached_property
    def is_our_export(self) -> bool:
        return any(header.startswith("predicted_grade") for header in self.table.headers)

    def understand(self, index: int, header: str) -> Column:
        return headers.understand_header(index, header, self.variables)

    def label_of(self, name: str) -> str:
        return self.variables[name].label if name in self.variables else rules.label_of(name)

    def require_columns(self) -> None:
        if NEEDS_PREFIX in self.problems:
            raise Refused([NEEDS_PREFIX, _WAYS_OUT[NEEDS_PREFIX]], "columns")
        if self.problems:
            found = ", ".join(f"“{printable(column.title)}”" for column in self.columns[:40])
            way_out = _WAYS_OUT.get(self.problems[0], _HOW_TO_NAME)
            lines = [*self.problems, f"The headers are {found}.", encoding_warning(self.table)]
            raise Refused([*filter(None, lines), way_out], "columns")

    def require_answers(self) -> None:
        self.require_columns()
        if self.open_questions:
            raise Refused([str(question) for question in self.open_questions], "questions")


def survey(
    content: bytes,
    options: Options,
    recall: Recall = lambda _: Options(),
    *,
    importer: Actor | None = None,
) -> Survey:
    """Raises Unreadable or Refused. `recall` gives what was chosen for such headers before."""
    table, is_numbered = _find_table(content, options)
    remembered = recall(table)
    if remembered.encoding and not options.encoding and table.encoding == "cp1252":
        options = replace(options, encoding=remembered.encoding)
        table, is_numbered = _find_table(content, options)
        table.is_encoding_detected = True  # Nobody has chosen it for this file, so it is quoted.

    variables = own.defined()
    chosen = options.columns or _still_sound(remembered, table, variables)
    renamed = [theirs for theirs, _ in (*options.values, *remembered.values)]
    recorded = partial(enrolment.on_record, importer, renamed)
    columns = _columns(table, chosen, variables)
    columns, doubts = enrolment.settle(columns, table, remembered.columns, recorded)
    if rules.is_roster(columns):  # Only an assessment has notes.
        columns = [replace(each, name="") if each.name == "notes" else each for each in columns]
    vocabulary = Vocabulary(options.values, remembered.values, variables)
    problems = _problems(table, columns)
    if is_numbered and not options.id_prefix:
        problems = [NEEDS_PREFIX]
    found = Survey(table, columns, options, variables, vocabulary, problems)
    found = replace(found, is_numbered=is_numbered, doubts=doubts)
    if problems:
        return found

    table = vocabulary.translate(table, columns)
    stated = list(statements(columns, options.overruled, remembered.overruled))
    columns = overrule(columns, options.overruled)
    questions = file_questions(
        table, columns, options.answers, remembered.answers, options.overruled
    )
    return replace(
        found,
        table=table,
        columns=columns,
        questions=list(questions),
        statements=stated,
        is_remembered=bool(remembered.columns) and not options.columns,
    )


def _find_table(content: bytes, options: Options) -> tuple[Table, bool]:
    """With whether its rows are numbered in place of identifiers."""

    def read(header_row: int | None) -> Table:
        return read_table(
            content,
            recognise=enrolment.recognise_older,
            sheet=options.sheet,
            encoding=options.encoding,
            header_row=header_row,
        )

    if bcct_core.is_database(content):
        return bcct_core.with_identifiers(read(header_row=0), options.id_prefix), True
    table = read(options.header_row)
    if bcct_core.is_export(table):
        table = bcct_core.with_parts_of_file_names(table)
    return table, False


def _still_sound(remembered: Options, table: Table, variables: Variables) -> dict[str, str]:
    """A variable may have been deleted since. Release 1.0.0 ignored REDCap's repeats unasked."""
    repeats = [
        f"#{n}" for n, each in enumerate(table.headers, 1) if headers.recognise(each) == REPEAT
    ]
    return {
        which: choice
        for which, choice in remembered.columns.items()
        if headers.is_field(choice.partition("@")[0], variables) and which not in repeats
    }


def _columns(table: Table, chosen: Mapping[str, str], variables: Variables) -> list[Column]:
    in_sets = rules.sets_in(table.headers)

    def understand(index: int, header: str) -> Column:
        name = header.replace(" ", "_")
        if name in in_sets:
            return Column(index, header, name, {}, EXACT)
        return headers.understand_header(index, header, variables)

    columns = [understand(index, header) for index, header in enumerate(table.headers)]
    for index, label in enumerate(table.labels):
        columns[index] = labels.with_label(columns[index], label, variables)
    if bcct_core.is_export(table):
        columns = bcct_core.name_exported(columns)
    columns = headers.choose(enrolment.claim(columns, table), chosen, variables)
    columns = rules.keep_most_certain(wide.find_visits(columns, table, understand))
    for index, value_labels in enumerate(table.value_labels):
        columns[index] = labels.with_value_labels(columns[index], value_labels)
    return columns


def _problems(table: Table, columns: list[Column]) -> list[str]:
    if bcct_core.is_export(table) and all(each.name != "patient_id" for each in columns):
        return [NEEDS_PART]
    return [*rules.problems(columns), *wide.problems(columns)]
