"""Joining two spellings of one surgeon, technique, arm or visit label."""

from django.core.exceptions import ValidationError
from django.db import transaction

from bcct_app.audit import trail
from bcct_app.core.models import Conflict
from bcct_app.patients import terms
from bcct_app.patients.actions import records, visits
from bcct_app.patients.models import Patient, Term
from bcct_app.patients.predictions import record_changed

REASON = "Two spellings were merged."


@transaction.atomic
def merge_terms(*, actor: trail.Actor, duplicate: Term, into: Term) -> None:
    """Respell every record. From then on the old spelling, typed or imported, means the new."""
    if duplicate == into or duplicate.kind != into.kind:
        raise ValidationError({"into": "Choose another entry of the same list."})
    locked = Term.objects.select_for_update().order_by("pk").in_bulk([duplicate.pk, into.pk])
    if len(locked) < 2:
        raise Conflict("One of the two has just been merged or removed. Look at the list again.")
    duplicate, into = locked[duplicate.pk], locked[into.pk]

    for patient in terms.patients_with(duplicate).select_for_update().order_by("pk"):
        if into.kind == Term.Kind.VISIT:
            _relabel(actor, patient, duplicate.name, into.name)
        else:
            changes = {into.kind: into.name}
            records.change_patient(actor=actor, patient=patient, changes=changes, reason=REASON)
    into.merged_keys += [duplicate.key, *duplicate.merged_keys]
    into.save(update_fields=["merged_keys"])
    # The names are in each patient's own events, where erasure reaches them.
    trail.record(actor=actor, action="term.merged", subject=into)
    duplicate.delete()


def _relabel(actor: trail.Actor, patient: Patient, old: str, new: str) -> None:
    for visit in patient.visits.filter(label=old):
        try:
            visit = visits.relocate(visit, patient=patient, day=visit.date, label=new)
        except Conflict as conflict:
            raise Conflict(f"Patient {patient.identifier}: {conflict.message}") from None
        trail.record(
            actor=actor,
            action="visit.relabelled",
            subject=visit,
            patient=patient,
            before={"visit": old},
            after={"visit": new},
            reason=REASON,
        )
        record_changed(patient, visit.assessments.all())
