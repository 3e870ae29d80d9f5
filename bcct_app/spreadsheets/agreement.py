"""Rows about one patient, visit or assessment have to agree. Where they do not, none is trusted."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from bcct_app.patients import fields
from bcct_app.patients.entries import visit_key
from bcct_app.patients.fields import FlatRecord, Values
from bcct_app.patients.models import Variable
from bcct_app.spreadsheets.columns import is_about_patient
from bcct_app.spreadsheets.results import Remarks, Row, rows_in_words

_OF_PATIENT = "{rows} are one patient but differ here. Make them agree."
_OF_VISIT = (
    "{rows} are one visit but differ here. "
    "Make them agree, or give each its own date or visit label."
)
_OF_ASSESSMENT = (
    "{rows} are one assessment but differ here. "
    "Delete one, or give each its own date, visit label or operator."
)

Numbered = tuple[int, Values]  # A wide file has several for one row's number.


def check_rows_agree(rows: Sequence[Row], remarks: Remarks) -> dict[str, FlatRecord]:
    """Notes the faults, and returns what each patient's rows say of her, whichever give it."""
    in_file = remarks.headers
    hers = [name for name in in_file if is_about_patient(name) and name != "patient_id"]
    of_visit = [*fields.JUDGEMENTS, *fields.variables_in(in_file, Variable.Level.VISIT)]
    levels = [
        _Level(lambda values: None, hers, _OF_PATIENT),
        _Level(visit_key, of_visit, _OF_VISIT),
        _Level(identity, fields.FINDINGS, _OF_ASSESSMENT),
    ]
    treatments = {}
    for identifier, patient_rows in by_patient(rows).items():
        if not hers and len(patient_rows) == 1:
            continue
        numbered = [(row.number, row.values) for row in patient_rows]
        if len(numbered) > 1:
            for level in levels:
                _check_level(level, numbered, remarks)
        treatment: FlatRecord = {}
        for number, values in numbered:
            if number not in remarks.bad_rows:
                treatment |= {name: values[name] for name in hers if name in values}
        if treatment:
            treatments[identifier] = treatment
    return treatments


def by_patient(rows: Iterable[Row]) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row.patient_id].append(row)
    return groups


def assessments(
    patient_rows: Iterable[Row], treatment: Values
) -> Iterator[tuple[list[int], FlatRecord]]:
    """Sound rows with one identity agree, so together they are one assessment."""
    merged: dict[Hashable, tuple[list[int], FlatRecord]] = {}
    for row in patient_rows:
        values = row.values
        numbers, together = merged.setdefault(identity(values), ([], dict(treatment)))
        numbers.append(row.number)
        together |= values
    return iter(merged.values())


def identity(values: Values) -> Hashable:
    return *visit_key(values), values.get("operator", "")


class _Level(NamedTuple):
    """Those of a patient's rows that have the same `key` must agree on the fields in `names`."""

    key: Callable[[Values], Hashable]
    names: Collection[str]
    message: str


def _check_level(level: _Level, rows: Sequence[Numbered], remarks: Remarks) -> None:
    groups: dict[Hashable, list[Numbered]] = defaultdict(list)
    for number, values in rows:
        groups[level.key(values)].append((number, values))
    for group in groups.values():
        if len(group) > 1:
            _compare(level, group, remarks)


def _compare(level: _Level, group: Sequence[Numbered], remarks: Remarks) -> None:
    for name in level.names:
        given = [(number, values[name]) for number, values in group if name in values]
        if any(value != given[0][1] for _, value in given):
            message = level.message.format(rows=rows_in_words(number for number, _ in given))
            for number, value in given:
                remarks.fault(number, name, "" if name == "landmarks" else value, message)
