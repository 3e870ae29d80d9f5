"""Photographs, a patient's decisions about who may see them, and what is marked on them."""

from django.db import models
from django.urls import reverse

from bcct_app.core.models import Public, one_of
from bcct_app.patients.models import Assessment, Patient, Visit
from bcct_app.patients.visibility import (
    OfAssessmentQuerySet,
    OfPatientQuerySet,
    OfVisitQuerySet,
    PatientDataQuerySet,
)


class View(models.TextChoices):
    """The four positions of Cardoso, Pinto da Costa and Cardoso (2005). The first is measured."""

    FRONT = "front", "Facing, arms down"
    FRONT_ARMS_UP = "front_arms_up", "Facing, arms up"
    LEFT_SIDE = "left_side", "Her left side, arms up"
    RIGHT_SIDE = "right_side", "Her right side, arms up"


class Purpose(models.TextChoices):
    CARE = "care", "Her care in this unit"
    REVIEW = "review", "Review by people outside the unit"


class Consent(Public):
    """One decision, never altered. Her latest for a purpose stands."""

    patient = models.ForeignKey(Patient, models.CASCADE, related_name="consents")
    purpose = models.CharField(max_length=10, choices=Purpose.choices)
    given = models.BooleanField()

    objects = OfPatientQuerySet["Consent"].as_manager()

    class Meta:
        constraints = [one_of("purpose", Purpose.values, name="consent_purpose")]

    def __str__(self) -> str:
        return f"Consent {self.public_id}"


class Photograph(Public):
    """An upright picture without metadata, never altered. A visit may hold retakes of a view."""

    visit = models.ForeignKey(Visit, models.CASCADE, related_name="photographs")
    view = models.CharField(max_length=20, choices=View.choices)
    file = models.FileField(upload_to="photographs", db_index=True)
    sha256 = models.CharField(max_length=64, db_index=True)
    # Of the file as it was sent, by which it is known again under any crop. Empty in older rows.
    original_sha256 = models.CharField(max_length=64, blank=True, default="", db_index=True)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()

    objects = OfVisitQuerySet["Photograph"].as_manager()

    class Meta:
        ordering = [
            models.Case(*(models.When(view=view, then=n) for n, view in enumerate(View.values))),
            "pk",
        ]
        constraints = [one_of("view", View.values, name="photograph_view")]

    def __str__(self) -> str:
        return f"Photograph {self.public_id}"

    def get_absolute_url(self) -> str:
        return reverse("photograph", args=[self.public_id])

    @property
    def title(self) -> str:
        """Its view, and which of the visit's takes of that view it is."""
        takes = [each for each in self.visit.photographs.all() if each.view == self.view]
        if len(takes) == 1:
            return self.get_view_display()
        return f"{self.get_view_display()}, take {takes.index(self) + 1} of {len(takes)}"

    @property
    def is_measured_view(self) -> bool:
        return self.view == View.FRONT


class MarkedPhotograph(models.Model):
    """The stored photograph that an assessment's landmarks name. `measured.link` keeps it so."""

    assessment = models.OneToOneField(Assessment, models.CASCADE, related_name="marked_on")
    photograph = models.ForeignKey(Photograph, models.CASCADE, related_name="markings")

    objects = OfAssessmentQuerySet["MarkedPhotograph"].as_manager()

    def __str__(self) -> str:
        return f"Marked photograph {self.pk}"


class ProposalQuerySet(PatientDataQuerySet["Proposal"]):
    to_patient = "photograph__visit__patient__"


class Proposal(models.Model):
    """Points that no person has confirmed. Nothing is measured, graded or counted from this row."""

    photograph = models.OneToOneField(Photograph, models.CASCADE, related_name="proposal")
    landmarks = models.JSONField()
    doubts = models.JSONField()  # The codes of each: [part, cause].

    objects = ProposalQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Proposal {self.pk}"


class ProposalRequestQuerySet(PatientDataQuerySet["ProposalRequest"]):
    to_patient = "photograph__visit__patient__"


class ProposalRequest(models.Model):
    """A photograph that waits in the `backlog` for its proposal."""

    photograph = models.OneToOneField(Photograph, models.CASCADE, related_name="+")

    objects = ProposalRequestQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Proposal request {self.pk}"


class ProposalReport(Public):
    """How near proposals came to this unit's own markings. It holds totals, and no patient."""

    figures = models.JSONField()

    def __str__(self) -> str:
        return f"Proposal report {self.public_id}"


class DiscardedFile(models.Model):
    """A file whose row has been deleted, until it has gone too."""

    name = models.CharField(max_length=100)

    def __str__(self) -> str:
        return self.name
