"""Holding back sound rows that would get another grade if taken without a faulty one."""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence

from bcct_app.patients import fields
from bcct_app.spreadsheets.columns import EVENT, HISTORY
from bcct_app.spreadsheets.results import Remarks, Row
from bcct_app.spreadsheets.surveys import Survey
from bcct_app.tables import cells

_DECIDING = frozenset(HISTORY) - {*fields.LISTED}  # Whether a visit is graded.
_SAME_ASSESSMENT = "Row {} has a fault, and is the same assessment as this one. Correct that row."
_TREATMENT = "Row {} has a fault, and may hold treatment that decides her grade. Correct that row."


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
    whose, deciding = places["patient_id"], fields.pick(places, _DECIDING)
    identity = fields.pick(places, (*fields.IDENTITY, EVENT)).values()

    # The faulty row that holds each assessment, and each fact about each patient.
    assessments: dict[tuple[str, ...], int] = {}
    facts: dict[str, dict[str, int]] = defaultdict(dict)
    for number, row in survey.table:
        if number in misaligned:
            slipped = whose + misaligned[number] - len(survey.table.headers)
            for identifier in row[max(min(whose, slipped), 0) : max(whose, slipped) + 1]:
                facts[identifier] |= dict.fromkeys(deciding, number)
        elif number in remarks.bad_rows:
            assessments.setdefault(tuple(row[place] for place in identity), number)
            given = (name for name, place in deciding.items() if not cells.is_missing(row[place]))
            facts[row[whose]] |= dict.fromkeys(given, number)

    sound = {row.number: row.patient_id for row in rows if row.number not in remarks.bad_rows}
    for number, row in survey.table:
        if number in sound:
            known = treatments.get(sound[number], ())
            lost = [faulty for name, faulty in facts[row[whose]].items() if name not in known]
            if faulty := assessments.get(tuple(row[place] for place in identity)):
                remarks.fault(number, "", "", _SAME_ASSESSMENT.format(faulty))
            elif lost:
                remarks.fault(number, "", "", _TREATMENT.format(min(lost)))
