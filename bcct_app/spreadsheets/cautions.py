"""Warnings about rows that can be read, but may not mean what they seem to."""

import math
import statistics
from collections.abc import Iterator, Mapping, Sequence

from bcct_app.clinical.harris import GRADES
from bcct_app.clinical.measures import MEASURES, SCORES, Family, labels
from bcct_app.grading.grader import Grader
from bcct_app.patients import fields
from bcct_app.patients.fields import FlatRecord, Values
from bcct_app.spreadsheets.agreement import assessments, by_patient
from bcct_app.spreadsheets.columns import AREAS, DATES, LENGTHS, PANEL_SCORES, Column
from bcct_app.spreadsheets.file_cautions import about_the_file, ignored_titles
from bcct_app.spreadsheets.results import Reading, Remarks, Row, printable
from bcct_app.spreadsheets.surveys import Survey
from bcct_app.tables import Table, cells, dates

_SIZES = [n for n, each in MEASURES.items() if each.family in (Family.ASYMMETRY, Family.RATIO)]
_RANKS: Mapping[str, int] = {grade: grade.rank for grade in GRADES}
_FEWEST_PATIENTS = 5
_MOST_PATIENTS = 2000  # More would only be slower.
_UNLIKELY_T = -2
_FEWEST_LENGTHS = 10  # Fewer lengths than this cannot show their unit by their size.
_MAY_BE_A_CODE = "If that is a code for missing, say so (--value on the command line)."
_USUAL_CODES = {-9, *range(-99, -94), -999, 999, 9999}
_STAFF = ("operator", "surgeon")


def add_warnings(survey: Survey, reading: Reading) -> None:
    messages = [
        *about_the_file(survey),
        *_half_converted_dates(survey),
        *_reversals(reading.rows, reading.remarks.headers),
    ]
    for message in messages:
        reading.remarks.warn(message)
    _about_cells(survey, reading)
    _about_areas(survey, reading)
    _about_the_unit(survey, reading)
    _about_lesser_models(survey, reading)
    _about_large_values(reading)
    _about_codes(survey, reading)


def _about_large_values(reading: Reading) -> None:
    queried = []
    for measure in MEASURES.values():
        if measure.unusual_above < measure.maximum and measure.name in reading.remarks.headers:
            queried.append(measure)
    if not queried:
        return
    for row in reading.rows:
        values = row.values
        for measure in queried:
            if values.get(measure.name, 0) > measure.unusual_above:
                limit = measure.unrounded(measure.unusual_above)
                reading.remarks.warn(
                    f"{measure.label} is over {limit}, which is unusually large. "
                    "Check the number and its unit.",
                    row.number,
                )


def _about_codes(survey: Survey, reading: Reading) -> None:
    """A variable with no range takes any number."""
    names = survey.variables.keys() & reading.labels.keys()
    for row in (*reading.rows, *reading.bare_rows) if names else ():
        for name, value in fields.pick(row.values, names).items():
            if value in _USUAL_CODES:
                reading.remarks.warn(
                    f"{reading.labels[name]} is {value:g}. {_MAY_BE_A_CODE}",
                    row.number,
                )


def _about_the_unit(survey: Survey, reading: Reading) -> None:
    if not any(each.basis == "assumed" for each in survey.questions):
        return
    sample = [row.values for row in reading.rows[:_MOST_PATIENTS]]
    doubtful = []
    for column in survey.columns:
        if column.name not in (*LENGTHS, *AREAS) or column.marks:
            continue
        sizes = [values[column.name] for values in sample if column.name in values]
        if sizes and _may_be_millimetres(column.name, sizes):
            doubtful.append(printable(column.title))
    if doubtful:
        titles = ", ".join(doubtful)
        reading.remarks.warn(
            f"No unit is given for {titles}, so centimetres are assumed. If that is wrong, "
            "add “(mm)” to each header."
        )


def _may_be_millimetres(name: str, sizes: Sequence[float]) -> bool:
    """Sizes are surely in centimetres only if they are many, small, and have decimals."""
    return (
        len(sizes) < _FEWEST_LENGTHS
        or all(size.is_integer() for size in sizes)
        or statistics.median(sizes) > MEASURES[name].unusual_above / 3.5
    )


def _about_lesser_models(survey: Survey, reading: Reading) -> None:
    """A measure that was not found does not stop a grade: the next model does without it."""
    grader = Grader.active()
    if not grader.models:
        return
    preferred = grader.models[0].rule
    has_ignored = bool(ignored_titles(survey)) or "" in survey.table.headers
    for values, numbers in _group_by_fields_given(reading.rows):
        measures = fields.pick(values, MEASURES)
        lacking = preferred.missing(measures)
        if not lacking:
            continue
        result = grader.grade(measures)
        if not result:
            continue
        unused_scores = measures.keys() & (set(SCORES) - result.inputs.keys())
        if not has_ignored and not unused_scores:
            continue
        message = (
            f"The file gives no {labels(lacking)}, so unless the record does, its values "
            f"are graded from {labels(result.inputs)} alone ({result.model.name})."
        )
        if has_ignored:
            message += " If an ignored column holds what is lacking, say so."
        reading.remarks.warn(message, *numbers)


def _group_by_fields_given(rows: Sequence[Row]) -> list[tuple[FlatRecord, list[int]]]:
    """For each set of fields, one assessment that has just those, and the rows of all that do.

    Which model grades an assessment depends only on which measures it has.
    """
    groups: dict[tuple[str, ...], tuple[FlatRecord, list[int]]] = {}
    for patient_rows in by_patient(rows).values():
        for numbers, values in assessments(patient_rows, {}):
            _, group_numbers = groups.setdefault(tuple(values), (values, []))
            group_numbers.extend(numbers)
    return list(groups.values())


def _half_converted_dates(survey: Survey) -> Iterator[str]:
    for column in survey.columns:
        if column.name in DATES and _seems_half_converted(survey.table, column):
            yield (
                f"{column.title} is written in two ways, as when a spreadsheet has swapped "
                "day and month wherever it could. Check the dates up to the 12th of a month."
            )


def _seems_half_converted(table: Table, column: Column) -> bool:
    """A spreadsheet set for another country swaps 03/04 into a date, and leaves 14/03 as text."""
    has_text_date = has_swappable_date = False
    for _, row in table:
        readings = dates.readings(row[column.index])
        if len(readings) == 1:
            has_text_date = True
        elif len(readings) == 2:
            day = readings["dmy"]
            if day != readings["mdy"] or day.day > 12:
                return False  # No such conversion would have left this cell.
            if day.day != day.month:
                has_swappable_date = True
    return has_text_date and has_swappable_date


def _about_cells(survey: Survey, reading: Reading) -> None:
    watched = []
    for column in survey.columns:
        is_unread = not column.name and column.header in ("", *PANEL_SCORES)
        unit = column.marks.get("length_unit") or survey.answers.get("length_unit")
        is_in_millimetres = column.name in LENGTHS and unit == "mm"
        if column.name in (*DATES, *_STAFF) or is_unread or is_in_millimetres:
            watched.append(column)
    if not watched:
        return
    for number, row in survey.table:
        for column in watched:
            if row[column.index]:
                _about_a_cell(column, row[column.index], number, reading.remarks)


def _about_a_cell(column: Column, cell: str, number: int, remarks: Remarks) -> None:
    if column.name in DATES:
        if dates.has_short_year(cell):
            remarks.warn(f"{column.title} has a two-digit year, taken to be its last part.", number)
    elif column.name in _STAFF:
        if cell.isalpha() and len(cell) == 2 and cells.is_missing(cell):
            remarks.warn(
                f"{column.title} “{cell}” is read as missing. "
                f"If these are initials, write '{cell}.",
                number,
            )
    elif column.name in LENGTHS:
        if cell == "99":
            remarks.warn(f"{column.title} is 99, which is read as 9.9 cm. {_MAY_BE_A_CODE}", number)
    elif not column.name and not column.header:
        remarks.warn(f"{column.title.capitalize()} has no header, so it is ignored.")
    elif not column.name:
        remarks.warn(
            "A panel's scar and colour scores are not read from this file. Where they are "
            "not on record here, the grade may differ from the one in the file.",
            number,
        )


def _about_areas(survey: Survey, reading: Reading) -> None:
    if survey.answers.get("length_unit") != "mm":
        return
    for column in survey.columns:
        if column.name in AREAS and not column.marks.get("length_unit"):
            reading.remarks.warn(
                f"{column.title} is read in mm², like the lengths. If not, head it “(cm²)”."
            )


def _reversals(rows: Sequence[Row], headers: Mapping[str, str]) -> Iterator[str]:
    """Worse grades and scores go with greater asymmetry. The opposite suggests reversed coding."""
    patients = _first_row_of_each_patient(rows)
    for name in (*fields.JUDGEMENTS, *SCORES):
        if name not in headers:
            continue
        yardsticks = list(_SIZES)
        if name in fields.JUDGEMENTS:
            yardsticks += SCORES
        for yardstick in yardsticks:
            pairs = _pairs(patients, name, yardstick)
            if len(pairs) < _FEWEST_PATIENTS:
                continue
            if _run_against_each_other(pairs):
                yield (
                    f"{headers[name]} gets better as {MEASURES[yardstick].label} gets worse, which "
                    "is the wrong way round. Check that its coding is not reversed."
                )
            break  # The first yardstick that enough patients have decides.


def _first_row_of_each_patient(rows: Sequence[Row]) -> list[Values]:
    """A patient's other rows are not more evidence."""
    patients: dict[str, Values] = {}
    for row in rows:
        values = row.values
        patients.setdefault(values["patient_id"], values)
        if len(patients) == _MOST_PATIENTS:
            break
    return list(patients.values())


def _pairs(patients: Sequence[Values], name: str, yardstick: str) -> list[tuple[float, float]]:
    """The two values of each patient who has both, with a grade as its rank."""
    pairs: list[tuple[float, float]] = []
    for values in patients:
        if name in values and yardstick in values:
            pairs.append((_RANKS.get(values[name], values[name]), values[yardstick]))
    return pairs


def _run_against_each_other(pairs: Sequence[tuple[float, float]]) -> bool:
    try:
        r = statistics.correlation(*zip(*pairs, strict=True))
    except statistics.StatisticsError:  # One of the two values never varies.
        return False
    return r * math.sqrt(len(pairs) - 2) < _UNLIKELY_T * math.sqrt(max(1 - r * r, 0))
