"""Backups that the product makes by itself before a risky step, and deletes later."""

from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from bcct_app.backups.writing import discard_unmarked_drafts, suffix, write_backup

# Erasure does not reach into a backup, so it must not be kept for ever.
LIFETIME = timedelta(days=30)


def back_up(*, before: str, note: Callable[[str], None]) -> None:
    _folder().mkdir(mode=0o700, exist_ok=True)
    path = _folder() / f"{timezone.localtime():%Y-%m-%d-%H%M%S}-before-{before}{suffix()}"
    note(f"Backing up first, to {path}. It is kept for {LIFETIME.days} days.")
    write_backup(path, note=note)


def delete_expired() -> None:
    cutoff = (timezone.now() - LIFETIME).timestamp()
    # Only files with our own names: someone may keep backups of their own here.
    ours = "????-??-??-??????-before-*.zip"
    for path in [*_folder().glob(ours), *_folder().glob(f"{ours}.age")]:
        with suppress(FileNotFoundError):  # Another process sweeps too.
            if path.stat().st_mtime < cutoff:
                path.unlink()
    discard_unmarked_drafts(_folder())


def _folder() -> Path:
    return settings.DATA_DIR / "automatic-backups"
