"""Real backups and restores within a test's transaction, less the slow rebuilding of the tables."""

from contextlib import nullcontext
from functools import cache
from itertools import count

import pytest

from bcct_app.audit.trail import Named
from bcct_app.backups import restoring, schema, writing
from bcct_app.core import upgrades
from bcct_app.photographs import files

RESTORE = Named("command:restore")
_tables = cache(schema.tables)


class Backups:
    def __init__(self, folder):
        self.paths = (folder / f"{number}.zip" for number in count())

    def make(self):
        path = next(self.paths)
        writing.write_backup(path, note=str)
        return restoring.Backup(path)

    def restore(self, backup):
        """What it says that it kept, less the trail's events."""
        kept = backup.restore(actor=RESTORE, note=str)
        files.sweep()  # The commit would have.
        if kept is None:
            return None
        return {label: n for label, n in kept.items() if n and "audit trail" not in label}


@pytest.fixture
def backups(db, tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "_snapshot", nullcontext)
    monkeypatch.setattr(schema, "tables", lambda steps: _tables(frozenset(steps)))
    monkeypatch.setattr(upgrades, "are_known", lambda steps: True)
    for step in (
        *("backups.schema.drop", "backups.schema.create", "backups.restoring._migrate"),
        *("core.upgrades.are_pending", "patients.fragments.overwrite"),
    ):
        monkeypatch.setattr(f"bcct_app.{step}", lambda *_: None)
    return Backups(tmp_path)
