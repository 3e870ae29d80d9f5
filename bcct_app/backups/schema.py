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
    apps = loader.project_state([step for step in steps if step in loader.graph.nodes]).apps
    every = apps.get_models(include_auto_created=True)
    stored = [model for model in every if model._meta.managed and not model._meta.proxy]
    return {model._meta.db_table: model for model in stored}


def stored_files(tables: Tables) -> set[str]:
    """The names of the files that these tables' rows refer to."""
    return {
        name
        for model in tables.values()
        for field in model._meta.local_concrete_fields
        if isinstance(field, models.FileField)
        for name in model._base_manager.values_list(field.name, flat=True)
        if name
    }


def drop() -> None:
    """Only our own tables, in case the database holds others."""
    with connection.schema_editor() as editor:
        for table in tables(applied()):
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})
    if MigrationRecorder(connection).has_table():
        MigrationRecorder(connection).flush()


def create(steps: Collection[Step]) -> None:
    executor = MigrationExecutor(connection)
    targets = executor.loader.graph.leaf_nodes()
    plan: list[tuple[Migration, bool]] = [
        (migration, backwards)
        for migration, backwards in executor.migration_plan(targets)
        if (migration.app_label, migration.name) in steps
    ]
    executor.migrate(targets, plan=plan)
