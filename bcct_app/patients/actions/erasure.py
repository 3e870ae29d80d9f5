"""Erasing a patient from the database, the audit trail's details and the stored files."""

from django.db import transaction

from bcct_app.audit import trail
from bcct_app.core import hooks
from bcct_app.patients import fragments
from bcct_app.patients.actions.locks import lock_patient
from bcct_app.patients.history import ids_in_trail
from bcct_app.patients.models import Assessment, Patient, Removal, Term, Visit
from bcct_app.patients.sync import note_removal


@transaction.atomic
def erase_patient(*, actor: trail.Actor, patient: Patient) -> None:
    """It takes no reason, since a reason could name her. Trained models hold nothing of hers."""
    patient = lock_patient(patient)
    hooks.run("erasure", patient)
    trail.forget(ids_in_trail(patient))
    trail.record(actor=actor, action="patient.erased", subject=patient, patient=patient)
    hers = Assessment.objects.unscoped().filter(visit__patient=patient)
    note_removal([*hers, patient], Removal.Cause.ERASED)
    patient.delete()
    # A label that no visit has is free text that may be about her, even if corrected long ago.
    labels = Term.objects.filter(kind=Term.Kind.VISIT)
    labels.exclude(name__in=Visit.objects.unscoped().values("label")).delete()
    fragments.overwrite_on_commit()
