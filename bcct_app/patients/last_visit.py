"""The change since her last visit, in a surgeon's words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from bcct_app.audit.trail import Actor
from bcct_app.clinical.eligibility import Standing
from bcct_app.grading.grader import Grader
from bcct_app.patients.change import Change, last_graded_before
from bcct_app.patients.models import Assessment, Visit


@dataclass(frozen=True)
class SinceLastVisit:
    assessment: Assessment  # One that has a grade.
    hers: Sequence[Assessment]  # All of her live assessments, oldest first.
    grader: Grader

    @classmethod
    def of(cls, actor: Actor, assessment: Assessment, grader: Grader) -> Self | None:
        """None if it has no grade."""
        if assessment.prediction is None:
            return None
        live = Assessment.objects.visible_to(actor).live()
        hers = live.filter(visit__patient=assessment.visit.patient).by_date().for_grading()
        return cls(assessment, list(hers), grader)

    @cached_property
    def change(self) -> Change | None:
        visit = self.assessment.visit
        earlier = last_graded_before(visit, self.hers)
        return Change(earlier, visit, self.hers, self.grader) if earlier else None

    @property
    def headline(self) -> str:
        if not self.change:
            return self._why_none_is_earlier
        return self.change.verdict or "Not comparable"

    @property
    def grades(self) -> str:
        """Both visits' grades, with the reason wherever one is not the grade on record."""
        if not self.change:
            return ""
        if not (comparison := self.change.comparison):
            return "No model fits both visits."
        then, now = comparison.then.grade.label, comparison.now.grade.label
        if self.basis and then == now:
            return f"{self.basis}: both {now}."
        if self.basis:
            return f"{self.basis}: {then}, now {now}."
        if then == now:
            return f"Still {now}."
        if comparison.is_within_error:
            return f"Was {then}; within measuring error."
        return f"Was {then}."

    @cached_property
    def basis(self) -> str:
        """Why a grade is not this assessment's, or not one that she was given last time."""
        if not (self.change and (comparison := self.change.comparison)):
            return ""
        read_as = [(self.assessment, comparison.now.grade)]
        for each in self.change.assessments:
            if each.visit == self.change.earlier:
                read_as.append((each, comparison.then.grade))
        basis = ""
        for assessment, grade in read_as:
            given, today = assessment.prediction, self.grader.grade(assessment.inputs)
            if given is None or given.grade == grade:
                continue
            if today is None or today.model != given.model:
                return "If graded again today"
            if given.model != comparison.model:
                return "On measures taken both times"
            basis = "Averaging everyone's measurements"
        return basis

    @property
    def notes(self) -> Iterator[str]:
        if self.change and self.change.earlier.standing is Standing.EARLY:
            yield "The earlier visit was under 12 months after treatment."
        if any(visit.date is None for visit in self._others):
            yield "She also has a graded visit with no date, which is left out."

    @cached_property
    def _others(self) -> list[Visit]:
        graded = (each.visit for each in self.hers if each.prediction_id)
        return [visit for visit in graded if visit != self.assessment.visit]

    @property
    def _why_none_is_earlier(self) -> str:
        if self._others and self.assessment.visit.date is None:
            return "Unknown: this visit has no date"
        if any(visit.date is None for visit in self._others):
            return "Unknown: another visit has no date"
        return "No earlier graded visit"
