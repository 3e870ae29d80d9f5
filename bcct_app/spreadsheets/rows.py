"""Reading every row of a surveyed file, and noting every fault."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from bcct_app.patients.terms import Lists
from bcct_app.spreadsheets import agreement, cautions, dependent_rows, wide
from bcct_app.spreadsheets.columns import EVENT, is_finding, is_occasion, misaligned_rows
from bcct_app.spreadsheets.results import Reading, Remarks, Row
from bcct_app.spreadsheets.row_reader import RowReader
from bcct_app.spreadsheets.surveys import Survey
from bcct_app.tables import cells


def read_rows(survey: Survey, answers: Mapping[str, str] | None = None) -> Reading:
    """`answers` stand in for the survey's own, which otherwise have to be complete."""
    if answers is None:
        survey.require_answers()
        answers = survey.answers
    table, groups = survey.table, wide.groups(survey.columns)
    labels = {each.name: survey.label_of(each.name) for each in survey.columns if each.name}
    remarks, lists = Remarks(_titles(groups, labels)), Lists(adding=False)
    readers = [RowReader(survey, group, answers, remarks, lists) for group in groups]
    misaligned = misaligned_rows(table, survey.columns)
    for number, found in misaligned.items():
        remarks.fault(number, "", "", _misaligned(found, len(table.headers)))

    rows = list(_clean_rows(survey, readers, remarks))
    treatments = agreement.check_rows_agree(rows, remarks)
    dependent_rows.hold_back(survey, rows, misaligned, treatments, remarks)
    # Each visit of a wide row finds the faults in the columns that they share.
    remarks.faults = list(dict.fromkeys(remarks.faults))

    is_redcap = EVENT in labels or any(header.startswith("redcap_") for header in table.headers)
    is_wide = any(group.visit for group in groups)
    sound = [row for row in rows if row.number not in remarks.bad_rows]
    assessments = [row for row in sound if _is_assessment(row.names, is_redcap, is_wide)]
    assessed = {row.patient_id for row in assessments}
    bare_rows = {row.number: row for row in sound if row.patient_id not in assessed}
    choices = [(column.choice, sorted(column.marks.items())) for column in survey.columns]
    interpretation = repr((survey.options, choices, sorted(answers.items())))
    reading = Reading(
        rows=assessments,
        bare_rows=list(bare_rows.values()),
        treatments=treatments,
        remarks=remarks,
        interpretation=interpretation + repr(survey.vocabulary.pairs_to_remember),
        labels=labels,
        is_our_export=survey.is_our_export,
        is_numbered=survey.is_numbered,
    )
    cautions.add_warnings(survey, reading)
    return reading


def _titles(groups: Sequence[wide.Group], labels: Mapping[str, str]) -> dict[str, str]:
    """What a fault calls each field. In a wide file, one field has several columns."""
    titles = {}
    for group in groups:
        for name, column in group.columns.items():
            titles[name] = labels[name] if column.visit else column.title
        if group.visit or EVENT in titles:
            titles.setdefault("visit", titles.get(EVENT, "Visit"))
    return titles


def _clean_rows(survey: Survey, readers: Sequence[RowReader], remarks: Remarks) -> Iterator[Row]:
    shapes: dict[tuple[str, ...], tuple[str, ...]] = {}  # Rows share their tuples of field names.
    patient_place = readers[0].used["patient_id"].index
    first_is_read = any(column.name and column.index == 0 for column in survey.columns)
    for number, texts in survey.table:
        if number in remarks.bad_rows:
            continue
        identifier = texts[patient_place]
        if cells.is_summary(identifier) or (cells.is_summary(texts[0]) and not identifier):
            remarks.warn("This is a row of totals or averages, so it is left out.", number)
            continue
        if first_is_read and " " in texts[0] and not any(texts[1:]):
            remarks.warn("This is taken for a heading or a footnote, and left out.", number)
            continue
        for reader in readers:
            if clean := reader.read(number, texts):
                names = tuple(clean)
                yield Row(number, shapes.setdefault(names, names), tuple(clean.values()))


@lru_cache(maxsize=1024)
def _is_assessment(names: tuple[str, ...], is_redcap: bool, is_wide: bool) -> bool:
    if any(map(is_finding, names)):
        return True
    if is_redcap:  # It writes a row for each of a patient's forms, whatever the form is about.
        return False
    if is_wide:  # An operator or a note may be shared with the visits that she did have.
        return "visit" in names
    return "notes" in names or any(map(is_occasion, names))


def _misaligned(found: int, expected: int) -> str:
    if found > expected:
        cause = "A comma in a number or a note needs quotation marks around its cell."
    else:
        cause = "A cell may be missing, or the file cut short."
    return f"This row has {found} cells but the header has {expected}. {cause}"
