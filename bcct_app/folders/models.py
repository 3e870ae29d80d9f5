"""What is remembered of a folder while it is being sent: for a day at most, and in no backup."""

from django.db import models

from bcct_app.core.models import Public
from bcct_app.patients.visibility import PatientDataQuerySet
from bcct_app.photographs.models import Photograph


class Batch(Public):
    """One folder of one person's. A file is known here only by `batches.key_for`."""

    owner = models.CharField(max_length=200)
    keys = models.JSONField(default=list)
    # The page's form as it was last sent. Its mends hold identifiers.
    choices = models.JSONField(default=dict)
    wanted = models.PositiveIntegerField(default=0)  # How many of the files are to be stored.

    def __str__(self) -> str:
        return f"Batch {self.public_id}"


class StoredFileQuerySet(PatientDataQuerySet["StoredFile"]):
    to_patient = "photograph__visit__patient__"


class StoredFile(models.Model):
    """One that need not be sent again, unless it is for a wider consent."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="stored")
    key = models.CharField(max_length=32)
    photograph = models.ForeignKey(Photograph, models.CASCADE, related_name="+")
    purpose = models.CharField(max_length=10)

    objects = StoredFileQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["batch", "key"], name="one_stored_file")]

    def __str__(self) -> str:
        return f"Stored file {self.pk}"
