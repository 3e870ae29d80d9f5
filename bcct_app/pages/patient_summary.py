"""What her page says of her treatment and of each visit."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

from django.db.models import Prefetch, prefetch_related_objects
from django.urls import reverse
from django.utils import formats, timezone

from bcct_app.audit.trail import Actor
from bcct_app.clinical.eligibility import Side
from bcct_app.clinical.measures import MEASURES, SCORES
from bcct_app.grading.grader import Grader
from bcct_app.panels import provenance
from bcct_app.patients.course import Course
from bcct_app.patients.course_chart import SHORT_NAMES, CourseChart
from bcct_app.patients.last_visit import SinceLastVisit
from bcct_app.patients.models import Assessment, Patient, Visit
from bcct_app.patients.presenters import Outcome

RECENT_VISITS = 3
MAIN_MEASURES = ("lbc", "bra", *SCORES)
# Text in a drawing shrinks with it, so a narrow screen gets a drawing of its own.
CHART_SIZES = {"narrow": (316, 240), "medium": (440, 280), "wide": (600, 300)}

_SIDES: dict[str, str] = {
    Side.LEFT: "Left breast",
    Side.RIGHT: "Right breast",
    Side.BOTH: "Both breasts",
}


class AssessmentLine(NamedTuple):
    assessment: Assessment

    @property
    def measures(self) -> list[tuple[str, str]]:
        """The few that clinicians know by name, or failing those the first that it has."""
        inputs = self.assessment.inputs
        names = [name for name in MAIN_MEASURES if name in inputs] or list(inputs)[:3]
        outcome = Outcome(self.assessment)
        return [(MEASURES[n].label, outcome.shown(MEASURES[n], inputs[n])) for n in names]


class VisitCard(NamedTuple):
    visit: Visit
    rated: provenance.Rated

    @property
    def photographs(self) -> int:
        return self.visit.photographs.count()

    @property
    def lines(self) -> list[AssessmentLine]:
        return [AssessmentLine(each) for each in self.visit.assessments.all()]

    @property
    def is_measured(self) -> bool:
        return any(not each.withdrawn_at for each in self.visit.assessments.all())


@dataclass(frozen=True)
class PatientSummary:
    patient: Patient
    cards: Sequence[VisitCard]  # Newest first, and then the undated.
    course: Course | None
    since: SinceLastVisit | None  # As the result of her latest graded visit tells it.

    @classmethod
    def of(cls, actor: Actor, patient: Patient) -> Self:
        """In a number of queries that does not grow with her visits."""
        assessments = Assessment.objects.visible_to(actor).select_related("prediction")
        prefetch_related_objects(
            [patient],
            "operations",
            "former_identifiers",
            Prefetch("visits", patient.visits_by_date),
            Prefetch("visits__assessments", assessments.order_by("pk")),
            "visits__assessments__prediction__model",
            "visits__photographs",
        )
        visits = list(patient.visits.all())
        rated = provenance.of_visits(visits)
        cards = [VisitCard(each, rated[each]) for each in reversed(visits)]
        hers = [each for visit in visits for each in visit.assessments.all()]
        graded, grader = [each for each in hers if each.prediction], Grader.active()
        live = [each for each in hers if not each.withdrawn_at]
        since = SinceLastVisit(graded[-1], live, grader) if graded else None
        return cls(patient, cards, Course.of(hers, grader, fewest=1), since)

    @property
    def recent(self) -> Sequence[VisitCard]:
        return self.cards[:RECENT_VISITS]

    @property
    def older(self) -> Sequence[VisitCard]:
        return self.cards[RECENT_VISITS:]

    @property
    def treatment(self) -> list[str]:
        patient, parts = self.patient, []
        if patient.treated_side:
            parts.append(_SIDES[patient.treated_side])
        if patient.technique:
            parts.append(patient.technique.name)
        if patient.surgery_date:
            parts.append(f"Surgery, {formats.date_format(patient.surgery_date)}")
        if patient.surgeon:
            parts.append(patient.surgeon.name)
        for operation in patient.operations.all():
            name = SHORT_NAMES[operation.procedure]
            parts.append(f"{name}, {formats.date_format(operation.date)}")
        return parts

    @property
    def typing_address(self) -> str:
        """Measures typed now join today's visit, if she has just one."""
        today = [card.visit for card in self.cards if card.visit.date == timezone.localdate()]
        if len(today) == 1:
            return reverse("assess", args=[self.patient.public_id, today[0].public_id])
        return reverse("assess", args=[self.patient.public_id])

    @cached_property
    def charts(self) -> dict[str, CourseChart]:
        if self.course is None or not self.course.dated:
            return {}
        return {name: CourseChart(self.course, *size) for name, size in CHART_SIZES.items()}

    @property
    def visits_off_the_chart(self) -> int:
        return len(self.cards) - len(self.course.dated) if self.course else 0
