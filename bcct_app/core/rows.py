"""How a write builds and saves its rows: by the plain ORM, unless it is a bulk import."""

from collections.abc import Sequence
from typing import Any, TypeVar

from django.db.models import Model

Row = TypeVar("Row", bound=Model)


class Rows:
    """Each method takes rows of one model. `core.bulk` has the quicker kind."""

    def build(self, model: type[Row], /, **values: Any) -> Row:
        return model(**values)

    def insert(self, rows: Sequence[Model]) -> None:
        if len(rows) == 1:
            rows[0].save(force_insert=True)  # bulk_create would open a transaction for it.
        elif rows:
            type(rows[0])._base_manager.bulk_create(rows)

    def update(self, rows: Sequence[Model], columns: Sequence[str]) -> None:
        for row in rows:
            row.save(update_fields=columns)


PLAIN = Rows()
