"""Events that found SQLite busy wait on disk, one to a file, so that a crash loses none."""

import json
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple
from uuid import UUID, uuid4

from django.conf import settings

from bcct_app.core import drafts


class Reading(NamedTuple):
    at: datetime
    actor: str
    action: str
    subject: UUID | None
    patient: UUID | None
    after: dict[str, Any]
    read: list[UUID]


def keep(reading: Reading) -> None:
    _folder().mkdir(mode=0o700, exist_ok=True)
    with drafts.whole_file(_folder() / f"{uuid4().hex}.json") as file:
        file.write(json.dumps(reading, default=str).encode())


def discard_old_drafts() -> None:
    """Release 1.0.0 left them when it failed to keep a reading, which it then did not allow."""
    for draft in _folder().glob("*.draft"):
        draft.unlink(missing_ok=True)


def files() -> list[Path]:
    return list(_folder().glob("*.json"))


def load_readings(paths: list[Path]) -> Iterator[Reading]:
    for path in paths:
        try:
            at, actor, action, subject, patient, after, others = json.loads(path.read_text())
        except FileNotFoundError:
            continue  # Another process has just stored it.
        subject, patient, *others = (each and UUID(each) for each in (subject, patient, *others))
        yield Reading(datetime.fromisoformat(at), actor, action, subject, patient, after, others)


def _folder() -> Path:
    return settings.DATA_DIR / "audit-waiting"
