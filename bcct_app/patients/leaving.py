"""What stays on a patient when an assessment is withdrawn from her, or moved to another.

Her treatment is never taken with it: it may be right, and her other grades rest on it. Nor are
the unit's own variables, which describe her or the visit, whoever measured.
"""

from collections.abc import Iterator

from django.db.models import QuerySet

from bcct_app.audit.models import Detail
from bcct_app.clinical.measures import listed
from bcct_app.core import hooks
from bcct_app.patients import fields, variables, wording
from bcct_app.patients.actions.moving import is_alone_on_visit
from bcct_app.patients.models import Assessment


def notes_on_moving(assessment: Assessment) -> Iterator[str]:
    yield from hooks.collect("move_notes", assessment)
    if not is_alone_on_visit(assessment):
        yield from notes_on_visit(assessment)
    yield from _notes_on_patient(assessment)


def notes_on_withdrawing(assessment: Assessment) -> Iterator[str]:
    yield from notes_on_visit(assessment)
    yield from _notes_on_patient(assessment)


def notes_on_visit(assessment: Assessment) -> Iterator[str]:
    """For an assessment that leaves its visit behind."""
    visit = assessment.visit
    if visit.variables and (staying := _listed_variables(visit.variables)):
        yield (
            f"These stay on the visit ({visit.title}): {staying}. Any that do not belong there "
            "have to be cleared, by correcting an assessment of that visit."
        )


def _notes_on_patient(assessment: Assessment) -> Iterator[str]:
    yield from notes_on_treatment(assessment)
    patient = assessment.visit.patient
    hers = Assessment.objects.unscoped().live().filter(visit__patient=patient)
    if not hers.exclude(pk=assessment.pk).exists():
        yield (
            f"{patient.identifier} will have no assessment left, but still counts among the "
            "patients in Outcomes."
        )


def notes_on_treatment(assessment: Assessment) -> Iterator[str]:
    if treatment := list(_treatment_given_with(assessment)):
        yield (
            "This treatment came with the assessment, and stays on "
            f"{assessment.visit.patient.identifier}: {listed(treatment)}. It can decide which "
            "visits are graded. If it is another woman's, correct both records."
        )
    if staying := _variables_given_with(assessment):
        yield (
            f"These came with the assessment, and stay on {assessment.visit.patient.identifier}: "
            f"{staying}. If they are another woman's, correct both records."
        )


def _treatment_given_with(assessment: Assessment) -> Iterator[str]:
    """In words, those values that she still has."""
    patient = assessment.visit.patient
    stored = fields.patient_values(patient)
    operations = {each.public_id: each for each in patient.operations.all()}
    for detail in _written_with(assessment).select_related("event"):
        if detail.event.subject in operations:
            operation = operations[detail.event.subject]
            when = wording.in_words("date", operation.date)
            yield f"{operation.get_procedure_display().lower()} ({when})"
        for name in fields.TREATMENT:
            value = detail.after.get(name)
            if value and value == str(stored[name]):
                yield f"{fields.LABELS[name].lower()} ({wording.in_words(name, value)})"


def _variables_given_with(assessment: Assessment) -> str:
    stored = assessment.visit.patient.variables
    if not stored:
        return ""
    given: fields.FlatRecord = {}
    for detail in _written_with(assessment):
        given |= {name: value for name, value in stored.items() if detail.after.get(name) == value}
    return _listed_variables(given)


def _written_with(assessment: Assessment) -> QuerySet[Detail]:
    """One write gives all its rows the same time."""
    patient = assessment.visit.patient
    return Detail.objects.filter(
        event__patient__in=[patient.public_id, *patient.merged_ids],
        event__at=assessment.created_at,
    ).order_by("pk")


def _listed_variables(values: fields.Values) -> str:
    in_words = variables.in_words(values, variables.defined())
    return ", ".join(f"{label} ({value})" for label, value in in_words)
