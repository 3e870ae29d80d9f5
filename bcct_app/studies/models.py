"""Reading queues, their photographs and observers, and each observer's readings."""

from django.core.validators import MaxValueValidator
from django.db import models
from django.db.models import Q
from django.urls import reverse

from bcct_app.accounts.models import User
from bcct_app.clinical.asymmetry import USUAL_SCALE_CM
from bcct_app.clinical.landmarks import Origin
from bcct_app.core.models import Public, one_of
from bcct_app.patients.models import NAME_LENGTH, Assessment
from bcct_app.patients.visibility import PatientDataQuerySet
from bcct_app.photographs.models import Photograph

MOST_CASES = 10_000
MOST_OBSERVERS = 20


class Scale(models.TextChoices):
    MARK = "mark", "A mark on her skin, below the notch"
    RULER = "ruler", "A ruler"
    NONE = "none", "None, so there are only ratios"


class Queue(Public):
    """Photographs that each of its observers marks, blind and independently."""

    name = models.CharField(max_length=NAME_LENGTH, unique=True)
    shows_proposals = models.BooleanField(default=True)
    repeat_percent = models.PositiveSmallIntegerField(
        default=0, validators=[MaxValueValidator(100)]
    )
    # What the trial's protocol puts in every picture, so that no observer has to say it each time.
    scale = models.CharField(max_length=5, choices=Scale.choices, default=Scale.MARK)
    scale_cm = models.FloatField(null=True, blank=True, default=USUAL_SCALE_CM)
    closed_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [one_of("scale", Scale.values, name="queue_scale")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("queue", args=[self.public_id])

    @property
    def has_begun(self) -> bool:
        return self.observers.filter(readings__read_at__isnull=False).exists()


class QueueCaseQuerySet(PatientDataQuerySet["Case"]):
    to_patient = "photograph__visit__patient__"


class Case(Public):
    """One photograph in one queue. It follows the photograph wherever that moves."""

    queue = models.ForeignKey(Queue, models.CASCADE, related_name="cases")
    photograph = models.ForeignKey(Photograph, models.CASCADE, related_name="queue_cases")
    is_repeated = models.BooleanField(default=False)  # To every observer, unannounced.
    adjudicated_at = models.DateTimeField(null=True, blank=True)

    objects = QueueCaseQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["queue", "photograph"], name="one_case_per_photograph")
        ]

    def __str__(self) -> str:
        return f"Queue case {self.public_id}"


class Observer(Public):
    """A seat in one queue. It has no account until its invitation is used."""

    queue = models.ForeignKey(Queue, models.CASCADE, related_name="observers")
    name = models.CharField(max_length=NAME_LENGTH)
    user = models.ForeignKey(
        User, models.PROTECT, null=True, blank=True, related_name="observer_seats"
    )
    # Not a key: accepting an invitation starts by deleting it.
    invitation = models.UUIDField(null=True, blank=True, unique=True)
    left_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["queue", "name"], name="one_observer_name"),
            models.UniqueConstraint(fields=["queue", "user"], name="one_queue_seat_per_account"),
        ]

    def __str__(self) -> str:
        return self.name


class ReadingQuerySet(PatientDataQuerySet["Reading"]):
    to_patient = "case__photograph__visit__patient__"

    def pending(self) -> "ReadingQuerySet":
        return self.filter(read_at=None)

    def done(self) -> "ReadingQuerySet":
        return self.filter(read_at__isnull=False)

    def marked(self) -> "ReadingQuerySet":
        """Done, and not with "cannot be measured"."""
        return self.filter(landmarks__isnull=False)


class Reading(Public):
    """One showing of a case to an observer, and what they marked.

    It stays as it was read, whatever becomes of its assessment, so that correcting or adjudicating
    cannot flatter the agreement.
    """

    observer = models.ForeignKey(Observer, models.CASCADE, related_name="readings")
    case = models.ForeignKey(Case, models.CASCADE, related_name="readings")
    is_repeat = models.BooleanField(default=False)
    place = models.PositiveIntegerField()  # In the observer's own order.
    opened_at = models.DateTimeField(null=True, blank=True)
    read_at = models.DateTimeField(null=True, blank=True)
    landmarks = models.JSONField(null=True, blank=True)
    measures = models.JSONField(null=True, blank=True)  # By name: the asymmetry and the colours.
    # A repeat has none. Nor has the reading of a visit that this observer had measured already.
    assessment = models.ForeignKey(
        Assessment, models.CASCADE, null=True, blank=True, related_name="readings"
    )

    objects = ReadingQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["observer", "case", "is_repeat"], name="one_reading"),
            models.CheckConstraint(
                condition=Q(is_repeat=False) | Q(assessment=None), name="repeat_never_counts"
            ),
        ]
        indexes = [
            models.Index(
                fields=["observer", "place"], condition=Q(read_at=None), name="pending_readings"
            )
        ]

    def __str__(self) -> str:
        return f"Reading {self.public_id}"

    @property
    def is_from_proposal(self) -> bool:
        return (self.landmarks or {}).get("origin") == Origin.PROPOSAL
