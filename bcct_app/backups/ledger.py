"""The record of this installation's nightly backups. Only a file that it names is ever thinned.

It is a file in the data folder. As rows it would be in every backup, so a restore would bring back
an old status, and a rehearsal would take the real installation's backups for its own.
"""

import fcntl
import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple, Self

from django.conf import settings

from bcct_app.audit.models import Event
from bcct_app.core import drafts

logger = logging.getLogger(__name__)

FAILURES_REMEMBERED = 20


class Source(NamedTuple):
    """What was backed up. A data folder can be copied, or paired with another database."""

    data_folder: str
    first_event: str  # Its time, which tells one database from another and survives a restore.
    restores: str  # The time of each.

    @classmethod
    def here(cls) -> Self:
        times = Event.objects.values_list("at", flat=True)
        first_event = times.order_by("pk").first() or ""
        restores = times.filter(action="backup.restored").order_by("at")
        return cls(str(settings.DATA_DIR), str(first_event), " ".join(map(str, restores)))

    def is_same_installation(self, now: Self) -> bool:
        return self.data_folder == now.data_folder and self.first_event in ("", now.first_event)


class Outcome(StrEnum):
    GOOD = "good"
    INCOMPLETE = "incomplete"  # It holds everything but some photographs, whose files are lost.
    FAILED = "failed"


@dataclass
class Attempt:
    """It is recorded as a failure before it begins, since it may be killed at any moment."""

    source: Source
    folder: str
    name: str
    recipient: str
    began_at: datetime
    ended_at: datetime | None = None
    outcome: Outcome = Outcome.FAILED
    problem: str = "The backup was interrupted: its process, the worker or the machine stopped."
    size: int = 0
    device: int | None = None  # The disk that it was written to.
    on_data_disk: bool = False
    others: int = 0  # Nightly backups in its folder that this installation did not make.

    @property
    def path(self) -> Path:
        return Path(self.folder, self.name)

    @property
    def is_good(self) -> bool:
        return self.outcome == Outcome.GOOD

    @property
    def has_file(self) -> bool:
        return self.outcome != Outcome.FAILED


def load() -> list[Attempt]:
    """In the order in which they were made, which a wrong clock cannot upset."""
    try:
        return [_attempt_from(entry) for entry in json.loads(_file().read_bytes())]
    except FileNotFoundError:
        return []
    except (ValueError, TypeError, KeyError):
        logger.warning("%s is damaged. The backups that it listed will not be thinned.", _file())
        return []


def save(attempts: list[Attempt]) -> None:
    """Only within `turn`."""
    forgotten = [each for each in attempts if not each.has_file][:-FAILURES_REMEMBERED]
    entries = [asdict(each) for each in attempts if each not in forgotten]
    with drafts.whole_file(_file()) as file:
        file.write(json.dumps(entries, default=str, indent=1).encode())


def of_this_installation(attempts: list[Attempt], here: Source) -> list[Attempt]:
    return [each for each in attempts if each.source.is_same_installation(here)]


def of_present_data(attempts: list[Attempt], here: Source) -> list[Attempt]:
    """A backup from before a restore is still ours to thin, but is not of what is here now."""
    ours = of_this_installation(attempts, here)
    return [each for each in ours if each.source.restores == here.restores]


@contextmanager
def turn(*, to_read: bool = False) -> Iterator[bool]:
    """Whether it is this process's turn. A worker keeps it for as long as it is backing up."""
    with _file().with_suffix(".lock").open("a+") as lock:
        try:
            fcntl.flock(lock, (fcntl.LOCK_SH if to_read else fcntl.LOCK_EX) | fcntl.LOCK_NB)
        except BlockingIOError:
            is_ours = False
        else:
            is_ours = True
        yield is_ours


def _attempt_from(entry: dict[str, Any]) -> Attempt:
    attempt = Attempt(**entry)
    attempt.source = Source(*entry["source"])
    attempt.outcome = Outcome(entry["outcome"])
    attempt.began_at = datetime.fromisoformat(entry["began_at"])
    attempt.ended_at = entry["ended_at"] and datetime.fromisoformat(entry["ended_at"])
    return attempt


def _file() -> Path:
    return settings.DATA_DIR / "nightly-backups.json"
