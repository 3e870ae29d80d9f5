"""Rows about one patient, visit or assessment have to agree. Where they do not, none is trusted."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from bcct_app.patients import fields
from bcct_app.patients.entries import visit_key
from bcct_app.patients.fields import FlatRecord, Values
from bcct_app.spreadsheets.columns import HISTORY
from bcct_app.spreadsheets.results import Remarks, Row, rows_in_words


def check_rows_agree(rows: Sequence[Row], remarks: Remarks) -> dict[str, FlatRecord]:
    """Notes the faults, and returns each patient's treatment, from whichever rows give it."""
    treatments = {}
    for identifier, patient_rows in by_patient(rows).items():
        values_by_row = {row.number: row.values for row in patient_rows}
        if len(patient_rows) > 1:
            for level in _LEVELS:
                _check_level(level, values_by_row, remarks)
        treatment = _treatment(values_by_row, remarks)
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


_LEVELS = [
    _Level(
        lambda values: None, HISTORY, "{rows} are one patient but differ here. Make them agree."
    ),
    _Level(
        visit_key,
        fields.JUDGEMENTS,
        "{rows} are one visit but differ here. "
        "Make them agree, or give each its own date or visit label.",
    ),
    _Level(
        identity,
        fields.FINDINGS,
        "{rows} are one assessment but differ here. "
        "Delete one, or give each its own date, visit label or operator.",
    ),
]


def _check_level(level: _Level, values_by_row: Mapping[int, Values], remarks: Remarks) -> None:
    groups: dict[Hashable, dict[int, Values]] = defaultdict(dict)
    for number, values in values_by_row.items():
        groups[level.key(values)][number] = values
    for group in groups.values():
        if len(group) > 1:
            _compare(level, group, remarks)


def _compare(level: _Level, group: Mapping[int, Values], remarks: Remarks) -> None:
    for name in level.names:
        given = {number: values[name] for number, values in group.items() if name in values}
        if len(set(given.values())) > 1:
            message = level.message.format(rows=rows_in_words(given))
            for number, value in given.items():
                remarks.fault(number, name, value, message)


def _treatment(values_by_row: Mapping[int, Values], remarks: Remarks) -> FlatRecord:
    """What one patient's sound rows say about her treatment."""
    treatment = {}
    for number, values in values_by_row.items():
        if number in remarks.bad_rows:
            continue
        for name in HISTORY:
            if name in values:
                treatment[name] = values[name]
    return treatment
