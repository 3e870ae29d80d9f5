"""Saving what an observer has marked. No refusal here may say anything about the patient."""

from typing import Any

from django.db import transaction
from django.utils import timezone

from bcct_app.audit import trail
from bcct_app.clinical import landmarks
from bcct_app.clinical.landmarks import Marking, Origin
from bcct_app.clinical.measures import COLOURS
from bcct_app.core.models import Conflict
from bcct_app.patients import fields
from bcct_app.patients.actions import assessments
from bcct_app.patients.actions.locks import lock_patients_where
from bcct_app.patients.fields import FlatRecord
from bcct_app.patients.models import Assessment, Source
from bcct_app.studies import queues
from bcct_app.studies.locks import lock_open_queue
from bcct_app.studies.models import Observer, Reading
from bcct_app.studies.worklist import Worklist

GONE = "That photograph is no longer open to you, so your last step was not saved."
_REASON = "The observer went back to it in the reading queue."


class Gone(Exception):
    """Nothing that the observer does on that page can be saved, so they should move on."""


def open_next(observer: Observer) -> Reading | None:
    """The photograph to read now. It stays that until it is saved, whatever else is added."""
    while reading := Worklist(observer).next:
        if reading.opened_at:
            return reading
        # A new deal may have just replaced it.
        observer.readings.filter(pk=reading.pk, opened_at=None).update(opened_at=timezone.now())
    return None


def save_reading(*, reading: Reading, marking: Marking | None, is_amending: bool = False) -> None:
    """With no `marking`, the photograph cannot be measured. Sending one twice stores it once."""
    findings = _findings(reading, marking) if marking else {}
    with transaction.atomic():
        reading = _lock(reading)
        if reading.read_at and reading.landmarks == findings.get("landmarks"):
            return
        if reading.read_at:
            _require_amendable(reading, is_amending)
        observer = reading.observer
        assert observer.user
        # The seat admits them to this photograph, whatever centres their account is limited to.
        actor = trail.Named(observer.user.actor_name)
        if not reading.is_repeat:
            reading.assessment = _assess(actor, reading, observer.user.username, findings)
        reading.landmarks = findings.pop("landmarks", None)
        reading.measures = fields.filled(findings) or None
        reading.read_at = reading.read_at or timezone.now()
        reading.save()
        action = "photograph.marked_in_queue" if marking else "photograph.found_unmeasurable"
        queues.audit_case(actor, action, reading.case)


def _findings(reading: Reading, marking: Marking) -> FlatRecord:
    """The landmarks and all that they give. Colours are slow, so no lock is held meanwhile."""
    from bcct_app.photographs.analysis import colours_of

    photograph = reading.case.photograph
    stated: dict[str, Any] = {"photograph": str(photograph.public_id)}
    if not reading.observer.queue.shows_proposals:
        stated["origin"] = Origin.HAND
    findings = fields.clean({"landmarks": {**marking, **stated}})
    if not landmarks.is_of_size(findings["landmarks"], (photograph.width, photograph.height)):
        raise Conflict("These points were marked on another picture. Load this page again.")
    colours = colours_of(photograph, findings["landmarks"])
    return findings | dict.fromkeys(COLOURS) | colours.measures


def _lock(reading: Reading) -> Reading:
    """A fresh copy, provided that it is still theirs to save."""
    try:
        observer = lock_open_queue(reading.observer.queue).observers.get(pk=reading.observer_id)
        lock_patients_where(visits__photographs__queue_cases=reading.case_id)
    except Conflict:
        raise Gone(GONE) from None
    current = Worklist(observer).find(reading.public_id)
    if current is None:
        raise Gone(GONE)
    return current


def _require_amendable(reading: Reading, is_amending: bool) -> None:
    if not is_amending:
        raise Gone("You had already saved that photograph in another tab, and that was kept.")
    stored = reading.assessment
    is_changed = stored and (stored.withdrawn_at or stored.landmarks != reading.landmarks)
    if is_changed or (reading.case.adjudicated_at and not reading.is_repeat):
        raise Gone("Someone has reviewed your marking of that photograph, so it stays as it was.")


def _assess(
    actor: trail.Actor, reading: Reading, operator: str, findings: FlatRecord
) -> Assessment | None:
    """Make her record agree with the reading. Returns the assessment that then stands for it."""
    if earlier := reading.assessment:
        known: dict[str, Any] = {
            "actor": actor,
            "assessment": earlier,
            "revision": earlier.revision,
        }
        if findings:
            return assessments.correct_assessment(**known, values=findings, reason=_REASON)
        assessments.withdraw_assessment(**known, reason=_REASON)
        return None
    visit = reading.case.photograph.visit
    # One person's measures count once for a visit, even if it is in two of their queues.
    if not findings or visit.assessments.live().filter(operator=operator).exists():
        return None
    identity = {"patient_id": visit.patient.identifier, "operator": operator}
    values = identity | fields.visit_values(visit) | findings
    assessment, _ = assessments.record_assessment(
        actor=actor, values=values, grade_source=Source.CLINICIAN
    )
    return assessment
