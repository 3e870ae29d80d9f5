"""Whether a column headed "Study" or "Centre" holds the patient's.

Release 1.0.0 ignored such columns, and they may hold her number in a study, or the place of each
visit. So one is read unasked only where that cannot spoil the file.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache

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
_YES_OR_NO = {"yes", "no", "y", "n", "true", "false", "1", "0"}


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
    # Left unread, a column would put another centre's new patients in a limited actor's own.
    if actor is None or actor.limited_to:
        return {}
    keys = {Term.key_for(name) for name in renamed}
    entries = Term.objects.filter(kind=kind)
    spellings = {term.pk: {term.key, *term.merged_keys, *keys} for term in entries}
    patients = Patient.objects.visible_to(actor).values_list("identifier", kind)
    return {identifier: spellings.get(pk, set()) for identifier, pk in patients}


def _is_ours(table: Table) -> bool:
    """An export, the template, or rows sent back to be corrected."""
    ours = ["length_unit", "score_scale", *ENROLMENT]
    return [each for each in table.headers if each in ours] == ours or CORRECTION in table.headers


def _doubt(column: Column, columns: Sequence[Column], table: Table, recorded: Recorded) -> str:
    identifiers = next((each for each in columns if each.name == "patient_id"), None)
    if identifiers is None or (column.header == column.name and _is_ours(table)):
        return ""
    if sum(each.name == column.name for each in columns) > 1:
        return "Another column could hold the same."
    try:
        by_patient = _keys_by_patient(column, identifiers, table)
    except (cells.BadCell, ValidationError):
        return "It holds text that cannot be a name."
    doubt = _doubt_of_values(column.name, by_patient.values())
    if doubt or is_roster(columns):  # A roster is meant to correct her.
        return doubt
    # Even to fill a blank would make a file that is sent again ask for `--update`.
    stored = recorded(column.name)
    if any(not by_patient[each] <= stored[each] for each in stored.keys() & by_patient.keys()):
        return "It would change the record of a patient who is stored already."
    return ""


def _keys_by_patient(column: Column, identifiers: Column, table: Table) -> dict[str, set[str]]:
    @cache
    def key_of(cell: str) -> str:
        return Term.key_for(fields.clean({column.name: cells.name(cell)})[column.name])

    by_patient = defaultdict(set)
    for _, row in table:
        if not cells.is_missing(row[column.index]):
            key = key_of(row[column.index])
            with suppress(cells.BadCell):  # That row has a fault of its own.
                by_patient[cells.text(row[identifiers.index])].add(key)
    by_patient.pop("", None)
    return by_patient


def _doubt_of_values(kind: str, by_patient: Collection[set[str]]) -> str:
    keys = set().union(*by_patient)
    if any(len(hers) > 1 for hers in by_patient):
        return "It differs between one patient's rows."
    if kind == "study" and keys and keys <= _YES_OR_NO:
        return "It seems to say only yes or no."
    numbers = {key for key in keys if any(map(str.isdigit, key))}
    if len(numbers) >= max(_FEWEST_NUMBERED[kind], _NUMBERED_SHARE * len(by_patient)):
        return "It seems to hold a number for each patient."
    return ""
