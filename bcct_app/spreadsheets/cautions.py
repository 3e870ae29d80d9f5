"""Warnings about a file that can be read, but may not mean what it seems to."""

import math
import statistics
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from bcct_app.clinical.harris import GRADES
from bcct_app.clinical.measures import MEASURES, SCORES, Family, labels
from bcct_app.grading.grader import Grader
from bcct_app.patients import fields
from bcct_app.spreadsheets.agreement import assessments, by_patient
from bcct_app.spreadsheets.columns import AREAS, CORRECTION, DATES, LENGTHS
from bcct_app.spreadsheets.results import Reading, Row, printable
from bcct_app.spreadsheets.surveys import Survey
from bcct_app.tables import cells, dates

# Our export writes these for people to read. They are worked out again, never stored.
_PANEL_SCORES = ("panel_scar", "panel_colour")
RESULTS = ("standing", *_PANEL_SCORES, "score", "predicted_grade", "model")

_SIZES = [n for n, each in MEASURES.items() if each.family in (Family.ASYMMETRY, Family.RATIO)]
_RANKS: Mapping[str, int] = {grade: grade.rank for grade in GRADES}
_FEWEST_PATIENTS = 5
_MOST_PATIENTS = 2000  # More would only be slower.
_UNLIKELY_T = -2
_FEWEST_LENGTHS = 10  # That can show their own unit.


def add(survey: Survey, reading: Reading) -> None:
    reversals = _reversals(reading.rows, reading.remarks.headers)
    for message in (*_about_the_table(survey), *_half_converted_dates(survey), *reversals):
        reading.remarks.warn(message)
    _about_cells(survey, reading)
    _about_the_unit(survey, reading)
    _about_lesser_models(survey, reading)
    queried = [each for each in MEASURES.values() if each.unusual_above < each.maximum]
    queried = [each for each in queried if each.name in reading.remarks.headers]
    for row in reading.rows if queried else ():
        values = row.values
        for measure in queried:
            if values.get(measure.name, 0) > measure.unusual_above:
                limit = measure.format(measure.unusual_above)
                reading.remarks.warn(
                    f"{measure.label} is over {limit}, which is unusually large. "
                    "Check the number and its unit.",
                    row.number,
                )


def _ignored(survey: Survey) -> list[str]:
    """In a file that we did not write, a column called "score" may hold anything."""
    is_ours = "predicted_grade" in survey.table.headers
    expected = ("", CORRECTION, *RESULTS * is_ours)
    return [c.title for c in survey.columns if not c.name and c.header not in expected]


def _about_the_unit(survey: Survey, reading: Reading) -> None:
    """Many lengths with decimals are no millimetres if they are small. A few could well be."""
    if not any(each.basis == "assumed" for each in survey.questions):
        return
    unmarked = [c for c in survey.columns if c.name in (*LENGTHS, *AREAS) and not c.marks]
    sample = [row.values for row in reading.rows[:_MOST_PATIENTS]]
    doubtful = []
    for column in unmarked:
        sizes = [values[column.name] for values in sample if column.name in values]
        if sizes and (
            len(sizes) < _FEWEST_LENGTHS
            or all(size.is_integer() for size in sizes)
            or statistics.median(sizes) > MEASURES[column.name].unusual_above / 3.5
        ):
            doubtful.append(printable(column.title))
    if doubtful:
        reading.remarks.warn(
            f"No unit is given for {', '.join(doubtful)}, so centimetres are assumed. If that is "
            "wrong, add “(mm)” to each header."
        )


def _about_lesser_models(survey: Survey, reading: Reading) -> None:
    """A measure that was not found does not stop a grade: the next model does without it."""
    grader = Grader.active()
    if not grader.models:
        return
    wanted = grader.models[0].rule
    has_ignored = _ignored(survey) or "" in survey.table.headers
    way_out = " If an ignored column holds what is lacking, say so." * bool(has_ignored)
    # The model depends only on which measures a row has.
    shapes: dict[tuple[str, ...], tuple[dict[str, Any], list[int]]] = {}
    for hers in by_patient(reading.rows).values():
        for numbers, values in assessments(hers, {}):
            shapes.setdefault(tuple(values), (values, []))[1].extend(numbers)
    for values, numbers in shapes.values():
        measures = fields.pick(values, MEASURES)
        if (lacking := wanted.missing(measures)) and (result := grader.grade(measures)):
            unused = measures.keys() & {*SCORES} - result.inputs.keys()
            if has_ignored or unused:
                reading.remarks.warn(
                    f"The file gives no {labels(lacking)}, so unless the record does, its values "
                    f"are graded from {labels(result.inputs)} alone ({result.model.name})."
                    f"{way_out}",
                    *numbers,
                )


def _about_the_table(survey: Survey) -> Iterator[str]:
    table = survey.table
    if ignored := _ignored(survey):
        more = f" and {len(ignored) - 20} more" * (len(ignored) > 20)
        yield f"These columns are ignored: {', '.join(map(printable, ignored[:20]))}{more}."
    # The choice to ignore it is remembered, and the next export may hold other such visits.
    if any(column.header == "standing" and not column.name for column in survey.columns):
        yield "The standing column is ignored, so a visit after a mastectomy may be given a grade."
    if not any(column.name == "mastectomy_date" for column in survey.columns):
        for title in (each for each in ignored if "mastectom" in each.casefold()):
            yield (
                f"“{printable(title)}” is ignored, so a visit after a mastectomy may be given a "
                "grade. Give the operation's date in a column headed mastectomy_date."
            )
    if table.hidden_rows:
        yield f"The sheet has hidden rows ({table.hidden_rows:,}). They are read like the others."
    if table.separator == "," and all(len(row) > len(table.headers) for _, row in table):
        yield (
            "Every row has more cells than the header. If numbers have decimal commas without "
            "quotation marks, the cells have slipped: check the values."
        )


def _half_converted_dates(survey: Survey) -> Iterator[str]:
    """A spreadsheet set for another country swaps 03/04 into a date, and leaves 14/03 as text."""
    for column in survey.columns:
        if column.name in DATES:
            found = [dates.readings(row[column.index]) for _, row in survey.table]
            as_text = [each for each in found if len(each) == 1]
            converted = [each for each in found if len(each) == 2]
            swappable = all(
                each["dmy"] == each["mdy"] and each["dmy"].day <= 12 for each in converted
            )
            if as_text and swappable and any(e["dmy"].day != e["dmy"].month for e in converted):
                yield (
                    f"{column.title} is written in two ways, as when a spreadsheet has swapped "
                    "day and month wherever it could. Check the dates up to the 12th of a month."
                )


def _about_cells(survey: Survey, reading: Reading) -> None:
    warn = reading.remarks.warn
    names = ("operator", "surgeon")
    watched = [
        column
        for column in survey.columns
        if column.name in (*DATES, *names) or column.header in ("", *_PANEL_SCORES)
    ]
    for number, row in survey.table if watched else ():
        for column in watched:
            if not (cell := row[column.index]):
                continue
            if column.name in DATES:
                if dates.has_short_year(cell):
                    warn(f"{column.title} has a two-digit year, taken to be its last part.", number)
            elif column.name in names:
                if cell.isalpha() and len(cell) == 2 and cells.is_missing(cell):
                    way_out = f"If these are initials, write '{cell}."
                    warn(f"{column.title} “{cell}” is read as missing. {way_out}", number)
            elif not column.name and not column.header:
                warn(f"{column.title.capitalize()} has no header, so it is ignored.")
            elif not column.name:
                warn(
                    "A panel's scar and colour scores are not read from this file. Where they are "
                    "not on record here, the grade may differ from the one in the file.",
                    number,
                )
    if survey.answers.get("length_unit") == "mm":
        for column in survey.columns:
            if column.name in AREAS and not column.marks.get("length_unit"):
                warn(f"{column.title} is read in mm², like the lengths. If not, head it “(cm²)”.")


def _reversals(rows: Sequence[Row], headers: Mapping[str, str]) -> Iterator[str]:
    """Worse grades and scores go with greater asymmetry. The opposite suggests reversed coding."""
    # One row a patient: her other rows are not more evidence.
    patients: dict[str, dict] = {}
    for row in rows:
        values = row.values
        patients.setdefault(values["patient_id"], values)
        if len(patients) == _MOST_PATIENTS:
            break
    for name in (*fields.JUDGEMENTS, *SCORES):
        yardsticks = (*_SIZES, *SCORES) if name in fields.JUDGEMENTS else _SIZES
        for other in yardsticks if name in headers else ():
            pairs = [
                (_RANKS.get(values[name], values[name]), values[other])
                for values in patients.values()
                if name in values and other in values
            ]
            if len(pairs) >= _FEWEST_PATIENTS:
                if _run_against_each_other(pairs):
                    yield (
                        f"{headers[name]} gets better as {MEASURES[other].label} gets worse, which "
                        "is the wrong way round. Check that its coding is not reversed."
                    )
                break


def _run_against_each_other(pairs: Sequence[tuple[float, float]]) -> bool:
    try:
        r = statistics.correlation(*zip(*pairs, strict=True))
    except statistics.StatisticsError:  # One of them never varies.
        return False
    return r * math.sqrt(len(pairs) - 2) < _UNLIKELY_T * math.sqrt(max(1 - r * r, 0))
