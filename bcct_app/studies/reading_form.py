"""The observer's form: points, and nothing about the patient."""

from collections.abc import Iterator
from typing import Any

from django.conf import settings

from bcct_app.audit.trail import Actor
from bcct_app.clinical import landmarks, plausibility
from bcct_app.grading.grader import Grader
from bcct_app.patients import fields, marking_queries
from bcct_app.patients.forms.confirmation import ConfirmingForm
from bcct_app.photographs import proposals
from bcct_app.photographs.forms.marking import MarkingField
from bcct_app.studies.models import Reading


class ReadingForm(ConfirmingForm):
    landmarks = MarkingField()

    def __init__(self, data: Any, *, actor: Actor, reading: Reading) -> None:
        self.reading = reading
        # The photograph's id would give a repeat away, and lead a clinician to her record.
        own = dict(reading.landmarks or {})
        own.pop("photograph", None)
        super().__init__(data, actor=actor, initial={"landmarks": own or None})

    @property
    def takes_proposal(self) -> bool:
        is_wanted = settings.PROPOSALS and self.reading.observer.queue.shows_proposals
        return is_wanted and not self.reading.landmarks

    @property
    def proposal(self) -> proposals.Shown | None:
        return proposals.ready(self.reading.case.photograph)

    def _queries(self) -> Iterator[str]:
        marking = self.values.get("landmarks")
        if not marking:
            return
        yield from plausibility.queries(marking)
        inputs = fields.filled(fields.pick(self.values, landmarks.DERIVED))
        if marking_queries.grades_that_tilt_parts(marking, inputs, Grader.active()):
            lean = abs(landmarks.lean_degrees(marking))
            yield f"Her midline leans {lean:.1f}°. {marking_queries.WHEN_TO_LEVEL}"
