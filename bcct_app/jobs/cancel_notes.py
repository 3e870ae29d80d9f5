"""Cancellations that the database has yet to record. A note is a file that names who asked.

A job that is storing its result has locked its own row, and on SQLite every other row too.
"""

from collections.abc import Iterable
from pathlib import Path
from uuid import UUID

from django.conf import settings


def leave(job_id: UUID, actor_name: str) -> None:
    _folder().mkdir(mode=0o700, exist_ok=True)
    (_folder() / str(job_id)).write_text(actor_name, encoding="utf-8")


def author(job_id: UUID) -> str:
    """Empty if there is no note."""
    try:
        return (_folder() / str(job_id)).read_text(encoding="utf-8")
    except FileNotFoundError:
        return ""


def names() -> set[str]:
    return {note.name for note in _folder().glob("*")}


def discard(names: Iterable[str]) -> None:
    for name in names:
        (_folder() / name).unlink(missing_ok=True)


def _folder() -> Path:
    return settings.DATA_DIR / "cancelled"
