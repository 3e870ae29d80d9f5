from django.db import models
from django.urls import reverse
from django.utils import timezone

from bcct_app.core.models import Public, one_of
from bcct_app.jobs import cancel_notes, running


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
    # Why it failed, or is waiting again. The step that it has reached is in `progress`.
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

    @property
    def is_being_cancelled(self) -> bool:
        return not self.is_finished and bool(cancel_notes.author(self.public_id))

    @property
    def progress(self) -> running.Progress:
        if self.state == State.RUNNING and (reported := running.read_progress(self)):
            return reported
        return running.Progress(self.percent, self.message)

    def while_current(self) -> models.QuerySet["Job"]:
        """Its row, for as long as this attempt is the one that is running."""
        return Job.objects.filter(pk=self.pk, state=State.RUNNING, attempt=self.attempt)

    def with_helpers(self) -> models.QuerySet["Job"]:
        """A job whose arguments hold a `job_id` helps that job, and is cancelled with it."""
        return Job.objects.filter(models.Q(pk=self.pk) | models.Q(arguments__job_id=self.pk))


class Worker(models.Model):
    """A worker process's last sign of life."""

    name = models.CharField(max_length=255, unique=True)
    heartbeat_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name
