"""Rows about one patient, visit or assessment have to agree. Where they do not, none is trusted."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from bcct_app.patients import fields
from bcct_app.patients.entries import visit_key
from bcct_app.spreadsheets.columns import HISTORY
from bcct_app.spreadsheets.results import Remarks, Row, listed


def check(rows: Sequence[Row], remarks: Remarks) -> dict[str, dict[str, Any]]:
    """Notes the faults, and returns each patient's treatment, from whichever rows give it."""
    treatments = {}
    for identifier, hers in by_patient(rows).items():
        values = {row.number: row.values for row in hers}
        for key, names, subject, way_out in _LEVELS if len(hers) > 1 else ():
            groups: dict[Hashable, dict[int, dict[str, Any]]] = defaultdict(dict)
            for number, each in values.items():
                groups[key(each)][number] = each
            for group in groups.values():
                _compare(group, names, f"{subject} but differ here. {way_out}", remarks)
        treatment = {
            name: each[name]
            for number, each in values.items()
            for name in HISTORY
            if name in each and number not in remarks.bad_rows
        }
        if treatment:
            treatments[identifier] = treatment
    return treatments


def by_patient(rows: Iterable[Row]) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row.patient_id].append(row)
    return groups


def assessments(
    hers: Iterable[Row], treatment: Mapping[str, Any]
) -> Iterator[tuple[list[int], dict[str, Any]]]:
    """Sound rows with one identity agree, so together they are one assessment."""
    merged: dict[Hashable, tuple[list[int], dict[str, Any]]] = {}
    for row in hers:
        values = row.values
        numbers, together = merged.setdefault(identity(values), ([], dict(treatment)))
        numbers.append(row.number)
        together |= values
    return iter(merged.values())


def identity(values: Mapping[str, Any]) -> Hashable:
    return *visit_key(values), values.get("operator", "")


def _compare(
    group: Mapping[int, Mapping[str, Any]], names: Collection[str], problem: str, remarks: Remarks
) -> None:
    for name in names if len(group) > 1 else ():
        given = {number: values[name] for number, values in group.items() if name in values}
        if len(set(given.values())) > 1:
            message = f"{listed(given).capitalize()} are {problem}"
            for number, value in given.items():
                remarks.fault(number, name, value, message)


_LEVELS: list[tuple[Callable[[Mapping[str, Any]], Hashable], Collection[str], str, str]] = [
    (lambda values: None, HISTORY, "one patient", "Make them agree."),
    (
        visit_key,
        fields.JUDGEMENTS,
        "one visit",
        "Make them agree, or give each its own date or visit label.",
    ),
    (
        identity,
        fields.FINDINGS,
        "one assessment",
        "Delete one, or give each its own date, visit label or operator.",
    ),
]
