"""Joining two records of one patient."""

from django.core.exceptions import ValidationError
from django.db import transaction

from bcct_app.audit import trail
from bcct_app.core import hooks
from bcct_app.core.models import Conflict
from bcct_app.patients import fields
from bcct_app.patients.actions import records, visits
from bcct_app.patients.models import Patient, Removal
from bcct_app.patients.predictions import record_changed
from bcct_app.patients.sync import note_removal


@transaction.atomic
def merge_patients(
    *, actor: trail.Actor, duplicate: Patient, into: Patient, reason: str
) -> Patient:
    """Move everything from `duplicate`, then remove it. Nothing is lost: a disagreement refuses."""
    reason = fields.clean_reason(reason)
    if duplicate == into:
        raise ValidationError("A patient cannot be merged with herself. Name the other record.")
    # One order for every caller, so that two merges cannot wait on each other.
    locked = {each.pk: records.lock(each) for each in sorted((duplicate, into), key=lambda p: p.pk)}
    duplicate, into = locked[duplicate.pk], locked[into.pk]

    kept, absorbed = fields.patient_values(into), fields.patient_values(duplicate)
    changes = fields.differing(fields.pick(fields.filled(absorbed), fields.TREATMENT), kept)
    if clashes := fields.filled(fields.pick(kept, changes)):
        names = ", ".join(fields.LABELS[name].lower() for name in clashes)
        raise Conflict(f"The two records differ in: {names}. Correct the wrong one first.")
    records.change_patient(actor=actor, patient=into, changes=changes, reason=reason)

    hooks.run("merge", actor, duplicate, into)
    for visit in duplicate.visits.all():
        visits.relocate(visit, patient=into, day=visit.date, label=visit.label)
    for operation in into.operations.all():
        duplicate.operations.filter(procedure=operation.procedure, date=operation.date).delete()
    visits.hand_over(duplicate, into)
    if into.surgery_date and into.operations.filter(date__lt=into.surgery_date).exists():
        raise Conflict(
            "One record has a later operation before the other's date of surgery. "
            "Correct the wrong one first."
        )
    into.merged_ids += [str(duplicate.public_id), *duplicate.merged_ids]
    into.save_revision()
    trail.record(
        actor=actor,
        action="patient.merged",
        subject=into,
        patient=into,
        other_patient=duplicate,
        before={"patient_id": duplicate.identifier},
        after={"patient_id": into.identifier},
        reason=reason,
    )
    note_removal([duplicate], Removal.Cause.MERGED, into)
    duplicate.delete()
    record_changed(into)
    return into
