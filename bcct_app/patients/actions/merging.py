"""Joining two records of one patient."""

from collections.abc import Mapping

from django.core.exceptions import ValidationError
from django.db import transaction

from bcct_app.audit.trail import Actor
from bcct_app.core import hooks
from bcct_app.core.models import Conflict
from bcct_app.patients import centres, clashes, fields, variables
from bcct_app.patients.actions import steps, visits
from bcct_app.patients.actions.locks import lock_patient, lock_patients
from bcct_app.patients.actions.write import Write
from bcct_app.patients.models import Patient, Removal, Visit
from bcct_app.patients.sync import note_removal


@transaction.atomic
def merge_patients(
    *,
    actor: Actor,
    duplicate: Patient,
    into: Patient,
    reason: str,
    same_visits: Mapping[Visit, Visit] | None = None,
) -> Patient:
    """Move everything from `duplicate`, then remove it. Nothing is lost: any clash refuses.

    Visits with one date and label become one. So does each of `same_visits`, which maps a visit of
    the duplicate's to one of the kept record's.
    """
    reason = fields.clean_reason(reason)
    if duplicate == into:
        raise ValidationError("A patient cannot be merged with herself. Name the other record.")
    lock_patients([duplicate.pk, into.pk])
    duplicate, into = lock_patient(duplicate), lock_patient(into)
    centres.require_still_within(actor, [duplicate.pk, into.pk])
    clashes.refuse(clashes.between_patients(duplicate, into))

    write = Write(actor, reason)
    treatment = fields.filled(fields.pick(fields.patient_values(duplicate), fields.TREATMENT))
    treatment |= fields.pick(duplicate.variables or {}, variables.defined())
    steps.change_patient(write, into, fields.differing(treatment, fields.patient_values(into)))
    hooks.run("merge", actor, duplicate, into)
    for visit in duplicate.visits.exclude(pk__in=[each.pk for each in same_visits or {}]):
        visits.relocate(write, visit, patient=into, day=visit.date, label=visit.label)
    for visit, same in (same_visits or {}).items():
        _join(write, _current(visit, duplicate), _current(same, into))
    for operation in into.operations.all():
        duplicate.operations.filter(procedure=operation.procedure, date=operation.date).delete()
    visits.hand_over(duplicate, into)

    steps.remember_identifier(into, duplicate.identifier)
    into.former_identifiers.filter(identifier=into.identifier).delete()
    into.merged_ids += [str(duplicate.public_id), *duplicate.merged_ids]
    write.change(into)
    write.audit(
        "patient.merged",
        into,
        into,
        other_patient=duplicate,
        before={"patient_id": duplicate.identifier},
        after={"patient_id": into.identifier},
    )
    note_removal([duplicate], Removal.Cause.MERGED, into)
    duplicate.delete()
    write.save()
    into.refresh_from_db()
    return into


def _current(visit: Visit, patient: Patient) -> Visit:
    current = patient.visits.filter(pk=visit.pk).first()
    if current is None:
        raise Conflict("A visit has just been changed. Compare the records again.")
    return current


def _join(write: Write, visit: Visit, kept: Visit) -> None:
    """The kept visit takes whichever of a date and a label it lacks."""
    patient, before = kept.patient, fields.visit_values(visit)
    day, label = kept.date or visit.date, kept.label or visit.label
    if (visit.date, visit.label) == (day, label):
        before = fields.visit_values(kept)  # The history names whichever of the two has changed.
    visits.relocate(write, kept, patient=patient, day=day, label=label)
    joined = visits.relocate(write, visit, patient=patient, day=day, label=label)
    write.audit("visit.merged", joined, patient, before=before, after=fields.visit_values(joined))
