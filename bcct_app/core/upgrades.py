"""Whether the database is behind this release, or ahead of it."""

from collections.abc import Collection

from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

Step = tuple[str, str]  # A migration's app and name.


def applied() -> set[Step]:
    return set(MigrationRecorder(connection).applied_migrations())


def are_pending() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def are_known(steps: Collection[Step]) -> bool:
    """They are not if they come from a later release."""
    loader = MigrationLoader(None)
    squashed = {step for squash in loader.replacements.values() for step in squash.replaces}
    return set(steps) <= loader.disk_migrations.keys() | squashed
