from django.db import models
from django.urls import reverse
from django.utils import timezone

from bcct_app.core.models import Public, one_of


class State(models.TextChoices):
    QUEUED = "queued", "Waiting"
    RUNNING = "running", "Running"
    SUCCEEDED = "succeeded", "Finished"
    FAILED = "failed", "Failed"
    CANCELLED = "cancelled", "Cancelled"


UNFINISHED = (State.QUEUED, State.RUNNING)


class Job(Public):
    """Nothing in this row may identify a patient: erasure does not look here."""

    title = models.CharField(max_length=200)
    task = models.CharField(max_length=200)
    arguments = models.JSONField(default=dict)
    requested_by = models.CharField(max_length=200)

    state = models.CharField(max_length=10, choices=State.choices, default=State.QUEUED)
    attempt = models.PositiveSmallIntegerField(default=0)
    heartbeat_at = models.DateTimeField(default=timezone.now)
    percent = models.PositiveSmallIntegerField(default=0)
    # The step that it has reached, or why it failed.
    message = models.TextField(blank=True)
    result_url = models.CharField(max_length=200, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [one_of("state", State.values, name="job_state")]
        indexes = [models.Index(fields=["state"], name="job_by_state")]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("job", args=[self.public_id])

    @property
    def is_finished(self) -> bool:
        return self.state not in UNFINISHED


class Worker(models.Model):
    """A worker process's last sign of life."""

    name = models.CharField(max_length=255, unique=True)
    heartbeat_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name
