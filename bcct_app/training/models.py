from functools import cached_property

from django.db import models
from django.urls import reverse

from bcct_app.clinical.harris import GRADE_CHOICES, GRADES
from bcct_app.core.models import Public, one_of
from bcct_app.grading.models import ModelVersion
from bcct_app.jobs.models import Job
from bcct_app.patients.models import Assessment, Patient
from bcct_app.patients.visibility import OfAssessmentQuerySet, OfPatientQuerySet
from bcct_app.training.plan import Method, Plan
from bcct_app.training.shapes import CellFigures, RunFigures


class Kind(models.TextChoices):
    TRAINING = "training"
    EVALUATION = "evaluation"
    COMPARISON = "comparison"


class Run(Public):
    """One use of the unit's reference grades. What concerns a single patient is in other rows."""

    kind = models.CharField(max_length=10, choices=Kind.choices)
    title = models.CharField(max_length=200)
    stored_plan = models.JSONField()
    requested_by = models.CharField(max_length=200)
    is_synthetic = models.BooleanField()
    job = models.ForeignKey(Job, models.PROTECT, null=True, blank=True, related_name="+")
    # The model that it made or evaluated.
    model = models.ForeignKey(
        ModelVersion, models.PROTECT, null=True, blank=True, related_name="runs"
    )
    # About the whole cohort. Null until the job has finished.
    figures: "models.JSONField[RunFigures | None, RunFigures | None]" = models.JSONField(
        null=True, blank=True
    )

    class Meta:
        constraints = [one_of("kind", Kind.values, name="run_kind")]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        route = "comparison" if self.kind == Kind.COMPARISON else "report"
        return reverse(route, args=[self.public_id])

    @cached_property
    def plan(self) -> Plan:
        return Plan.from_json(self.stored_plan)

    @property
    def excluded(self) -> set[int]:
        return set(self.exclusions.values_list("patient_id", flat=True))

    @property
    def excluded_patients(self) -> list[Patient]:
        return list(Patient.objects.unscoped().filter(pk__in=self.exclusions.values("patient_id")))


class Exclusion(models.Model):
    """A patient who is tested but not trained on. A merge may leave her with two of these."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="exclusions")
    patient = models.ForeignKey(Patient, models.CASCADE, related_name="+")

    objects = OfPatientQuerySet["Exclusion"].as_manager()

    def __str__(self) -> str:
        return f"Exclusion {self.pk}"


class Case(models.Model):
    """An assessment as a run saw it, and the grade from a model that had not seen its patient."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="cases")
    assessment = models.ForeignKey(Assessment, models.CASCADE, related_name="+")
    inputs = models.JSONField()
    reference = models.CharField(max_length=10, choices=GRADE_CHOICES)
    predicted = models.CharField(max_length=10, choices=GRADE_CHOICES)
    grades_off = models.PositiveSmallIntegerField()
    trained_on = models.BooleanField()
    contradicts = models.BooleanField()

    objects = OfAssessmentQuerySet["Case"].as_manager()

    class Meta:
        constraints = [
            one_of("reference", GRADES, name="case_reference"),
            one_of("predicted", GRADES, name="case_predicted"),
            models.UniqueConstraint(fields=["run", "assessment"], name="one_case"),
        ]

    def __str__(self) -> str:
        return f"Case {self.pk}"


class Fold(models.Model):
    """One of a slow run's fits, while workers share them. It holds fitted numbers only."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="folds")
    # Of the cohort: a worker that read other data must not contribute.
    digest = models.CharField(max_length=64)
    number = models.PositiveIntegerField()
    fit = models.JSONField(null=True, blank=True)  # Null while a worker is on it.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "digest", "number"], name="one_fold")]

    def __str__(self) -> str:
        return f"Fold {self.number}"


class Cell(models.Model):
    """One method on one set of measures in a comparison. It has a job of its own."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="cells")
    method = models.CharField(max_length=20, choices=Method.choices)
    features = models.JSONField()
    drops_excluded = models.BooleanField()
    job = models.ForeignKey(Job, models.PROTECT, null=True, blank=True, related_name="+")
    figures: "models.JSONField[CellFigures | None, CellFigures | None]" = models.JSONField(
        null=True, blank=True
    )

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Cell {self.pk}"

    @cached_property
    def plan(self) -> Plan:
        shared = self.run.plan
        base = shared.base if self.method == Method.ADAPT else ""
        return Plan(self.features, self.method, shared.selection, base=base)
