"""Making the nightly backup that `schedule` has begun, and then thinning the older ones."""

import logging
import os
import shutil
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.core.exceptions import ValidationError
from django.template.defaultfilters import filesizeformat

from bcct_app.audit import trail
from bcct_app.backups import ledger, schedule, thinning
from bcct_app.backups.ledger import Attempt, Outcome
from bcct_app.backups.writing import write_backup
from bcct_app.core import disk

logger = logging.getLogger(__name__)

ACTOR = trail.Named("command:worker")


def back_up() -> None:
    attempts = ledger.load()
    attempt = attempts[-1]
    ours = ledger.of_this_installation(attempts, attempt.source)
    try:
        _check_folder(Path(attempt.folder), ours)
        _write(attempt)
    except Exception as error:
        attempt.problem = _explain(error, attempt)
    ledger.save(attempts)
    if attempt.has_file:
        # As a reading is, so that it does not wait for an import.
        trail.record_read(actor=ACTOR, action="backup.made")
    if attempt.is_good:
        deleted = _thin(attempt, ours)
        ledger.save([each for each in attempts if each.name not in deleted])


def _check_folder(folder: Path, ours: list[Attempt]) -> None:
    """The folder is never created: its absence may mean that a share is not mounted."""
    if not folder.is_dir():
        raise ValidationError(
            f"There is no folder {folder}. Mount its disk, create it, or correct BCCT_BACKUP_DIR."
        )
    if _seems_unmounted(folder, ours):
        raise ValidationError(
            f"{folder} is on another disk than last time, and holds no backup. Mount its disk. "
            f"If the change is meant, create an empty file there named {schedule.PREFIX}here."
        )
    needed = sum(_sizes_of_stored_files()) + disk.FULL_BELOW
    if disk.holds_data_folder(folder):  # A backup must never fill the disk that the clinic needs.
        needed += disk.LOW_BELOW + disk.sqlite_bytes()
    free = shutil.disk_usage(folder).free
    if free < needed:
        raise ValidationError(
            f"{folder} has {filesizeformat(free)} free, and a backup needs at least "
            f"{filesizeformat(needed)}. Make room there, or choose a larger disk."
        )


def _seems_unmounted(folder: Path, ours: list[Attempt]) -> bool:
    """An unmounted share leaves an empty local folder. A disk's number may change at a restart."""
    devices = [each.device for each in ours if each.has_file and each.folder == str(folder)]
    if not devices or devices[-1] == folder.stat().st_dev:
        return False
    return not any(folder.glob(f"{schedule.PREFIX}*"))


def _sizes_of_stored_files() -> list[int]:
    sizes = []
    for path in Path(settings.MEDIA_ROOT).rglob("*.*"):
        with suppress(OSError):  # It has just been deleted.
            sizes.append(path.stat().st_size)
    return sizes


def _write(attempt: Attempt) -> None:
    _, missing = write_backup(attempt.path, note=logger.info)
    stored = attempt.path.stat()
    attempt.size, attempt.device = stored.st_size, stored.st_dev
    attempt.on_data_disk = disk.holds_data_folder(attempt.path)
    attempt.outcome, attempt.problem = Outcome.GOOD, ""
    if missing:
        logger.error("These photographs' files are missing: %s", ", ".join(sorted(missing)))
        attempt.outcome = Outcome.INCOMPLETE
        attempt.problem = (
            f"Photographs missing from {attempt.name}: {len(missing):,}. It holds all the rest. "
            "The server's log names their files. Put them back from an earlier backup, or delete "
            "those photographs. Until then no backup is thinned."
        )


def _explain(error: Exception, attempt: Attempt) -> str:
    if isinstance(error, ValidationError):
        return " ".join(error.messages)
    if isinstance(error, OSError):
        return f"Cannot use {attempt.folder}: {error.strerror}. Check its disk and its owner."
    logger.error("The nightly backup failed.", exc_info=error)
    return disk.report(error) or (
        f"An unexpected error ({type(error).__name__}) stopped the backup. "
        "The server's log has the details."
    )


def _thin(newest: Attempt, ours: list[Attempt]) -> set[str]:
    """The names of those deleted. Only a backup that is really there can stand in for another."""
    folder, deleted = Path(newest.folder), set()
    try:
        _make_durable(folder)
        present = {path.name for path in folder.glob(f"{schedule.PREFIX}*.zip*")}
        newest.others = len(present - {each.name for each in ours})
        backups = [
            thinning.Backup(each.name, schedule.night_of(each.began_at), each.is_good)
            for each in ours
            if each.name in present
        ]
        for backup in thinning.surplus(backups):
            (folder / backup.name).unlink(missing_ok=True)
            deleted.add(backup.name)
    except OSError as error:
        newest.problem = (
            f"Older backups in {folder} could not be deleted: {error.strerror}. "
            "Let the server's account delete there, or delete them yourself."
        )
    return deleted


def _make_durable(folder: Path) -> None:
    """Or a power cut could take back the new file's name, and not the deletions."""
    descriptor = os.open(folder, os.O_RDONLY)
    with suppress(OSError):  # Not every disk can.
        os.fsync(descriptor)
    os.close(descriptor)
