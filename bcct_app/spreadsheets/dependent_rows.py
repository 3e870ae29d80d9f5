"""Holding back sound rows that would get another grade if taken without a faulty one."""

from collections import defaultdict
from collections.abc import Container, Hashable, Mapping, Sequence
from operator import itemgetter

from bcct_app.patients import fields
from bcct_app.spreadsheets import day_columns
from bcct_app.spreadsheets.columns import EVENT, HISTORY, is_about_patient
from bcct_app.spreadsheets.results import Remarks, Row
from bcct_app.spreadsheets.surveys import Survey
from bcct_app.tables import cells

# The fields that decide whether a visit is graded.
_DECIDING = {*HISTORY, *filter(is_about_patient, day_columns.LABELS)} - {*fields.LISTED}
_SAME_ASSESSMENT = (
    "Row {row} has a fault, and is the same assessment as this one. Correct that row."
)
_TREATMENT = (
    "Row {row} has a fault, and may hold treatment that decides her grade. Correct that row."
)


def hold_back(
    survey: Survey,
    rows: Sequence[Row],
    misaligned: Mapping[int, int],
    treatments: Mapping[str, Container[str]],
    remarks: Remarks,
) -> None:
    """A faulty row has no clean values, so rows are matched by their cells as written."""
    if not remarks.bad_rows:
        return
    places = {column.name: column.index for column in survey.columns if column.name}
    # A wide row is left out whole, so its visits need not be told apart.
    places = fields.pick(places, {each.name for each in survey.columns if not each.visit})
    patient_place = places["patient_id"]
    deciding = fields.pick(places, _DECIDING)
    identity_of = itemgetter(*fields.pick(places, (*fields.IDENTITY, EVENT)).values())

    # The faulty row that holds each assessment, and each fact about each patient.
    assessments: dict[Hashable, int] = {}
    facts: dict[str, dict[str, int]] = defaultdict(dict)
    for number, row in survey.table:
        if number in misaligned:
            # The identifier may be anywhere between its own column and where it would slip to.
            slipped_place = patient_place + misaligned[number] - len(survey.table.headers)
            first, last = sorted((patient_place, slipped_place))
            for identifier in row[max(first, 0) : last + 1]:
                facts[identifier] |= dict.fromkeys(deciding, number)
        elif number in remarks.bad_rows:
            assessments.setdefault(identity_of(row), number)
            for name, place in deciding.items():
                if not cells.is_missing(row[place]):
                    facts[row[patient_place]][name] = number

    sound = {row.number: row.patient_id for row in rows if row.number not in remarks.bad_rows}
    for number, row in survey.table:
        if number not in sound:
            continue
        known = treatments.get(sound[number], ())
        lost = [faulty for name, faulty in facts[row[patient_place]].items() if name not in known]
        same_assessment = assessments.get(identity_of(row))
        if same_assessment:
            remarks.fault(number, "", "", _SAME_ASSESSMENT.format(row=same_assessment))
        elif lost:
            remarks.fault(number, "", "", _TREATMENT.format(row=min(lost)))
