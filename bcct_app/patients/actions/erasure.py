"""Erasing a patient from the database, the audit trail's details and the stored files."""

from django.db import transaction

from bcct_app.audit import trail
from bcct_app.core import hooks
from bcct_app.patients import fragments
from bcct_app.patients.actions import judgements, moving
from bcct_app.patients.actions.locks import lock_patient
from bcct_app.patients.actions.write import Write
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
    _leave_no_trace()


@transaction.atomic
def erase_assessment(*, actor: trail.Actor, assessment: Assessment) -> None:
    """For a restore, which can put an erased patient's assessment back where it was misfiled.

    Its visit goes too, unless that has another assessment or a photograph.
    """
    assessment = Assessment.objects.unscoped().get(pk=assessment.pk)
    visit, write = assessment.visit, Write(actor)
    patient = lock_patient(visit.patient)
    takes_visit = moving.is_alone_on_visit(assessment) and not visit.photographs.exists()
    if not takes_visit and not assessment.withdrawn_at:
        judgements.take_away(write, assessment, moving.others_on_visit(assessment))
    write.audit("assessment.erased", assessment, patient)
    write.save()
    trail.forget([assessment.public_id])
    note_removal([assessment], Removal.Cause.ERASED)
    assessment.delete()
    if takes_visit:
        trail.forget([visit.public_id])
        visit.delete()
    _leave_no_trace()


def _leave_no_trace() -> None:
    # A label that no visit has is free text that may be about her, even if corrected long ago.
    labels = Term.objects.filter(kind=Term.Kind.VISIT)
    labels.exclude(name__in=Visit.objects.unscoped().values("label")).delete()
    fragments.overwrite_on_commit()
