"""A visit, with its reference grade and her own opinion."""

from django.db import models
from django.db.models import Q
from django.utils import formats

from bcct_app.clinical import eligibility
from bcct_app.clinical.eligibility import Standing
from bcct_app.clinical.harris import GRADE_CHOICES, GRADES
from bcct_app.clinical.measures import MEASURES, SCORES
from bcct_app.core.models import Record, one_of
from bcct_app.patients.models.definitions import NAME_LENGTH
from bcct_app.patients.models.patients import Patient
from bcct_app.patients.visibility import (
    OfPatientQuerySet,
)


def in_range(column: str, measure: str) -> models.CheckConstraint:
    condition = Q(**{f"{column}__range": (0, MEASURES[measure].maximum)})
    return models.CheckConstraint(condition=condition, name=f"{column}_in_range")


class Source(models.TextChoices):
    """Who gave a reference grade, the weightiest first."""

    PANEL = "panel", "Panel"
    IMPORT = "import", "Imported"
    CLINICIAN = "clinician", "Clinician"

    def outranks(self, other: str) -> bool:
        return Source.values.index(self) < Source.values.index(other)


class Visit(Record):
    """A patient on one occasion, known by a date, a label, both or neither."""

    patient = models.ForeignKey(Patient, models.CASCADE, related_name="visits")
    date = models.DateField(null=True, blank=True)
    label = models.CharField(max_length=NAME_LENGTH, blank=True)
    # The reference grade: the only thing that a model is ever trained to predict.
    grade = models.CharField(max_length=10, blank=True, choices=GRADE_CHOICES)
    grade_source = models.CharField(max_length=10, blank=True, choices=Source.choices)
    panel_scar = models.FloatField(null=True, blank=True)
    panel_colour = models.FloatField(null=True, blank=True)
    patient_opinion = models.CharField(max_length=10, blank=True, choices=GRADE_CHOICES)
    variables = models.JSONField(null=True, blank=True)  # By each Variable's name.

    objects = OfPatientQuerySet["Visit"].as_manager()

    class Meta:
        constraints = [
            # NULL never equals NULL, so undated visits need a constraint of their own.
            models.UniqueConstraint(fields=["patient", "date", "label"], name="one_dated_visit"),
            models.UniqueConstraint(
                fields=["patient", "label"], condition=Q(date=None), name="one_undated_visit"
            ),
            models.CheckConstraint(
                condition=Q(grade="", grade_source="")
                | Q(grade__in=[grade.value for grade in GRADES], grade_source__in=Source.values),
                name="reference_grade_has_source",
            ),
            one_of("patient_opinion", ["", *GRADES], name="patient_opinion"),
            *(in_range(f"panel_{name}", name) for name in SCORES),
        ]
        indexes = [models.Index(fields=["date"], name="visit_by_date")]

    def __str__(self) -> str:
        return f"Visit {self.public_id}"

    @property
    def title(self) -> str:
        day = formats.date_format(self.date) if self.date else ""
        return ", ".join(filter(None, (day, self.label))) or "Undated visit"

    @property
    def standing(self) -> Standing:
        return self.patient.standing_on(self.date, self.label)

    @property
    def has_unused_grade(self) -> bool:
        """Whether it has a reference grade though the Harris scale does not apply to it."""
        return bool(self.grade) and not self.standing.is_graded

    def is_confirmed_by(self, grade: str | None, source: Source) -> bool:
        """Whether a weightier source gives the grade that it has, which then counts as that one's.

        Otherwise only the grades that differ from a clinician's would reach outcomes and training.
        """
        return bool(grade) and grade == self.grade and source.outranks(self.grade_source)

    @property
    def has_been_predicted(self) -> bool:
        """Whether a model's grade has been on show, so that no clinician's can be independent."""
        return self.assessments.live().filter(predictions__isnull=False).exists()

    @property
    def months_since_surgery(self) -> int | None:
        surgery = self.patient.surgery_date
        if self.date and surgery and self.date > surgery:
            return eligibility.whole_months(surgery, self.date)
        return None

    @property
    def panel_scores(self) -> dict[str, float]:
        scores = {name: getattr(self, f"panel_{name}") for name in SCORES}
        return {name: score for name, score in scores.items() if score is not None}
