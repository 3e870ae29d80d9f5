"""Erasing a patient from the database, the audit trail's details and the stored files."""

from collections.abc import Callable
from uuid import UUID

from django.db import connection, transaction

from bcct_app.audit import trail
from bcct_app.patients import records
from bcct_app.patients.changes import note_removal
from bcct_app.patients.models import Assessment, Patient, Removal, Term, Visit

Eraser = Callable[[Patient], None]

_erasers: list[Eraser] = []


def on_erasure(eraser: Eraser) -> Eraser:
    """Register a step for what a cascading key cannot reach, such as files.

    It runs inside the erasure's transaction, while her rows still exist.
    """
    _erasers.append(eraser)
    return eraser


def ids_in_trail(patient: Patient) -> list[UUID]:
    """Every id under which the audit trail knows her, whoever her records first belonged to."""
    assessments = Assessment.objects.filter(visit__patient=patient)
    return [
        patient.public_id,
        *map(UUID, patient.merged_ids),
        *patient.visits.values_list("public_id", flat=True),
        *assessments.values_list("public_id", flat=True),
    ]


@transaction.atomic
def erase_patient(*, actor: trail.Actor, patient: Patient) -> None:
    """It takes no reason, since a reason could name her. Trained models hold nothing of hers."""
    patient = records.lock(patient)
    for erase in _erasers:
        erase(patient)
    trail.forget(ids_in_trail(patient))
    trail.record(actor=actor, action="patient.erased", subject=patient, patient=patient)
    hers = Assessment.objects.filter(visit__patient=patient)
    note_removal([*hers, patient], Removal.Cause.ERASED)
    patient.delete()
    # A label that no visit has is free text that may be about her, even if corrected long ago.
    labels = Term.objects.filter(kind=Term.Kind.VISIT)
    labels.exclude(name__in=Visit.objects.values("label")).delete()
    transaction.on_commit(_purge_sqlite_log)


def _purge_sqlite_log() -> None:
    """SQLite's write-ahead log holds earlier copies of the pages that were just blanked."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
