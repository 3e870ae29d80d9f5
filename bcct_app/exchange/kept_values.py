"""What a record holds that a file no longer does. An import leaves it, and says so."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence

from bcct_app.exchange.plan_lines import Kept, in_words
from bcct_app.patients import fields, operation_dates
from bcct_app.patients.entries import Stored, visit_key
from bcct_app.patients.fields import FlatRecord, Values
from bcct_app.patients.models import Assessment, Patient, Variable


def of_patient(
    row: int, patient: Patient, treatment: Values, labels: Mapping[str, str]
) -> Iterator[Kept]:
    """`labels` are of the fields that the file has columns for. No other is missed."""
    held = fields.patient_values(patient) | operation_dates.first_dates(patient)
    return _lacking(row, held, treatment, labels)


def of_assessments(
    incoming: Sequence[tuple[list[int], FlatRecord]], stored: Stored, labels: Mapping[str, str]
) -> Iterator[Kept]:
    """What belongs to a visit need be in only one of its rows."""
    by_visit: dict[Hashable, FlatRecord] = defaultdict(dict)
    for _, values in incoming:
        by_visit[visit_key(values)] |= _of_visit(values)
    for (row, *_), values in incoming:
        if assessment := stored.live(values):
            held, on_visit = fields.assessment_values(assessment), by_visit[visit_key(values)]
            yield from _lacking(row, held, on_visit | values, labels)
            on_visit |= _of_visit(held)  # So that it is said once.


def whole(row: int, assessment: Assessment) -> Kept:
    return Kept(row, assessment.visit.patient.identifier, "An assessment", assessment.title)


def _of_visit(values: Values) -> FlatRecord:
    return fields.pick(values, fields.JUDGEMENTS) | fields.variables_in(
        values, Variable.Level.VISIT
    )


def _lacking(row: int, held: Values, given: Values, labels: Mapping[str, str]) -> Iterator[Kept]:
    for name, label in labels.items():
        if (
            name not in given
            and name not in fields.IDENTITY
            and not fields.is_empty(held.get(name))
        ):
            yield Kept(row, held["patient_id"], label, in_words(name, held[name]))
