"""Files among the photographs that no row owns and no marker explains.

Release 1.0.0 left such files when it failed. But the photographs of a folder that has been paired
with an empty or older database look the same, as does a file put back by hand. So one is deleted
only on evidence, and the rest are left where they are for an administrator to judge.
"""

import logging
import os
import re
import time
from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from django.core.files.storage import default_storage
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from bcct_app.audit import trail
from bcct_app.audit.models import Event
from bcct_app.photographs import files
from bcct_app.photographs.models import Photograph

logger = logging.getLogger(__name__)

SECONDS_BETWEEN_SWEEPS = 300
STILL_BEING_COPIED = timedelta(seconds=10)
MOST_LEFT_BY_CRASHES = 20  # More than this suggests the wrong database.
FINDERS_OWN = f"{files.FOLDER}/.DS_Store"  # macOS adds it to a folder that someone opens.
LAST_BYTES = {".jpg": b"\xff\xd9", ".png": b"IEND\xaeB`\x82"}
_OUR_NAME = re.compile(r"[0-9a-f]{32}\.(jpg|png)")

_next_sweep = 0.0


class File(NamedTuple):
    path: Path
    arrived_at: datetime  # Here: a copy keeps its original's time of writing, but not this.


def look_for() -> list[File]:
    """In this order, a file that is being stored is seen either by its marker or by its row."""
    present = {f"{files.FOLDER}/{path.name}" for path in _folder().glob("*")}
    names = present - {FINDERS_OWN} - files.in_hand()
    names -= set(Photograph.objects.unscoped().order_by().values_list("file", flat=True))
    found = []
    for name in sorted(names - files.in_hand()):  # Its row may have just been deleted.
        path = Path(default_storage.path(name))
        with suppress(FileNotFoundError):
            if path.is_file():
                found.append(File(path, datetime.fromtimestamp(path.stat().st_ctime, UTC)))
    return found


def sweep() -> None:
    found = look_for()
    ours = [each for each in found if _OUR_NAME.fullmatch(each.path.name)]
    leftovers = set(filter(_is_cut_short, ours))
    whole = [each for each in ours if each not in leftovers]
    if len(whole) <= MOST_LEFT_BY_CRASHES:
        leftovers.update(filter(_was_left_by_first_release, whole))
    for each in leftovers:
        each.path.unlink(missing_ok=True)
    if leftovers:
        logger.warning("Files of failed uploads or deletions, now removed: %s.", len(leftovers))
    _note_kept(len(found) - len(leftovers))


def sweep_now_and_then() -> None:
    global _next_sweep
    if time.monotonic() >= _next_sweep:
        _next_sweep = time.monotonic() + SECONDS_BETWEEN_SWEEPS
        sweep()


def some_are_kept() -> bool:
    """As the last sweep found."""
    return _flag().exists()


def are_too_many(found: Collection[File]) -> bool:
    """To be left by failures. One tick must not delete all of another database's photographs."""
    return len(found) > max(MOST_LEFT_BY_CRASHES, Photograph.objects.unscoped().count())


def delete(*, actor: trail.Actor, found: Collection[File]) -> None:
    trail.record(actor=actor, action="files.unowned_deleted", after={"files": len(found)})
    for each in found:
        each.path.unlink(missing_ok=True)
    sweep()


def _is_cut_short(file: File) -> bool:
    """No database has a row for such a file, since the row is written after it."""
    if timezone.now() - file.arrived_at < STILL_BEING_COPIED:
        return False
    ending = LAST_BYTES[file.path.suffix]
    with suppress(OSError), file.path.open("rb") as opened:
        size = opened.seek(0, os.SEEK_END)
        opened.seek(max(0, size - len(ending)))
        return opened.read() != ending
    return False


def _was_left_by_first_release(file: File) -> bool:
    """Whether 1.0.0 was using this database just before the file came, and for photographs after.

    An empty database fails the first test, and an older copy the second. A restore dates the
    upgrade anew, which leaves no evidence.
    """
    if Event.objects.filter(action="backup.restored", at__gte=file.arrived_at).exists():
        return False
    upgrade = MigrationRecorder.Migration.objects.get(app="photographs", name="0002_proposals")
    before = Event.objects.filter(at__range=(file.arrived_at - timedelta(days=1), file.arrived_at))
    after = Event.objects.filter(
        at__range=(file.arrived_at, upgrade.applied),
        action__in=("photograph.added", "photograph.deleted", "patient.erased"),
    )
    return after.exists() and before.exists()


def _note_kept(count: int) -> None:
    if not count:
        _flag().unlink(missing_ok=True)
    elif not some_are_kept():
        logger.warning(
            "Files in %s that belong to no record: %s. They are kept, in case this is the wrong "
            "database. Check DATABASE_URL, then see an administrator's home page.",
            _folder(),
            count,
        )
        _flag().touch()


def _folder() -> Path:
    return Path(default_storage.path(files.FOLDER))


def _flag() -> Path:
    return Path(default_storage.path("some-are-unowned"))
