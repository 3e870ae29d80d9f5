"""Warnings about how a file as a whole was read."""

from collections.abc import Iterator

from bcct_app.clinical.measures import MEASURES, listed
from bcct_app.patients.fields import ENROLMENT
from bcct_app.spreadsheets import bcct_core, wide
from bcct_app.spreadsheets.columns import CORRECTION, RESULTS, Column, is_finding, is_roster
from bcct_app.spreadsheets.options import QUESTIONS, flag
from bcct_app.spreadsheets.results import printable
from bcct_app.spreadsheets.surveys import Survey
from bcct_app.spreadsheets.visit_names import split_visit
from bcct_app.spreadsheets.vocabulary import MISSING
from bcct_app.tables import cells, encoding_warning

_MOST_COLUMNS_NAMED = 20


def about_the_file(survey: Survey) -> Iterator[str]:
    if warning := encoding_warning(survey.table):
        yield warning
    yield from _about_unsure_answers(survey)
    if is_roster(survey.columns):
        yield "No column is read as a measure or a grade, so the file gives only patients."
    if any(header.startswith("scored_from") for header in survey.table.headers):
        yield (
            "This export has each visit's means, which would be stored as one assessment with no "
            "operator. To bring records back as they were, use a row for each assessment."
        )
    yield from _about_ignored_columns(survey)
    yield from survey.doubts
    yield from _about_unread_visits(survey)
    yield from _about_labels(survey)
    yield from _about_the_table(survey)
    yield from _about_own_values(survey)


def ignored_titles(survey: Survey) -> list[str]:
    """In a file that we did not write, a column called "score" may hold anything."""
    expected = ["", CORRECTION]
    if survey.is_our_export:
        expected += RESULTS
    titles = []
    for column in survey.columns:
        is_expected = column.header in expected or bcct_core.is_file_name(column, survey.table)
        if not column.name and not is_expected:
            titles.append(column.title)
    return titles


def _about_unsure_answers(survey: Survey) -> Iterator[str]:
    for question in survey.questions:
        if question.is_unsure:
            wording = QUESTIONS[question.name]
            other = next(choice for choice in wording.choices if choice != question.answer)
            yield (
                f"{wording.subject}: read as “{wording.choices[question.answer]}”. {question.why} "
                f"If that is wrong, add {flag(question.name)} {other}."
            )


def _about_unread_visits(survey: Survey) -> Iterator[str]:
    if unread := wide.unread_visits(survey.columns, survey.understand):
        title, choice = printable(unread[0].title), printable(unread[0].choice)
        yield (
            f"“{title}” is ignored, but seems to be of another visit. To read such a column, "
            f'give it its field and its visit (--column "{title}={choice}" on the command line).'
        )


def _about_labels(survey: Survey) -> Iterator[str]:
    """A variable called "grade" may be the tumour's."""
    for column in survey.columns:
        if column.label and is_finding(column.name) and not survey.is_our_export:
            rest, _ = split_visit(column.label)
            if survey.understand(column.index, rest).name != column.name:
                yield (
                    f"“{printable(column.title)}” is read as {survey.label_of(column.name)}. "
                    f"Check that against its label, “{printable(column.label)}”."
                )


def _about_own_values(survey: Survey) -> Iterator[str]:
    for theirs, ours in survey.vocabulary.unused:
        yield (
            f"“{printable(theirs)}” was not read as “{printable(ours)}”: it is in no column that "
            "can have that meaning."
        )
    for (_, ours), (theirs, columns) in survey.vocabulary.used.items():
        possible = [each.title for each in columns.values() if _could_be_real(theirs, each, survey)]
        if ours == MISSING and possible:
            yield (
                f"“{printable(theirs)}” is read as missing also in "
                f"{listed(map(printable, possible))}, where it could be a real value."
            )


def _could_be_real(cell: str, column: Column, survey: Survey) -> bool:
    try:
        value, _ = cells.number(cell)
    except cells.BadCell:
        return False
    if column.name in MEASURES:
        scale = 10 if "mm" in (column.marks.get("length_unit"), *survey.answers.values()) else 1
        return 0 <= value <= scale * MEASURES[column.name].maximum
    return value >= 0 and column.name in (*survey.variables, "visit", "operator", "arm", *ENROLMENT)


def _about_ignored_columns(survey: Survey) -> Iterator[str]:
    ignored = ignored_titles(survey)
    titles = ", ".join(map(printable, ignored[:_MOST_COLUMNS_NAMED]))
    unnamed = len(ignored) - _MOST_COLUMNS_NAMED
    if unnamed > 0:
        yield f"These columns are ignored: {titles} and {unnamed} more."
    elif ignored:
        yield f"These columns are ignored: {titles}."
    # Ignoring `standing` is remembered, and the next export may hold visits after a mastectomy.
    if any(column.header == "standing" and not column.name for column in survey.columns):
        yield "The standing column is ignored, so a visit after a mastectomy may be given a grade."
    if any(column.name == "mastectomy_date" for column in survey.columns):
        return
    for title in ignored:
        if "mastectom" in title.casefold():
            yield (
                f"“{printable(title)}” is ignored, so a visit after a mastectomy may be given a "
                "grade. Give the operation's date in a column headed mastectomy_date."
            )


def _about_the_table(survey: Survey) -> Iterator[str]:
    table = survey.table
    if table.hidden_rows:
        yield f"The sheet has hidden rows ({table.hidden_rows:,}). They are read like the others."
    for column in survey.columns:
        if column.name and column.index in table.hidden_columns:
            yield (
                f"{survey.label_of(column.name)} is read from “{printable(column.title)}” "
                f"({column.position}), which is a hidden column. Check that it is the one you mean."
            )
    if table.separator == "," and all(len(row) > len(table.headers) for _, row in table):
        yield (
            "Every row has more cells than the header. If numbers have decimal commas without "
            "quotation marks, the cells have slipped: check the values."
        )
