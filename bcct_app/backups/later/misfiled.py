"""Returning a misfiled photograph to its owner, since her consent has to govern it."""

from uuid import UUID

from bcct_app.audit import trail
from bcct_app.audit.models import Event
from bcct_app.backups.later import events
from bcct_app.patients import terms
from bcct_app.patients.actions import steps, visits
from bcct_app.patients.actions.write import Write
from bcct_app.patients.models import Patient
from bcct_app.photographs.models import Photograph
from bcct_app.photographs.moving import move_photograph


class Misfiled:
    def __init__(self, in_backup: set[int]) -> None:
        moves = Event.objects.filter(action__contains=".moved")
        given = {each.patient for each in moves if events.fingerprint(each) not in in_backup}
        # A photograph that goes with its visit has no event, so any of theirs may have moved.
        self.visits = {
            each.public_id: each.visit
            for each in Photograph.objects.unscoped().select_related("visit__patient").iterator()
            if _ids(each.visit.patient) & given
        }

    def apply(self, actor: trail.Actor) -> dict[str, int]:
        count = 0
        restored = Photograph.objects.unscoped().select_related("visit__patient")
        for public_id, was in self.visits.items():
            photograph = restored.filter(public_id=public_id).first()
            if photograph is None or _ids(photograph.visit.patient) & _ids(was.patient):
                continue
            owner = record_of(actor, was.patient)
            label = terms.respell({"visit": was.label})["visit"]
            visit = visits.open_visit(actor=actor, patient=owner, day=was.date, label=label)
            move_photograph(actor, photograph, visit, events.REASON)
            count += 1
        return {"Misfiled photographs returned to their patients": count}


def record_of(actor: trail.Actor, her: Patient) -> Patient:
    """The restored record of a patient who was here. If the backup lacks her, an empty one.

    That has her id, so that her trail, her refusals and a later erasure all find her.
    """
    patients = Patient.objects.unscoped()
    for public_id in (her.public_id, *her.merged_ids):
        if restored := patients.filter(public_id=public_id).first():
            return restored
    identifier = her.identifier
    if patients.filter(identifier=identifier).exists():  # That may be another woman.
        identifier = str(her.public_id)
    write = Write(actor)
    patient = steps.create_patient(write, identifier, {}, public_id=her.public_id)
    write.save()
    return patient


def _ids(patient: Patient) -> set[UUID]:
    return {patient.public_id, *map(UUID, patient.merged_ids)}
