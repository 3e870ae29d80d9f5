from django.db import models
from django.db.models.functions import Coalesce
from django.utils import formats

from bcct_app.core.models import Public, Record, one_of
from bcct_app.follow_up import time_points
from bcct_app.follow_up.rule import Plan, Start
from bcct_app.patients.models import Patient, Term
from bcct_app.patients.visibility import OfPatientQuerySet


class Schedule(Record):
    """When patients are seen: the unit's, or a study's, which replaces it for that study."""

    STARTS = [
        (Start.RADIOTHERAPY.value, "The end of radiotherapy"),
        (Start.SURGERY.value, "Surgery"),
    ]

    study = models.ForeignKey(Term, models.PROTECT, null=True, blank=True, related_name="+")
    months = models.JSONField()
    start = models.CharField(max_length=20, choices=STARTS)
    window_months = models.PositiveSmallIntegerField()

    class Meta:
        constraints = [
            # NULL never equals NULL, and the unit too has only one.
            models.UniqueConstraint(Coalesce("study", 0), name="one_schedule"),
            one_of("start", Start, name="schedule_start"),
        ]

    def __str__(self) -> str:
        return f"Schedule of {self.study or 'the unit'}"

    @property
    def plan(self) -> Plan:
        return Plan(tuple(self.months), Start(self.start), self.window_months)

    @property
    def in_words(self) -> str:
        return f"{time_points.in_words(self.months)} after {self.get_start_display().lower()}"


class Reason(models.TextChoices):
    DISCHARGED = "discharged", "Discharged"
    MOVED_AWAY = "moved_away", "Moved away"
    DECLINED = "declined", "Declined"
    LOST = "lost", "Lost to follow-up"
    DIED = "died", "Died"
    OTHER = "other", "Another reason"


class Ending(Public):
    """That she is no longer called in. Resuming deletes it, and her history keeps both steps."""

    patient = models.ForeignKey(Patient, models.CASCADE, related_name="+")
    reason = models.CharField(max_length=20, choices=Reason.choices)
    date = models.DateField()

    objects = OfPatientQuerySet["Ending"].as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["patient"], name="one_ending"),
            one_of("reason", Reason.values, name="ending_reason"),
        ]

    def __str__(self) -> str:
        return f"Ending {self.public_id}"

    @property
    def in_words(self) -> str:
        return f"{self.get_reason_display()}, {formats.date_format(self.date)}"
