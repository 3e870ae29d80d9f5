"""What pages and replies say of an assessment."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import takewhile

from bcct_app.clinical.eligibility import MAY_BE_TOO_LATE, Standing
from bcct_app.clinical.harris import GRADES
from bcct_app.clinical.measures import COLOURS, MEASURES, RATIOS, SCORES, Measure, labels
from bcct_app.grading import disagreement
from bcct_app.grading.grader import Grader
from bcct_app.grading.presenters import Explanation
from bcct_app.patients.marking_queries import marking_queries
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
        return self._active.why_not(self.assessment.inputs)

    @property
    def warnings(self) -> list[str]:
        visit = self.assessment.visit
        warnings = list(self._from_other_models())
        if self.explanation:
            warnings += self.explanation.warnings
        warnings += self._scores_passed_over()
        if self.is_early:
            warnings.append(Standing.EARLY.explanation)
        if visit.date is None and not visit.patient.standing_on(date.max).is_graded:
            warnings.append(MAY_BE_TOO_LATE)
        if visit.has_unused_grade:
            warnings.append(UNUSED_GRADE)
        return warnings

    @property
    def marking_queries(self) -> list[str]:
        assessment = self.assessment
        if not assessment.landmarks:
            return []
        grader = self._active if assessment.prediction else None
        return list(marking_queries(assessment.landmarks, assessment.inputs, grader))

    @property
    def measures(self) -> Iterator[tuple[Measure, str]]:
        entered, panel = self.assessment.measures, self.assessment.visit.panel_scores
        for name, measure in MEASURES.items():
            text = measure.format(entered[name]) if name in entered else ""
            if text and name in SCORES and float(entered[name]).is_integer():
                text = f"{text} ({GRADES[int(entered[name])].label})"
            if name in panel:
                instead = f", used instead of the {text} entered" if text else ""
                text = f"{measure.format(panel[name])} (the panel's mean{instead})"
            if text:
                yield measure, text

    @cached_property
    def _active(self) -> Grader:
        return self.grader or Grader.active()

    def _from_other_models(self) -> Iterator[str]:
        if not self.explanation:
            return
        given, results = self.explanation.result, [*self._active.results(self.assessment.inputs)]
        if not results or results[0].model != given.model:
            yield OUTDATED
        if warning := disagreement.warning(given, results):
            yield warning

    def _scores_passed_over(self) -> Iterator[str]:
        """A model may ignore what was scored, and one forgotten field can hand the case to it."""
        if not self.explanation:
            return
        inputs, result = self.assessment.inputs, self.explanation.result
        unused = [name for name in SCORES if name in inputs and name not in result.inputs]
        if not unused:
            return
        warning = f"This grade takes no account of {labels(unused)}."
        for model in takewhile(lambda each: each != result.model, self._active.models):
            if {*unused} <= {*model.features} and (missing := model.rule.missing(inputs)):
                warning += f" For one that does, add {labels(missing)}."
                break
        yield warning
