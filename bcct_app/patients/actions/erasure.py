"""Erasing a patient from the database, the audit trail's details and the stored files."""

import time

from django.db import OperationalError, connection, transaction

from bcct_app.audit import trail
from bcct_app.core import hooks
from bcct_app.core.models import Conflict
from bcct_app.patients.actions.locks import lock_patient
from bcct_app.patients.history import ids_in_trail
from bcct_app.patients.models import Assessment, Patient, Removal, Term, Visit
from bcct_app.patients.sync import note_removal

CHECKPOINT_SECONDS = 30


class NotOverwritten(Conflict):
    def __init__(self) -> None:
        super().__init__(
            "She has been erased, but fragments may remain in the database's file, which could not "
            "be rewritten. The disk may be full. Erasing any patient rewrites it again."
        )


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
    transaction.on_commit(_rewrite_sqlite)


def overwrite_fragments() -> None:
    """SQLite blanks a deleted row, but not the copies that it left as it moved it, nor its log."""
    if connection.vendor != "sqlite":
        return
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        # This waits for readers and writers, but not for another checkpoint.
        deadline = time.monotonic() + CHECKPOINT_SECONDS
        while cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            if time.monotonic() > deadline:
                raise OperationalError("database is locked")
            time.sleep(0.1)


def _rewrite_sqlite() -> None:
    try:
        overwrite_fragments()
    except OperationalError as error:
        raise NotOverwritten from error
