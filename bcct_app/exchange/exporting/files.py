"""An export, its codebook and the import template as files."""

from collections.abc import Iterable
from itertools import chain
from typing import IO

from bcct_app.clinical.eligibility import Side
from bcct_app.clinical.harris import GRADES
from bcct_app.clinical.measures import SCORES
from bcct_app.exchange.exporting import codebook
from bcct_app.exchange.exporting.columns import CONVENTIONS, FIRST_HISTORY
from bcct_app.exchange.exporting.exports import Export
from bcct_app.patients import fields, variables
from bcct_app.tables import csv_lines, labelled, write_workbook
from bcct_app.tables.writing import Row

TEMPLATE_COLUMNS = (
    *fields.IDENTITY,
    *("lbc", "bra", "unr", *SCORES, "grade", "notes"),
    *FIRST_HISTORY,
    *CONVENTIONS,
    *fields.ENROLMENT,
)
TEMPLATE_ROWS = 200
_TEXT_COLUMNS = ("patient_id", "visit", "operator", "notes", *fields.LISTED, *CONVENTIONS)
_LONGEST_LIST = 255  # Excel calls a workbook damaged if a list of choices has more characters.
_LABELLED = {"sav": labelled.write_sav, "dta": labelled.write_dta}


def write_export(file: IO[bytes], export: Export) -> None:
    if export.format in _LABELLED:
        _LABELLED[export.format](file, export.columns, export.rows)
    elif export.format == "xlsx":
        write_workbook(
            file,
            export.headers,
            export.rows,
            title="Assessments",
            text_columns=[each.name for each in export.columns if each.kind is labelled.Kind.TEXT],
            codebook=[codebook.HEADERS, *codebook.entries(export.columns, numbered=False)],
        )
    else:
        _write_csv(file, chain([export.headers], export.rows))


def write_codebook(file: IO[bytes], export: Export, *, as_workbook: bool) -> None:
    entries = codebook.entries(export.columns, numbered=export.format in _LABELLED)
    if as_workbook:
        write_workbook(file, codebook.HEADERS, entries, title="Codebook", verbatim=True)
    else:
        _write_csv(file, chain([codebook.HEADERS], entries), is_data=False)


def write_template(file: IO[bytes]) -> None:
    own = variables.defined()
    headers = (*TEMPLATE_COLUMNS, *own)
    categories = {name: each.categories for name, each in own.items() if each.categories}
    lists = {name: words for name, words in categories.items() if _can_be_listed(words)}
    write_workbook(
        file,
        headers,
        [[CONVENTIONS.get(name) for name in headers]] * TEMPLATE_ROWS,
        title="Assessments",
        text_columns=(*_TEXT_COLUMNS, *categories),  # Or Excel makes a date of the category 1-2.
        choices={"grade": GRADES, "treated_side": list(Side), **lists},
    )


def _can_be_listed(categories: list[str]) -> bool:
    """A workbook keeps its list as one quoted text, with commas between the choices."""
    has_marks = any("," in each or '"' in each for each in categories)
    return not has_marks and len(",".join(categories)) <= _LONGEST_LIST


def _write_csv(file: IO[bytes], rows: Iterable[Row], *, is_data: bool = True) -> None:
    file.writelines(line.encode() for line in csv_lines(rows, is_data=is_data))
