import datetime
from collections.abc import Iterable, Mapping
from uuid import uuid4

from django.db import models
from django.db.models import F, Prefetch, Q
from django.urls import reverse
from django.utils import formats, timezone

from bcct_app.clinical import eligibility
from bcct_app.clinical.eligibility import Procedure, Side, Standing
from bcct_app.clinical.harris import GRADE_CHOICES, GRADES, Grade
from bcct_app.clinical.measures import MEASURES, SCORES
from bcct_app.core.models import Public, Record, one_of
from bcct_app.grading.grader import Result
from bcct_app.grading.models import ModelVersion
from bcct_app.patients import identifiers
from bcct_app.patients.visibility import (
    OfAssessmentQuerySet,
    OfPatientQuerySet,
    OfVisitQuerySet,
    PatientQuerySet,
)

NAME_LENGTH = 100
VARIABLE_NAME_LENGTH = 28  # Stata allows 32, and a row for each patient adds the visit.
UNIT_LENGTH = 20


def _in_range(column: str, measure: str) -> models.CheckConstraint:
    condition = Q(**{f"{column}__range": (0, MEASURES[measure].maximum)})
    return models.CheckConstraint(condition=condition, name=f"{column}_in_range")


def model_inputs(entered: Mapping[str, float], panel: Mapping[str, float]) -> dict[str, float]:
    """What a model is given: the panel's means take precedence over the operator's scores."""
    return {**entered, **panel}


class Term(Public):
    """An entry in a managed list. Spellings that differ only in case or spacing are one term."""

    class Kind(models.TextChoices):
        SURGEON = "surgeon"
        TECHNIQUE = "technique"
        ARM = "arm", "Trial arm"
        STUDY = "study"
        CENTRE = "centre"
        VISIT = "visit", "Visit label"

    kind = models.CharField("list", max_length=10, choices=Kind.choices)
    name = models.CharField(max_length=NAME_LENGTH)
    key = models.TextField(editable=False)
    # The keys of entries merged into this one, so that an old file still finds it.
    merged_keys = models.JSONField(default=list, editable=False)

    class Meta:
        verbose_name = "list entry"
        verbose_name_plural = "surgeons, studies, centres and other lists"
        ordering = ["kind", "key"]
        constraints = [models.UniqueConstraint(fields=["kind", "key"], name="one_spelling")]

    def __str__(self) -> str:
        return self.name

    @staticmethod
    def key_for(name: str) -> str:
        return identifiers.term_key(name)


class Variable(Public):
    """A number or a category that the unit has chosen to record. It never affects a grade."""

    class Level(models.TextChoices):
        PATIENT = "patient"
        VISIT = "visit"

    # In flat records, files and the API. It starts with its level, and never changes.
    name = models.CharField(max_length=VARIABLE_NAME_LENGTH, unique=True, editable=False)
    label = models.CharField(max_length=NAME_LENGTH)
    categories = models.JSONField(default=list, blank=True)  # A number has none.
    unit = models.CharField(max_length=UNIT_LENGTH, blank=True)
    minimum = models.FloatField(null=True, blank=True)
    maximum = models.FloatField(null=True, blank=True)

    class Meta:
        verbose_name = "own variable"
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.label

    @property
    def level(self) -> "Variable.Level":
        return self.Level(self.name.partition("_")[0])

    def in_words(self, value: str | float) -> str:
        if isinstance(value, str):
            return value
        return f"{value:.15g} {self.unit}".strip()


class Identified(models.Model):
    """A row that is found by an identifier. Set all its columns by `identifiers.columns`."""

    folded_identifier = models.TextField(default="", editable=False)
    lookalike_key = models.TextField(default="", editable=False, db_index=True)

    class Meta:
        abstract = True


class Patient(Record, Identified):
    """Known by a study or hospital identifier alone: no name, address or date of birth."""

    identifier = models.CharField(max_length=NAME_LENGTH, unique=True)
    treated_side = models.CharField(
        max_length=5, blank=True, choices=[(side.value, side.capitalize()) for side in Side]
    )
    surgery_date = models.DateField(null=True, blank=True)
    radiotherapy_end = models.DateField(null=True, blank=True)
    surgeon = models.ForeignKey(Term, models.PROTECT, null=True, blank=True, related_name="+")
    technique = models.ForeignKey(Term, models.PROTECT, null=True, blank=True, related_name="+")
    arm = models.ForeignKey(Term, models.PROTECT, null=True, blank=True, related_name="+")
    study = models.ForeignKey(Term, models.PROTECT, null=True, blank=True, related_name="+")
    centre = models.ForeignKey(Term, models.PROTECT, null=True, blank=True, related_name="+")
    variables = models.JSONField(null=True, blank=True)  # By each Variable's name.
    # The public ids of records merged into hers, so that her history and erasure reach theirs.
    merged_ids = models.JSONField(default=list, editable=False)

    objects = PatientQuerySet["Patient"].as_manager()

    class Meta:
        constraints = [
            models.CheckConstraint(condition=~Q(identifier=""), name="patient_has_identifier"),
            one_of("treated_side", ["", *Side], name="treated_side"),
        ]

    def __str__(self) -> str:
        # Not her identifier: this text can end up in a log.
        return f"Patient {self.public_id}"

    def get_absolute_url(self) -> str:
        return reverse("patient", args=[self.public_id])

    @property
    def visits_by_date(self) -> models.QuerySet["Visit"]:
        return self.visits.order_by(F("date").asc(nulls_first=True), "pk")

    def standing_on(self, day: datetime.date | None, label: str = "") -> Standing:
        """Prefetch `operations` when asking about many patients."""
        operations: Iterable[Operation] = self.operations.all() if self.pk else []
        return eligibility.standing(
            visited_on=day,
            label=label,
            treated_side=self.treated_side,
            surgery_date=self.surgery_date,
            radiotherapy_end=self.radiotherapy_end,
            operations=[(operation.procedure, operation.date) for operation in operations],
        )


class FormerIdentifier(Identified):
    """One that was corrected or merged away. Files and people go on using it."""

    patient = models.ForeignKey(Patient, models.CASCADE, related_name="former_identifiers")
    identifier = models.CharField(max_length=NAME_LENGTH)

    objects = OfPatientQuerySet["FormerIdentifier"].as_manager()

    def __str__(self) -> str:
        return f"Former identifier {self.pk}"


class Operation(Public):
    """A later operation."""

    PROCEDURES = [
        (Procedure.REVISION.value, "Revision of the treated breast"),
        (Procedure.OTHER_BREAST.value, "Surgery to the other breast"),
        (Procedure.MASTECTOMY.value, "Mastectomy"),
    ]

    patient = models.ForeignKey(Patient, models.CASCADE, related_name="operations")
    procedure = models.CharField(max_length=20, choices=PROCEDURES)
    date = models.DateField()

    objects = OfPatientQuerySet["Operation"].as_manager()

    class Meta:
        ordering = ["date"]
        constraints = [
            one_of("procedure", Procedure, name="operation_procedure"),
            models.UniqueConstraint(fields=["patient", "procedure", "date"], name="one_operation"),
        ]

    def __str__(self) -> str:
        return self.get_procedure_display()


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
            *(_in_range(f"panel_{name}", name) for name in SCORES),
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


class AssessmentQuerySet(OfVisitQuerySet["Assessment"]):
    def live(self) -> "AssessmentQuerySet":
        return self.filter(withdrawn_at=None)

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
            *(_in_range(name, name) for name in MEASURES),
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


class Stamp(models.Model):
    """A time that a write put in `updated_at`, and a time by which that write had committed."""

    at = models.DateTimeField()
    committed_by = models.DateTimeField(null=True, db_index=True)

    def __str__(self) -> str:
        return f"Stamp {self.pk}"


class Removal(models.Model):
    """That a record is gone, for systems that hold a copy. Only its id and centre are kept."""

    class Cause(models.TextChoices):
        ERASED = "erased"
        MERGED = "merged"
        IMPORT_UNDONE = "import_undone"
        LEFT_CENTRE = "left_centre"  # It still exists, so only a limited key is told.

    public_id = models.UUIDField(db_index=True)
    kind = models.CharField(max_length=10)  # "patient" or "assessment"
    cause = models.CharField(max_length=15, choices=Cause.choices)
    merged_into = models.UUIDField(null=True)
    # Not a foreign key: undoing an import may remove the centre together with its patients.
    centre_key = models.TextField(blank=True, default="")
    updated_at = models.DateTimeField(db_index=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["public_id"], condition=~Q(cause="left_centre"), name="removed_once"
            )
        ]

    def __str__(self) -> str:
        return f"Removal of {self.public_id}"
