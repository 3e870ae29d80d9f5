"""Joining two spellings of one surgeon, centre, visit label or other entry of a list."""

from django.core.exceptions import ValidationError
from django.db import transaction

from bcct_app.audit import trail
from bcct_app.core import hooks
from bcct_app.core.models import Conflict
from bcct_app.patients import terms
from bcct_app.patients.actions import limits, steps, visits
from bcct_app.patients.actions.write import Write
from bcct_app.patients.models import Patient, Term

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

    hooks.run("term_merge", actor, duplicate, into)
    write = Write(actor, REASON)
    theirs = Patient.objects.unscoped().filter(terms.is_used_by(duplicate))
    for patient in theirs.select_for_update().order_by("pk"):
        if into.kind == Term.Kind.VISIT:
            _relabel(write, patient, duplicate.name, into.name)
        else:
            steps.change_patient(write, patient, {into.kind: into.name})
    write.save()
    if into.kind == Term.Kind.CENTRE:
        limits.follow_merge(actor, duplicate, into)
    into.merged_keys += [duplicate.key, *duplicate.merged_keys]
    into.save(update_fields=["merged_keys"])
    # The names are in each patient's own events, where erasure reaches them.
    trail.record(actor=actor, action="term.merged", subject=into)
    duplicate.delete()


def _relabel(write: Write, patient: Patient, old: str, new: str) -> None:
    for visit in patient.visits.filter(label=old):
        try:
            visit = visits.relocate(write, visit, patient=patient, day=visit.date, label=new)
        except Conflict as conflict:
            problems = " ".join(conflict.messages)
            raise Conflict(f"Patient {patient.identifier}: {problems}") from None
        write.audit("visit.relabelled", visit, patient, before={"visit": old}, after={"visit": new})
