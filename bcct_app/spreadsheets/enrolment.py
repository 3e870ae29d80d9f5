"""Whether a column headed "Study" or "Centre" holds the patient's.

Release 1.0.0 ignored such columns, and they may hold her number in a study, or the place of each
visit. So one is read unasked only where that cannot spoil the file.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from django.core.exceptions import ValidationError

from bcct_app.patients import fields
from bcct_app.patients.fields import ENROLMENT
from bcct_app.patients.models import Term
from bcct_app.spreadsheets import headers
from bcct_app.spreadsheets.columns import CHOSEN, CORRECTION, EXACT, IGNORE, Column
from bcct_app.spreadsheets.results import printable
from bcct_app.tables import Table, cells

# With fewer patients than this, each may well be from another study or centre.
_FEWEST_NUMBERED = {"study": 3, "centre": 10}
_NUMBERED_SHARE = 0.8  # Different values for each patient, with room for a few slips.


def recognise_older(header: str) -> str:
    """For finding the header row, since a title above it often names the study and the centre."""
    name = headers.recognise(header)
    return "" if name in ENROLMENT else name


def claim(columns: Sequence[Column], table: Table) -> list[Column]:
    """An own variable labelled "Centre" keeps that header, unless the file tells the two apart."""
    claimed = []
    for column in columns:
        if column.header in ENROLMENT and (_is_ours(table) or column.name in table.headers):
            column = replace(column, name=column.header, certainty=EXACT)
        claimed.append(column)
    return claimed


def settle(
    columns: Sequence[Column], table: Table, remembered: Mapping[str, str]
) -> tuple[list[Column], list[str]]:
    """Without those that are in doubt or were ignored last time, and a warning for each doubt."""
    settled, warnings = [], []
    uses = Counter(column.name for column in columns)
    identifiers = next((each for each in columns if each.name == "patient_id"), None)
    for column in columns:
        is_open = column.name in ENROLMENT and column.certainty != CHOSEN
        if is_open and remembered.get(column.position) == IGNORE:
            column = replace(column, name="")
        elif is_open and identifiers and not (_is_ours(table) and column.header in ENROLMENT):
            doubt = _doubt(column, identifiers, table)
            if uses[column.name] > 1:
                doubt = "Another column could hold the same."
            if doubt:
                warnings.append(
                    f"“{printable(column.title)}” is not read as the patient's {column.name}. "
                    f"{doubt} To read it, choose its field on the page, or add "
                    f'--column "{column.position}={column.name}".'
                )
                column = replace(column, name="")
        settled.append(column)
    return settled, warnings


def _is_ours(table: Table) -> bool:
    """An export, the template, or rows sent back to be corrected."""
    return {"length_unit", "score_scale"} <= {*table.headers} or CORRECTION in table.headers


def _doubt(column: Column, identifiers: Column, table: Table) -> str:
    by_patient = defaultdict(set)
    for _, row in table:
        if not cells.is_missing(row[column.index]):
            by_patient[row[identifiers.index]].add(row[column.index])
    by_patient.pop("", None)
    names = set().union(*by_patient.values())
    if not all(_is_a_name(column.name, name) for name in names):
        return "It holds text that cannot be a name."
    keys = {name: Term.key_for(name) for name in names}
    if any(len({keys[name] for name in hers}) > 1 for hers in by_patient.values()):
        return "It differs between one patient's rows."
    numbers = [name for name in names if any(map(str.isdigit, name))]
    if len(numbers) >= max(_FEWEST_NUMBERED[column.name], _NUMBERED_SHARE * len(by_patient)):
        return "It seems to hold a number for each patient."
    return ""


def _is_a_name(kind: str, cell: str) -> bool:
    try:
        fields.clean({kind: cell})
    except ValidationError:
        return False
    return True
