"""What pages and replies say of an assessment."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import takewhile

from bcct_app.clinical.cautions import Caution, Doubt, most_serious_first
from bcct_app.clinical.eligibility import MAY_BE_TOO_LATE, Standing
from bcct_app.clinical.harris import GRADES
from bcct_app.clinical.measures import COLOURS, MEASURES, RATIOS, SCORES, Measure, labels
from bcct_app.grading import disagreement, evidence
from bcct_app.grading.grader import Grader, Result
from bcct_app.grading.presenters import Explanation
from bcct_app.patients.marking_queries import marking_cautions
from bcct_app.patients.models import Assessment

OUTDATED = "The active models have changed, and this assessment has not yet been graded again."
UNUSED_GRADE = (
    "The Harris scale does not apply to this visit, so its reference grade counts nowhere."
)


def given_with(assessment: Assessment) -> str:
    """The grade and the opinion that came with it, as a list within a sentence."""
    given = []
    if assessment.given_grade:
        given.append(f"the reference grade ({assessment.get_given_grade_display()})")
    if assessment.given_opinion:
        given.append(f"her own opinion ({assessment.get_given_opinion_display()})")
    return " and ".join(given)


def correction_notes(before: Assessment, after: Assessment) -> list[str]:
    """What someone who has changed measures or a marking may not expect."""
    old, new = before.measures, after.measures
    notes = []
    lost = [name for name in COLOURS if name in old and name not in new]
    if lost and before.landmarks != after.landmarks:
        notes.append(f"What was measured within the old marking goes: {labels(lost)}.")
    if after.landmarks:
        return notes
    for length, ratio in RATIOS.items():
        if ratio in old and ratio not in new and old.get(length) != new.get(length):
            label = MEASURES[ratio].label
            notes.append(f"{label} goes, since it came from the old {MEASURES[length].label}.")
    changed = [name for name in new if new[name] != old.get(name)]
    used = after.prediction.inputs if after.prediction else {}
    if changed and used and used.keys().isdisjoint(changed):
        notes.append(f"The grade does not use {labels(changed)}. It comes from {labels(used)}.")
    return notes


@dataclass(frozen=True)
class Outcome:
    """An assessment's grade with its reason, or the reason that it has none."""

    assessment: Assessment
    grader: Grader | None = None  # The active models, if they have been read already.

    @cached_property
    def explanation(self) -> Explanation | None:
        assessment = self.assessment
        if assessment.prediction is None:
            return None
        from_panel = list(assessment.visit.panel_scores)
        return Explanation(assessment.prediction.result, assessment.inputs, from_panel)

    @property
    def is_early(self) -> bool:
        return self.assessment.visit.standing is Standing.EARLY

    @property
    def why_ungraded(self) -> str:
        if self.assessment.withdrawn_at:
            return "This assessment has been withdrawn."
        standing = self.assessment.visit.standing
        if not standing.is_graded:
            return standing.explanation
        return self.active.why_not(self.assessment.inputs)

    @property
    def warnings(self) -> list[str]:
        """In the order, and with the digits, that the API has always given them."""
        return [caution.unrounded for caution in self._about_the_grade()]

    @property
    def rounded_warnings(self) -> list[str]:
        return [caution.text for caution in self._about_the_grade()]

    @property
    def marking_queries(self) -> list[str]:
        return [caution.text for caution in self._about_the_marking()]

    @cached_property
    def cautions(self) -> list[Caution]:
        """All that its page warns of, the most serious first."""
        cautions = [*self._about_the_marking()]
        if self.explanation:
            cautions += self._about_the_grade()
            cautions += evidence.assumed_coding(self.explanation.result.model)
        return most_serious_first(cautions)

    @property
    def measures(self) -> Iterator[tuple[Measure, str]]:
        entered, panel = self.assessment.measures, self.assessment.visit.panel_scores
        for name, measure in MEASURES.items():
            text = self.shown(measure, entered[name]) if name in entered else ""
            if text and name in SCORES and float(entered[name]).is_integer():
                text = f"{text} ({GRADES[int(entered[name])].label})"
            if name in panel:
                instead = f", used instead of the {text} entered" if text else ""
                text = f"{self.shown(measure, panel[name])} (the panel's mean{instead})"
            if text:
                yield measure, text

    @cached_property
    def active(self) -> Grader:
        return self.grader or Grader.active()

    def shown(self, measure: Measure, value: float) -> str:
        """A value that the grade rests on is rounded no further than the grade allows."""
        if self.explanation and self.explanation.result.inputs.get(measure.name) == value:
            return measure.with_unit(self.explanation.rounded[measure.name])
        return measure.format(value)

    def _about_the_marking(self) -> Iterator[Caution]:
        assessment = self.assessment
        if assessment.landmarks:
            grader = self.active if assessment.prediction else None
            yield from marking_cautions(assessment.landmarks, assessment.inputs, grader)

    def _about_the_grade(self) -> Iterator[Caution]:
        visit = self.assessment.visit
        if self.explanation:
            yield from self._from_other_models(self.explanation.result)
            yield from self.explanation.cautions
            yield from self._scores_passed_over(self.explanation.result)
        if self.is_early:
            brief = "Under 12 months after treatment: the result may change."
            yield Caution(Doubt.EARLY, Standing.EARLY.explanation, brief)
        if visit.date is None and not visit.patient.standing_on(date.max).is_graded:
            brief = "Undated: the grade holds only before her later surgery."
            yield Caution(Doubt.MAY_BE_TOO_LATE, MAY_BE_TOO_LATE, brief)
        if visit.has_unused_grade:
            brief = "This visit's reference grade counts nowhere."
            yield Caution(Doubt.UNUSED_REFERENCE, UNUSED_GRADE, brief)

    def _from_other_models(self, given: Result) -> Iterator[Caution]:
        results = [*self.active.results(self.assessment.inputs)]
        if not results or results[0].model != given.model:
            yield Caution(Doubt.OUTDATED, OUTDATED, "Out of date: the models have since changed.")
        if caution := disagreement.caution(given, results):
            yield caution

    def _scores_passed_over(self, result: Result) -> Iterator[Caution]:
        """A model may ignore what was scored, and one forgotten field can hand the case to it."""
        inputs = self.assessment.inputs
        unused = [name for name in SCORES if name in inputs and name not in result.inputs]
        if not unused:
            return
        text = brief = f"This grade takes no account of {labels(unused)}."
        for model in takewhile(lambda each: each != result.model, self.active.models):
            if {*unused} <= {*model.features} and (missing := model.rule.missing(inputs)):
                text += f" For one that does, add {labels(missing)}."
                break
        yield Caution(Doubt.UNUSED_SCORES, text, brief)
