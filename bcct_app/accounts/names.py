"""When two names of accounts, or of keys, are the same name.

It is decided here and stored, since a database's own idea of case depends on its make and locale.
"""

import unicodedata
from typing import Any, ClassVar, TypeVar

from django.core.exceptions import ValidationError
from django.db import IntegrityError, models, transaction

from bcct_app.core.models import Public

Row = TypeVar("Row", bound="UniquelyNamed")


def spelling(name: str) -> str:
    """One way to write each letter: a keyboard may send é whole, or as e and an accent."""
    return unicodedata.normalize("NFKC", name).strip()


def key_for(name: str) -> str:
    """Case does not count, and accents do. Keys are stored, so a change here needs a migration."""
    folded = spelling(spelling(name).casefold())
    # Turkish pairs I with ı and İ with i, so all four have to be one letter.
    return folded.replace("ı", "i").replace("i\N{COMBINING DOT ABOVE}", "i")


class NamedManager(models.Manager[Row]):
    def alike(self, name: str) -> models.QuerySet[Row]:
        """The name is taken if there are any. Only release 1.0.0 could store more than one."""
        return self.filter(name_key=key_for(name))

    def named(self, name: str) -> Row | None:
        """The row that someone means by this name. Among namesakes, only its own spelling does."""
        rows = list(self.alike(name))
        if len(rows) > 1:
            rows = [row for row in rows if str(row) == spelling(name)]
        return rows[0] if rows else None


class UniquelyNamed(Public):
    """A row whose name, which is its `str`, no later row can take in any spelling."""

    name_key = models.TextField(editable=False, blank=True)
    # Above 0 only where release 1.0.0 let in both "émilie" and "Émilie". Neither may be renamed.
    namesake = models.PositiveSmallIntegerField(default=0, editable=False)

    class Meta:
        abstract = True
        constraints: ClassVar[list[models.BaseConstraint]] = [
            models.UniqueConstraint(fields=["name_key", "namesake"], name="%(class)s_name_once")
        ]

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.name_key = key_for(str(self))
        super().save(*args, **kwargs)

    def save_new(self, *, field: str) -> None:
        """Validate and store. Only the database can refuse one of two that come at once."""
        self.clean_fields()
        try:
            with transaction.atomic():
                self.save()
        except IntegrityError as error:
            taken = self._meta.get_field(field).error_messages["unique"]  # type: ignore[union-attr]
            raise ValidationError({field: taken}) from error
