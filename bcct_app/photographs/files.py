"""Writing a picture's file so that it is never left without its row, however the process ends."""

import fcntl
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction

from bcct_app.photographs.models import Photograph
from bcct_app.photographs.pictures import Picture

Writer = Callable[[Picture], str]  # Returns the file's name, for its row.


@contextmanager
def atomic() -> Iterator[Writer]:
    """A transaction, and a way to write files that go again if it fails.

    Each file is announced by an empty marker, locked until the transaction has ended. A marker
    that nobody holds was left by a process that was killed.
    """
    with ExitStack() as afterwards:

        def write(picture: Picture) -> str:
            marker = _markers() / f"{uuid4().hex}.{picture.extension}"
            marker.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            fcntl.flock(afterwards.enter_context(marker.open("x")), fcntl.LOCK_EX)
            afterwards.callback(_settle, marker)
            return default_storage.save(_announced_by(marker), ContentFile(picture.content))

        with transaction.atomic():
            yield write


def delete(names: Iterable[str]) -> None:
    for name in names:
        default_storage.delete(name)


def discard_abandoned() -> None:
    for marker in _markers().glob("*"):
        with suppress(BlockingIOError, FileNotFoundError), marker.open("r+") as held:
            fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
            _settle(marker)


def _settle(marker: Path) -> None:
    """The database is asked, since an interruption can come just after the commit."""
    name = _announced_by(marker)
    if not Photograph.objects.unscoped().filter(file=name).exists():
        default_storage.delete(name)
    marker.unlink(missing_ok=True)


def _markers() -> Path:
    return Path(default_storage.path("arriving"))


def _announced_by(marker: Path) -> str:
    return f"photographs/{marker.name}"
