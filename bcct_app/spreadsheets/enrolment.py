"""Whether a column headed "Study" or "Centre" holds the patient's.

Release 1.0.0 ignored such columns, and they may hold her number in a study, or the place of each
visit. So one is read unasked only where that cannot spoil the file.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from django.core.exceptions import ValidationError

from bcct_app.audit.trail import Actor
from bcct_app.patients import fields
from bcct_app.patients.fields import ENROLMENT
from bcct_app.patients.models import Patient, Term
from bcct_app.spreadsheets import headers
from bcct_app.spreadsheets.columns import CHOSEN, CORRECTION, EXACT, IGNORE, Column, is_roster
from bcct_app.spreadsheets.results import printable
from bcct_app.tables import Table, cells

Recorded = Callable[[str], Mapping[str, set[str]]]  # As `on_record`, given the kind.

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
    columns: Sequence[Column], table: Table, remembered: Mapping[str, str], recorded: Recorded
) -> tuple[list[Column], list[str]]:
    """Without those that are in doubt or were ignored last time, and a warning for each doubt."""
    settled, warnings = list(columns), []
    for column in columns:
        if column.name not in ENROLMENT or column.certainty == CHOSEN:
            continue
        if remembered.get(column.position) == IGNORE:
            settled[column.index] = replace(column, name="")
        elif doubt := _doubt(column, columns, table, recorded):
            settled[column.index] = replace(column, name="")
            warnings.append(
                f"“{printable(column.title)}” is not read as the patient's {column.name}. "
                f"{doubt} To read it, choose its field on the page, or add "
                f'--column "{column.position}={column.name}".'
            )
    return settled, warnings


def on_record(actor: Actor | None, renamed: Iterable[str], kind: str) -> dict[str, set[str]]:
    """By identifier, the keys that may mean her study or centre. So may any that is `renamed`."""
    if actor is None:
        return {}
    keys = {Term.key_for(name) for name in renamed}
    entries = Term.objects.filter(kind=kind)
    spellings = {term.pk: {term.key, *term.merged_keys, *keys} for term in entries}
    patients = Patient.objects.visible_to(actor).filter(**{f"{kind}__in": list(spellings)})
    return {
        identifier: spellings[pk] for identifier, pk in patients.values_list("identifier", kind)
    }


def _is_ours(table: Table) -> bool:
    """An export, the template, or rows sent back to be corrected."""
    return {"length_unit", "score_scale"} <= {*table.headers} or CORRECTION in table.headers


def _doubt(column: Column, columns: Sequence[Column], table: Table, recorded: Recorded) -> str:
    has_our_name = column.header == column.name
    identifiers = next((each for each in columns if each.name == "patient_id"), None)
    if identifiers is None or (has_our_name and _is_ours(table)):
        return ""
    if sum(each.name == column.name for each in columns) > 1:
        return "Another column could hold the same."
    by_patient = defaultdict(set)
    for _, row in table:
        if row[identifiers.index] and not cells.is_missing(row[column.index]):
            by_patient[row[identifiers.index]].add(row[column.index])
    doubt = _doubt_of_values(column.name, by_patient.values())
    if doubt or has_our_name or is_roster(columns):  # Either of those may be meant to correct her.
        return doubt
    stored = recorded(column.name)
    for identifier in stored.keys() & by_patient.keys():
        if not stored[identifier].issuperset(map(Term.key_for, by_patient[identifier])):
            return "It differs from a patient's record."
    return ""


def _doubt_of_values(kind: str, by_patient: Collection[set[str]]) -> str:
    keys = {name: Term.key_for(name) for name in set().union(*by_patient)}
    if not all(_is_a_name(kind, name) for name in keys):
        return "It holds text that cannot be a name."
    if any(len({keys[name] for name in hers}) > 1 for hers in by_patient):
        return "It differs between one patient's rows."
    numbers = {key for key in keys.values() if any(map(str.isdigit, key))}
    if len(numbers) >= max(_FEWEST_NUMBERED[kind], _NUMBERED_SHARE * len(by_patient)):
        return "It seems to hold a number for each patient."
    return ""


def _is_a_name(kind: str, cell: str) -> bool:
    try:
        fields.clean({kind: cell})
    except ValidationError:
        return False
    return True
