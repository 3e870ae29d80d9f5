"""What a system that polls needs, so as to miss no change and no deletion."""

from django.db import models
from django.db.models import Q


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
