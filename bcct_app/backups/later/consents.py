"""Withdrawing consent again. A restore never gives it: a later yes has to be recorded anew."""

from datetime import datetime
from uuid import UUID

from bcct_app.audit import trail
from bcct_app.audit.models import Event
from bcct_app.backups.later.events import REASON
from bcct_app.patients.models import Patient
from bcct_app.photographs import consent
from bcct_app.photographs.models import Consent, Purpose

KEPT = "consent.refusal_kept"  # That of a patient whom a restored backup did not hold.

Times = dict[tuple[UUID, Purpose], datetime]  # When each patient said no to each purpose.


class Refusals:
    def __init__(self) -> None:
        ids_of = _ids_by_patient()
        here = {each for ids in ids_of.values() for each in ids}
        self.times: Times = {key: at for key, at in _kept().items() if key[0] not in here}
        decisions = Consent.objects.unscoped().order_by("pk")
        standing = {(each.patient_id, Purpose(each.purpose)): each for each in decisions}
        for (patient, purpose), decision in standing.items():
            if not decision.given:
                # A record that was merged into hers may come back by itself.
                self.times |= {(each, purpose): decision.created_at for each in ids_of[patient]}
        self.patients = {patient for patient, _ in self.times}

    def explains(self, event: Event) -> bool:
        is_a_no = event.action in ("consent.withdrawn", "consent.refused")
        return is_a_no and event.patient in self.patients

    def apply(self, actor: trail.Actor) -> dict[str, int]:
        keys = {each: key for key, ids in _ids_by_patient().items() for each in ids}
        kept, count = _kept(), 0
        for (public_id, purpose), at in self.times.items():
            if public_id in keys:
                patient = Patient.objects.unscoped().get(pk=keys[public_id])
                count += _refuse(actor, patient, purpose, at)
            elif kept.get((public_id, purpose)) != at:
                absent = Patient(public_id=public_id)
                after = {"purpose": purpose, "decided_at": at.isoformat()}
                trail.record(actor=actor, action=KEPT, subject=absent, patient=absent, after=after)
        return {"Consents withdrawn or refused again": count}


def _refuse(actor: trail.Actor, patient: Patient, purpose: Purpose, at: datetime) -> bool:
    """Unless the backup says no already, or is the newer of the two."""
    decision = consent.decision(patient, purpose)
    if decision and (not decision.given or decision.created_at > at):
        return False
    consent.record_consent(
        actor=actor, patient=patient, purpose=purpose, given=False, reason=REASON
    )
    return True


def _ids_by_patient() -> dict[int, list[UUID]]:
    rows = Patient.objects.unscoped().values_list("pk", "public_id", "merged_ids")
    return {key: [public_id, *map(UUID, merged)] for key, public_id, merged in rows}


def _kept() -> Times:
    events = Event.objects.filter(action=KEPT, detail__isnull=False).order_by("at")
    return {
        (patient, Purpose(after["purpose"])): datetime.fromisoformat(after["decided_at"])
        for patient, after in events.values_list("patient", "detail__after")
        if patient
    }
