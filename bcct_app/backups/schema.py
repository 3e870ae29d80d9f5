"""The database's tables, as a set of migrations defines them."""

from collections.abc import Collection
from typing import Any

from django.db import connection, models
from django.db.migrations import Migration
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from bcct_app.core.upgrades import Step, applied

Tables = dict[str, Any]  # Historical models, by the names of their tables.


def tables(steps: Collection[Step]) -> Tables:
    loader = MigrationLoader(None)
    known_steps = [step for step in steps if step in loader.graph.nodes]
    apps = loader.project_state(known_steps).apps
    found = {}
    for model in apps.get_models(include_auto_created=True):
        if model._meta.managed and not model._meta.proxy:
            found[model._meta.db_table] = model
    return found


def stored_files(tables: Tables) -> set[str]:
    """The names of the files that these tables' rows refer to."""
    names: set[str] = set()
    for model in tables.values():
        for field in model._meta.local_concrete_fields:
            if isinstance(field, models.FileField):
                stored = model._base_manager.values_list(field.name, flat=True)
                names.update(filter(None, stored))
    return names


def drop() -> None:
    """Drop only our own tables, in case the database holds others."""
    with connection.schema_editor() as editor:
        for table in tables(applied()):
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})
    if MigrationRecorder(connection).has_table():
        MigrationRecorder(connection).flush()


def create(steps: Collection[Step]) -> None:
    executor = MigrationExecutor(connection)
    targets = executor.loader.graph.leaf_nodes()
    plan: list[tuple[Migration, bool]] = []
    for migration, backwards in executor.migration_plan(targets):
        if (migration.app_label, migration.name) in steps:
            plan.append((migration, backwards))
    executor.migrate(targets, plan=plan)
