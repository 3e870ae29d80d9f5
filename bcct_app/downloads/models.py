from datetime import datetime, timedelta
from pathlib import Path

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils.module_loading import import_string

from bcct_app.accounts.models import User
from bcct_app.downloads.recipes import Recipe
from bcct_app.jobs.models import Job, State

KEPT_FOR = timedelta(hours=1)
WAITS_FOR_A_WORKER = timedelta(hours=24)


def folder() -> Path:
    """Apart from the stored files, which backups take."""
    return settings.DATA_DIR / "downloads"


def path_of(job: Job) -> Path:
    """Each attempt has its own, since one that was taken for dead may still be writing."""
    return folder() / f"{job.public_id}-{job.attempt}"


def patients_beside(path: Path) -> Path:
    """Holds the public ids of the patients in a file, a line each, for the trail at each fetch."""
    return path.with_suffix(".patients")


class Download(models.Model):
    """The choices are here and not in the job's row, since a search may name a patient."""

    job = models.OneToOneField(Job, models.CASCADE, primary_key=True, related_name="download")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    access = models.CharField(max_length=64)  # What the user could see when they asked.
    recipe_class = models.CharField(max_length=200)
    choices = models.JSONField()
    name = models.TextField()

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("download", args=[self.job.public_id])

    @property
    def recipe(self) -> Recipe:
        return import_string(self.recipe_class)(self.user, **self.choices)

    @property
    def is_ready(self) -> bool:
        return self.job.state == State.SUCCEEDED

    @property
    def is_being_made(self) -> bool:
        return not self.job.is_finished and not self.job.is_being_cancelled

    @property
    def expires_at(self) -> datetime:
        if self.job.finished_at:
            return self.job.finished_at + KEPT_FOR
        return self.job.created_at + WAITS_FOR_A_WORKER

    @property
    def path(self) -> Path:
        return path_of(self.job)

    @property
    def size(self) -> int:
        try:
            return self.path.stat().st_size
        except FileNotFoundError:
            return 0
