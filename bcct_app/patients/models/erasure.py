from django.db import models


class PendingOverwrite(models.Model):
    """That something was erased, of which SQLite's files may still hold fragments."""

    is_rewritten = models.BooleanField(default=False)  # Only the log remains to be emptied.

    def __str__(self) -> str:
        return f"Pending overwrite {self.pk}"
