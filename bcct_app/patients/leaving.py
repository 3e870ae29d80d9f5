"""What stays on a patient when an assessment is withdrawn from her, or moved to another.

Her treatment is never taken with it: it may be right, and her other grades rest on it.
"""

from collections.abc import Iterator

from bcct_app.audit.models import Detail
from bcct_app.clinical.measures import listed
from bcct_app.core import hooks
from bcct_app.patients import fields, wording
from bcct_app.patients.models import Assessment


def notes_on_moving(assessment: Assessment) -> Iterator[str]:
    yield from hooks.collect("move_notes", assessment)
    yield from notes_on_withdrawing(assessment)


def notes_on_withdrawing(assessment: Assessment) -> Iterator[str]:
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


def _treatment_given_with(assessment: Assessment) -> Iterator[str]:
    """In words, those values that she still has. One write gives all its rows the same time."""
    patient = assessment.visit.patient
    stored = fields.patient_values(patient)
    operations = {each.public_id: each for each in patient.operations.all()}
    same_write = Detail.objects.filter(
        event__patient__in=[patient.public_id, *patient.merged_ids],
        event__at=assessment.created_at,
    )
    for detail in same_write.select_related("event").order_by("pk"):
        if detail.event.subject in operations:
            operation = operations[detail.event.subject]
            when = wording.in_words("date", operation.date)
            yield f"{operation.get_procedure_display().lower()} ({when})"
        for name in fields.TREATMENT:
            value = detail.after.get(name)
            if value and value == str(stored[name]):
                yield f"{fields.LABELS[name].lower()} ({wording.in_words(name, value)})"
