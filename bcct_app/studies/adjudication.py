"""Deciding which markings of a case stand in her record.

It withdraws and reinstates assessments. No reading is altered, so the agreement stays as it was.
"""

import hashlib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from bcct_app.audit import trail
from bcct_app.clinical.landmarks import Marking
from bcct_app.core.models import Conflict
from bcct_app.patients import fields
from bcct_app.patients.actions import assessments
from bcct_app.patients.actions.locks import lock_patient
from bcct_app.patients.models import Assessment
from bcct_app.studies.models import Case, Reading

CHANGED = (
    "This case changed after you opened it, so nothing has been saved. It is shown as it is now. "
    "Check it, and save again."
)


class State(StrEnum):
    """What the record holds of a marking."""

    STANDS = "stands"
    WITHDRAWN = "withdrawn"
    MOVED = "moved"
    NOT_RECORDED = "not_recorded"
    NOT_MEASURED = "not_measured"


@dataclass(frozen=True)
class Candidate:
    """An observer's first reading, or a marking made afterwards to settle the case."""

    key: str
    name: str
    landmarks: Marking | None
    measures: Mapping[str, float]
    assessment: Assessment | None
    state: State
    is_from_proposal: bool = False

    @property
    def can_stand(self) -> bool:
        return self.state in (State.STANDS, State.WITHDRAWN)

    @property
    def is_corrected(self) -> bool:
        """Whether the record now holds something else than what was read."""
        if not self.assessment:
            return False
        stored = self.assessment.measures
        has_its_measures = self.measures.items() <= stored.items()
        return not has_its_measures or self.assessment.landmarks != self.landmarks


class Docket:
    """A case's markings as they stand now."""

    def __init__(self, actor: trail.Actor, case: Case) -> None:
        self.case = case
        self.visit = case.photograph.visit
        self._assessments = Assessment.objects.visible_to(actor)
        readings = Reading.objects.visible_to(actor).done().filter(case=case, is_repeat=False)
        readings = readings.select_related("observer", "assessment").order_by("observer_id")
        self.candidates = [*map(self._from_reading, readings), *self._later_markings()]
        decided = case.adjudicated_at
        self.is_reopened = bool(decided and readings.filter(read_at__gt=decided).exists())

    @property
    def choosable(self) -> list[Candidate]:
        return [each for each in self.candidates if each.can_stand]

    @property
    def others(self) -> list[Assessment]:
        """The visit's other assessments, which count whatever is decided here."""
        ours = [each.assessment.pk for each in self.candidates if each.assessment]
        return list(self._assessments.live().filter(visit=self.visit).exclude(pk__in=ours))

    @property
    def revision(self) -> str:
        """It changes with anything that a decision may have rested on."""
        seen = [
            (each.key, each.assessment and each.assessment.revision) for each in self.candidates
        ]
        facts = (seen, self.visit.pk, self.case.adjudicated_at)
        return hashlib.sha256(repr(facts).encode()).hexdigest()

    def _from_reading(self, reading: Reading) -> Candidate:
        return Candidate(
            key=str(reading.public_id),
            name=reading.observer.name,
            landmarks=reading.landmarks,
            measures=reading.measures or {},
            assessment=reading.assessment,
            state=self._state(reading.assessment) if reading.landmarks else State.NOT_MEASURED,
            is_from_proposal=reading.is_from_proposal,
        )

    def _later_markings(self) -> Iterator[Candidate]:
        """Each operator's latest on this photograph, made since it was queued, but in no queue."""
        marked = self._assessments.filter(
            visit=self.visit,
            marked_on__photograph=self.case.photograph,
            created_at__gt=self.case.created_at,
            readings=None,
        )
        # An observer who goes back to say that it cannot be measured leaves one such behind.
        seated = self.case.queue.observers.exclude(user=None).values("user__username")
        marked = marked.exclude(operator__in=seated, withdrawn_at__isnull=False)
        standing_last = sorted(marked, key=lambda each: (not each.withdrawn_at, each.pk))
        for each in {each.operator: each for each in standing_last}.values():
            name = f"{each.operator} (outside the queue)".strip()
            key = str(each.public_id)
            yield Candidate(key, name, each.landmarks, each.measures, each, self._state(each))

    def _state(self, assessment: Assessment | None) -> State:
        if assessment is None:
            return State.NOT_RECORDED
        if assessment.visit_id != self.visit.pk:
            return State.MOVED
        return State.WITHDRAWN if assessment.withdrawn_at else State.STANDS


@transaction.atomic
def adjudicate(
    *, actor: trail.Actor, case: Case, revision: str, standing: Collection[str], note: str = ""
) -> None:
    """Let the candidates with these keys stand, and withdraw the others. It can be done again."""
    patient = lock_patient(case.photograph.visit.patient)
    current = Case.objects.visible_to(actor).filter(pk=case.pk, photograph__visit__patient=patient)
    stored = current.first()
    docket = Docket(actor, stored) if stored else None
    if docket is None or docket.revision != revision:
        raise Conflict(CHANGED)
    kept = [each for each in docket.choosable if each.key in standing]
    if len(kept) != len(set(standing)):
        raise ValidationError("Only a marking that is in this visit's record can stand.")

    reason = fields.clean_reason(f"Adjudicated in the queue “{case.queue}”. {note}")
    # Withdrawals first: a marking can come back only when its operator has no other standing.
    for each in docket.choosable:
        if each.state is State.STANDS and each not in kept:
            assessments.withdraw_assessment(**_as_it_stands(actor, each), reason=reason)
    for each in kept:
        if each.state is State.WITHDRAWN:
            assessments.reinstate_assessment(**_as_it_stands(actor, each), reason=reason)
    current.update(adjudicated_at=timezone.now())
    trail.record(
        actor=actor,
        action="markings.adjudicated",
        subject=docket.visit,
        patient=patient,
        before={"standing": [each.name for each in docket.choosable if each.state is State.STANDS]},
        after={"standing": [each.name for each in kept]},
        reason=reason,
    )


def _as_it_stands(actor: trail.Actor, candidate: Candidate) -> dict:
    """Withdrawing one assessment can raise the revision of the others on its visit."""
    assert candidate.assessment
    assessment = Assessment.objects.visible_to(actor).get(pk=candidate.assessment.pk)
    return {"actor": actor, "assessment": assessment, "revision": assessment.revision}
