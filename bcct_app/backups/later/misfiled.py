"""Returning what was misfiled to its owner.

Or it would be shown on another woman's consent, and handed over in that woman's copy.
"""

from typing import TypeVar
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction

from bcct_app.audit import trail
from bcct_app.audit.models import Event
from bcct_app.backups.later import events
from bcct_app.patients import terms
from bcct_app.patients.actions import moving, steps, visits
from bcct_app.patients.actions.assessments import correct_assessment
from bcct_app.patients.actions.write import Write
from bcct_app.patients.models import Assessment, Patient
from bcct_app.photographs.models import Photograph
from bcct_app.photographs.moving import move_photograph

Filed = TypeVar("Filed", Assessment, Photograph)


class Misfiled:
    def __init__(self, in_backup: set[int]) -> None:
        every = Event.objects.filter(action__contains=".moved")
        moves = [each for each in every if events.fingerprint(each) not in in_backup]
        moved = {each.subject for each in moves}
        mixed_up = {each.patient for each in moves} | {each.other_patient for each in moves}
        patients = [each for each in Patient.objects.unscoped().iterator() if _ids(each) & mixed_up]
        self.assessments = [
            each for each in _held_by(patients, Assessment) if each.public_id in moved
        ]
        # One that goes with its visit has no event, so note all that both women have.
        self.photographs = _held_by(patients, Photograph)
        self.stuck: set[UUID] = set()  # The assessments that could not be moved.

    def apply(self, actor: trail.Actor) -> dict[str, int]:
        assessments = list(filter(_misfiled, self.assessments))
        photographs = list(filter(_misfiled, self.photographs))
        for present in assessments:
            try:
                _return_assessment(actor, present)
            except ValidationError:
                self.stuck.add(present.public_id)
        for each in self.photographs:  # Most have gone along, and some may have that should not.
            _return_photograph(actor, each)
        return {
            "Misfiled assessments moved again": len(assessments) - len(self.stuck),
            "Misfiled assessments that could not be moved again": len(self.stuck),
            "Misfiled photographs moved again": len(photographs),
        }


def _held_by(patients: list[Patient], model: type[Filed]) -> list[Filed]:
    rows = model.objects.unscoped().select_related("visit__patient").order_by("pk")
    return [row for patient in patients for row in rows.filter(visit__patient=patient)]


def _misfiled(present: Filed) -> Filed | None:
    """Its restored self, if another woman has that."""
    restored = type(present).objects.unscoped().filter(public_id=present.public_id).first()
    if restored and _ids(restored.visit.patient).isdisjoint(_ids(present.visit.patient)):
        return restored
    return None


@transaction.atomic
def _return_assessment(actor: trail.Actor, present: Assessment) -> None:
    if assessment := _misfiled(present):
        owner, visit = _record_of(actor, present.visit.patient), present.visit
        place = {"assessed_on": visit.date, "visit": visit.label, "operator": present.operator}
        correct_assessment(
            actor=actor,
            assessment=assessment,
            revision=assessment.revision,
            values={"patient_id": owner.identifier, **place},
            reason=events.REASON,
            confirmed=moving.move_queries(assessment, owner),
        )


def _return_photograph(actor: trail.Actor, present: Photograph) -> None:
    if photograph := _misfiled(present):
        owner = _record_of(actor, present.visit.patient)
        label = terms.respell({"visit": present.visit.label})["visit"]
        visit = visits.open_visit(actor=actor, patient=owner, day=present.visit.date, label=label)
        move_photograph(actor, photograph, visit, events.REASON)


def _record_of(actor: trail.Actor, her: Patient) -> Patient:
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
