from collections.abc import Iterable
from uuid import uuid4

from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone


class Conflict(ValidationError):
    """A write that is valid in itself but clashes with what is stored."""


class Public(models.Model):
    """A row that addresses and the audit trail name by an id that reveals nothing."""

    public_id = models.UUIDField(default=uuid4, unique=True, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        abstract = True


class Record(Public):
    """A row that people edit. Its revision stops one person overwriting another."""

    revision = models.PositiveIntegerField(default=1, editable=False)
    updated_at = models.DateTimeField(default=timezone.now, editable=False, db_index=True)

    class Meta:
        abstract = True

    def require_revision(self, revision: int) -> None:
        if revision != self.revision:
            raise Conflict(
                f"Someone else changed this {self._meta.verbose_name} after you opened it, "
                "so your change has not been saved.",
                code="stale",
            )

    def save_revision(self) -> None:
        self.revision += 1
        self.updated_at = timezone.now()
        self.save()


def one_of(field: str, values: Iterable[str], *, name: str) -> models.CheckConstraint:
    condition = models.Q(**{f"{field}__in": [str(value) for value in values]})
    return models.CheckConstraint(condition=condition, name=name)
