"""One operator's measures for a visit, and the grades that models gave them."""

from collections.abc import Mapping
from uuid import uuid4

from django.db import models
from django.db.models import F, Prefetch, Q
from django.urls import reverse
from django.utils import timezone

from bcct_app.clinical.harris import GRADE_CHOICES, GRADES, Grade
from bcct_app.clinical.measures import MEASURES
from bcct_app.core.models import Record, one_of
from bcct_app.grading.grader import Result
from bcct_app.grading.models import ModelVersion
from bcct_app.patients.models.definitions import NAME_LENGTH
from bcct_app.patients.models.visits import Source, Visit, in_range
from bcct_app.patients.visibility import (
    OfAssessmentQuerySet,
    OfVisitQuerySet,
)


def model_inputs(entered: Mapping[str, float], panel: Mapping[str, float]) -> dict[str, float]:
    """What a model is given: the panel's means take precedence over the operator's scores."""
    return {**entered, **panel}


def is_live(to_assessment: str = "") -> Q:
    """The condition on an assessment, whose fields are reached by the prefix `to_assessment`."""
    return Q(**{f"{to_assessment}withdrawn_at": None})


class AssessmentQuerySet(OfVisitQuerySet["Assessment"]):
    def live(self) -> "AssessmentQuerySet":
        return self.filter(is_live())

    def by_date(self) -> "AssessmentQuerySet":
        """Oldest first, with undated visits before the others."""
        return self.order_by(F("visit__date").asc(nulls_first=True), "visit_id", "pk")

    def for_grading(self) -> "AssessmentQuerySet":
        """With everything that decides or shows a grade, in a fixed number of queries."""
        return self.select_related("visit__patient", "prediction").prefetch_related(
            "visit__patient__operations",
            Prefetch("prediction__model", ModelVersion.objects.select_related("local_record")),
        )


class Assessment(Record):
    """One operator's measures for a visit. It has a column for each entry in MEASURES.

    Its revision also rises when its visit or its patient changes, since users see them as one.
    """

    visit = models.ForeignKey(Visit, models.CASCADE, related_name="assessments")
    operator = models.CharField(max_length=NAME_LENGTH, blank=True)
    notes = models.TextField(blank=True)
    landmarks = models.JSONField(null=True, blank=True)
    # A peer's result, kept for comparison. It is never a training label.
    bcct_core_grade = models.CharField(max_length=10, blank=True, choices=GRADE_CHOICES)
    prediction = models.OneToOneField(
        "Prediction", models.SET_NULL, null=True, blank=True, related_name="+"
    )
    withdrawn_at = models.DateTimeField(null=True, blank=True)
    # What came with it for its visit, and goes wherever it goes: see `actions/judgements.py`.
    given_grade = models.CharField(max_length=10, blank=True, choices=GRADE_CHOICES)
    given_grade_source = models.CharField(max_length=10, blank=True, choices=Source.choices)
    given_opinion = models.CharField(max_length=10, blank=True, choices=GRADE_CHOICES)
    grade_overruled_at = models.DateTimeField(null=True, blank=True)  # By a panel.

    objects = AssessmentQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["visit", "operator"],
                condition=Q(withdrawn_at=None),
                name="one_assessment_per_operator",
            ),
            one_of("bcct_core_grade", ["", *GRADES], name="bcct_core_grade"),
            *(in_range(name, name) for name in MEASURES),
        ]
        indexes = [
            models.Index(fields=["id"], condition=Q(withdrawn_at__isnull=False), name="withdrawn")
        ]

    def __str__(self) -> str:
        return f"Assessment {self.public_id}"

    def get_absolute_url(self) -> str:
        return reverse("assessment", args=[self.public_id])

    @property
    def title(self) -> str:
        if self.operator:
            return f"{self.visit.title}, by {self.operator}"
        return self.visit.title

    @property
    def measures(self) -> dict[str, float]:
        """What the operator entered."""
        return {name: value for name in MEASURES if (value := getattr(self, name)) is not None}

    @property
    def offered_grade(self) -> str:
        """The reference grade that came with it, unless a panel has overruled that."""
        return "" if self.grade_overruled_at else self.given_grade

    @property
    def inputs(self) -> dict[str, float]:
        return model_inputs(self.measures, self.visit.panel_scores)


for _name in MEASURES:
    Assessment.add_to_class(_name, models.FloatField(null=True, blank=True))


class Prediction(models.Model):
    """A grade as it was given. Corrections and new models add one and never alter it."""

    # Made in Python, so that an assessment and its prediction can be inserted without an update.
    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    assessment = models.ForeignKey(Assessment, models.CASCADE, related_name="predictions")
    model = models.ForeignKey(ModelVersion, models.PROTECT, related_name="+")
    inputs = models.JSONField()
    score = models.FloatField()
    grade = models.CharField(max_length=10, choices=GRADE_CHOICES)
    created_at = models.DateTimeField(default=timezone.now)

    objects = OfAssessmentQuerySet["Prediction"].as_manager()

    class Meta:
        constraints = [one_of("grade", GRADES, name="predicted_grade")]
        indexes = [models.Index(fields=["grade"], name="prediction_by_grade")]

    def __str__(self) -> str:
        return f"Prediction {self.id}"

    @property
    def result(self) -> Result:
        return Result(self.model, self.inputs, self.score, Grade(self.grade))
