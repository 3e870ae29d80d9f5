"""A patient, her former identifiers and her later operations."""

import datetime
from collections.abc import Iterable
from typing import TYPE_CHECKING

from django.db import models
from django.db.models import F, Q
from django.urls import reverse

from bcct_app.clinical import eligibility
from bcct_app.clinical.eligibility import Procedure, Side, Standing
from bcct_app.core.models import Public, Record, one_of
from bcct_app.patients.models.definitions import NAME_LENGTH, Term
from bcct_app.patients.visibility import (
    OfPatientQuerySet,
    PatientQuerySet,
)

if TYPE_CHECKING:
    from bcct_app.patients.models.visits import Visit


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
    def visits_by_date(self) -> "models.QuerySet[Visit]":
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
