"""Events that found SQLite busy wait on disk, one to a file, so that a crash loses none."""

import json
import os
import tempfile
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple
from uuid import UUID

from django.conf import settings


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
    with tempfile.NamedTemporaryFile("w", dir=_folder(), suffix=".draft", delete=False) as draft:
        json.dump(reading, draft, default=str)
        draft.flush()
        os.fsync(draft.fileno())
    Path(draft.name).rename(Path(draft.name).with_suffix(".json"))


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
