"""Women who called a result Fair or Poor that was graded Excellent or Good.

The clinic acts on this list, so unlike a figure it takes a grade from any source, at any stage.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from django.db.models import Prefetch, Q

from bcct_app.clinical.eligibility import Standing
from bcct_app.clinical.harris import GRADES, Grade
from bcct_app.cohorts.visits import live_visits
from bcct_app.outcomes.question import OutcomesQuestion
from bcct_app.patients.models import Assessment, Operation, Visit

_ACCEPTABLE = [grade for grade in GRADES if grade.is_acceptable]
_UNACCEPTABLE = [grade for grade in GRADES if not grade.is_acceptable]


@dataclass(frozen=True)
class Unhappy:
    """One woman, at the latest visit at which she was."""

    visit: Visit
    others: Sequence[Visit]  # Her other visits, oldest first.

    @property
    def grade(self) -> Grade | None:
        return _grade_of(self.visit)

    @property
    def is_early(self) -> bool:
        return self.visit.standing is Standing.EARLY

    @property
    def later_visit(self) -> Visit | None:
        """The last at which she gave an opinion, or else the last of all."""
        day = self.visit.date
        later = [each for each in self.others if day and each.date and each.date > day]
        with_opinion = [each for each in later if each.patient_opinion]
        return (with_opinion or later)[-1] if later else None

    @property
    def later_operations(self) -> list[Operation]:
        """A visit on the day of an operation is taken to come before it."""
        day = self.visit.date
        return [each for each in self.visit.patient.operations.all() if day and each.date >= day]

    @property
    def is_followed(self) -> bool:
        return bool(self.later_visit or self.later_operations)

    @property
    def is_order_unknown(self) -> bool:
        """Whether something else may have followed, which has no date to say so."""
        if self.visit.date:
            return any(not each.date and each.standing.is_graded for each in self.others)
        return bool(self.others or self.visit.patient.operations.all())


def find(question: OutcomesQuestion) -> list[Unhappy]:
    """Among its patients and in its window. First those for whom nothing followed, newest first."""
    found = []
    for visits in _visits_of_candidates(question).values():
        for visit in reversed(visits):
            is_inside = question.window.holds(visit.months_since_surgery, visit.label, visit.date)
            if is_inside and _is_unhappy(visit):
                found.append(Unhappy(visit, [each for each in visits if each != visit]))
                break
    found.sort(key=lambda each: each.visit.date or date.min, reverse=True)
    return sorted(found, key=lambda each: each.is_followed)


def _is_unhappy(visit: Visit) -> bool:
    if visit.patient_opinion not in _UNACCEPTABLE or not visit.standing.is_graded:
        return False
    return _grade_of(visit) in _ACCEPTABLE


def _grade_of(visit: Visit) -> Grade | None:
    """Its reference grade, or failing that the best that is predicted on her page."""
    if visit.grade:
        return Grade(visit.grade)
    predictions = [each.prediction for each in visit.assessments.all()]
    predicted = [Grade(each.grade) for each in predictions if each]
    return min(predicted, key=lambda grade: grade.rank, default=None)


def _visits_of_candidates(question: OutcomesQuestion) -> dict[int, list[Visit]]:
    """By patient, oldest first. The database leaves out most women, who cannot be on the list."""
    actor = question.asked_by
    visits = Visit.objects.visible_to(actor)
    may_be_good = Q(grade__in=_ACCEPTABLE) | Q(assessments__prediction__grade__in=_ACCEPTABLE)
    candidates = visits.filter(
        may_be_good, patient_opinion__in=_UNACCEPTABLE, patient__in=question.only.patients(actor)
    )
    assessments = Assessment.objects.visible_to(actor).live().select_related("prediction")
    theirs = (
        live_visits(visits.filter(patient__in=candidates.values("patient")))
        .select_related("patient__surgeon")
        .prefetch_related("patient__operations", Prefetch("assessments", assessments))
    )
    by_patient = defaultdict(list)
    for visit in sorted(theirs, key=lambda each: (each.date or date.min, each.pk)):
        by_patient[visit.patient_id].append(visit)
    return by_patient
