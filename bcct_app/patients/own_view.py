"""What she herself said at a visit, short enough to stand beside its grade."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from bcct_app.patients import variables
from bcct_app.patients.models import Variable, Visit

# Of scores in the line. The fewer are for the result, whose first screen has under 100 in all.
MOST_WORDS, FEWER_WORDS = 12, 5

Variables = Mapping[str, Variable]


@dataclass(frozen=True)
class OwnView:
    opinion: str
    scores: list[tuple[str, str]]  # Each a label and a value.
    folded: list[tuple[str, str]]  # Those that do not fit. A label cut short could mislead.

    @classmethod
    def of(cls, visit: Visit, defined: Variables | None, most_words: int) -> "OwnView":
        scores = _reported_scores(visit, defined)
        fitting = words = 0
        for label, value in scores:
            words += len(f"{label} {value}".split())
            if words <= most_words:
                fitting += 1
        return cls(visit.patient_opinion, scores[:fitting], scores[fitting:])

    def __bool__(self) -> bool:
        return bool(self.opinion or self.scores or self.folded)


def _reported_scores(visit: Visit, defined: Variables | None) -> list[tuple[str, str]]:
    patient = visit.patient
    if not (visit.variables or patient.variables):
        return []
    reported = variables.reported(defined)
    scores = variables.in_words(visit.variables, reported)
    # A score of the patient belongs to no visit, so it is said once and marked.
    if (hers := variables.in_words(patient.variables, reported)) and _is_her_newest(visit):
        scores += [(label, f"{value} (undated)") for label, value in hers]
    if scores and _is_withdrawn(visit):
        return []
    return scores


def _is_her_newest(visit: Visit) -> bool:
    standing = [each for each in visit.patient.visits.all() if not _is_withdrawn(each)]
    return visit == max(standing, key=lambda each: (each.date or date.min, each.pk), default=None)


def _is_withdrawn(visit: Visit) -> bool:
    """Her opinion leaves with the assessment that gave it, but the visit's variables stay."""
    assessments = visit.assessments.all()
    return bool(assessments) and all(each.withdrawn_at for each in assessments)
