"""Shortcuts round the ORM, for bulk import alone. They run no signals and no model's `save`."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import chain
from operator import itemgetter
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.models.base import ModelState

from bcct_app.core.rows import Row, Rows

_SENT_AS_THEY_ARE = (models.FloatField, models.IntegerField, models.CharField, models.TextField)
_EMPTY: tuple[Any, ...] = (None, {}, [])  # Most JSON values are one of these.


class BulkRows(Rows):
    def build(self, model: type[Row], /, **values: Any) -> Row:
        return _unsaved(model, values)

    def insert(self, rows: Sequence[models.Model]) -> None:
        insert_all(rows)

    def update(self, rows: Sequence[models.Model], columns: Sequence[str]) -> None:
        # An upsert: bulk_update builds a CASE for each value, which is many times slower.
        if rows:
            type(rows[0])._base_manager.bulk_create(
                rows, update_conflicts=True, unique_fields=["id"], update_fields=columns
            )


BULK = BulkRows()


def _unsaved(model: type[Row], values: dict[str, Any]) -> Row:
    """`model(**values)`, whose search for each field's default was a quarter of a large import."""
    constants, makers, keys = _defaults(model)
    row = model.__new__(model)
    row.__dict__ = state = constants | values
    row._state = ModelState()
    for key in keys:
        if key.name in values:
            key.set_cached_value(row, other := state.pop(key.name))
            state[key.attname] = other and other.pk
    if len(state) > len(constants):
        raise TypeError(f"{model.__name__} has no field {min(state.keys() - constants.keys())}.")
    for name, make in makers.items():
        if name not in values:
            state[name] = make()
    return row


@cache
def _defaults(
    model: type[models.Model],
) -> tuple[dict[str, Any], dict[str, Callable[[], Any]], list[models.ForeignKey]]:
    fields = model._meta.concrete_fields
    return (
        {field.attname: field.get_default() for field in fields} | {"_state": None},
        {f.attname: f.default for f in fields if f.has_default() and callable(f.default)},
        [field for field in fields if isinstance(field, models.ForeignKey)],
    )


def insert_all(rows: Sequence[models.Model]) -> None:
    """`bulk_create` for values that are already of their fields' types, at a third of the cost.

    Django puts every value through its expression compiler, which was half of a large import.
    """
    if not rows:
        return
    connection, meta = connections[DEFAULT_DB_ALIAS], rows[0]._meta
    fields = [field for field in meta.concrete_fields if field is not meta.auto_field]
    _adopt_keys(rows, [field for field in fields if isinstance(field, models.ForeignKey)])
    columns, states = {}, [*map(vars, rows)]
    for field in fields:
        values = [*map(itemgetter(field.attname), states)]
        if field.null and values.count(None) == len(values):
            continue  # A file has few of the measures, and each value that is sent takes time.
        prepare = _preparer(field, connection)
        columns[str(field.column)] = [*map(prepare, values)] if prepare else values

    quote = connection.ops.quote_name
    names = ", ".join(map(quote, columns))
    marks = f"({','.join(['%s'] * len(columns))})"
    size = min(connection.ops.bulk_batch_size(fields, rows), 100)
    records = list(zip(*columns.values(), strict=True))
    with connection.cursor() as cursor:
        for start in range(0, len(rows), size):
            batch = records[start : start + size]
            cursor.execute(
                f"INSERT INTO {quote(meta.db_table)} ({names}) "
                f"VALUES {', '.join([marks] * len(batch))} RETURNING {quote(str(meta.pk.column))}",
                [*chain.from_iterable(batch)],
            )
            # Keys rise in the order of insertion, whatever order they are returned in.
            for row, (key,) in zip(rows[start : start + size], sorted(cursor), strict=True):
                if meta.auto_field:
                    row.pk = key
                row._state.adding, row._state.db = False, connection.alias


def _adopt_keys(rows: Sequence[models.Model], keys: list[models.ForeignKey]) -> None:
    """A row that was given an unsaved relative takes the key that it has had since."""
    for key in keys:
        for row in rows:
            if vars(row)[key.attname] is None and (other := key.get_cached_value(row, None)):
                vars(row)[key.attname] = other.pk


def _preparer(field: models.Field, connection: Any) -> Callable[[Any], Any] | None:
    target = field.target_field if isinstance(field, models.ForeignKey) else field
    if isinstance(target, _SENT_AS_THEY_ARE):
        return None
    if isinstance(target, models.UUIDField):
        return lambda value: value and value.hex  # Both databases read this form.
    prepare = partial(target.get_db_prep_save, connection=connection)
    if isinstance(field, models.JSONField):
        empty = [*map(prepare, _EMPTY)]
        return lambda value: empty[_EMPTY.index(value)] if value in _EMPTY else prepare(value)
    return cache(prepare) if isinstance(field, models.DateField) else prepare  # Dates repeat.
