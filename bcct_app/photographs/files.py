"""Writing and deleting pictures' files so that none outlives its row, however the process ends."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import Error, connection, transaction

from bcct_app.core import markers
from bcct_app.photographs.models import DiscardedFile, Photograph
from bcct_app.photographs.pictures import Picture

FOLDER = "photographs"

Writer = Callable[[Picture], str]  # Returns the file's name, for its row.


@contextmanager
def atomic() -> Iterator[Writer]:
    """A transaction, and a way to write files that go again if it fails."""
    held: list[markers.Marker] = []

    def write(picture: Picture) -> str:
        name = f"{FOLDER}/{uuid4().hex}.{picture.extension}"
        held.append(announce([name]))
        return save(name, picture.content)

    def settle() -> None:
        for marker in held:
            with closing(marker), suppress(Error):  # A sweep will ask the database again.
                _settle(marker)

    try:
        with transaction.atomic():
            yield write
            is_taken_back = transaction.get_rollback()
    except BaseException:
        settle()
        raise
    if is_taken_back:
        settle()
    else:  # If an enclosing transaction fails, Django drops this, and the markers are abandoned.
        transaction.on_commit(settle)


def save(name: str, content: bytes) -> str:
    """Through to the disk, or after a power cut its row could stand for an empty file."""
    name = default_storage.save(name, ContentFile(content))
    with default_storage.open(name) as file:
        os.fsync(file.fileno())
    return name


def announce(names: Iterable[str]) -> markers.Marker:
    """Files that are about to be written, and that must go unless they come to have rows."""
    return markers.hold(_markers(), names)


def delete_on_commit(names: Iterable[str]) -> None:
    """Call it in the transaction that deletes their rows."""
    DiscardedFile.objects.bulk_create(DiscardedFile(name=name) for name in names)
    transaction.on_commit(_delete_discarded, robust=True)


def in_hand() -> set[str]:
    """The files that are on their way in or out."""
    return markers.all_names(_markers()) | set(DiscardedFile.objects.values_list("name", flat=True))


def sweep() -> None:
    """Finish what killed processes began."""
    for marker in markers.abandoned(_markers()):
        _settle(marker)
    _delete_discarded()


def _settle(marker: markers.Marker) -> None:
    for name in marker.names:
        _delete_unless_owned(name)
    marker.remove()


def _delete_discarded() -> None:
    discarded = list(DiscardedFile.objects.all())
    for each in discarded:  # Before any write, which a full disk would refuse.
        _delete_unless_owned(each.name)
    for each in discarded:
        each.delete()


def _delete_unless_owned(name: str) -> None:
    """The database is asked, since an interruption can come just after the commit."""
    if not Photograph.objects.unscoped().filter(file=name).exists():
        default_storage.delete(name)


def _markers() -> Path:
    """Each database has its own, so that one used by mistake does not judge another's files."""
    address = "{HOST}:{PORT}/{NAME}".format(**connection.settings_dict)
    return settings.DATA_DIR / "arriving" / hashlib.sha256(address.encode()).hexdigest()[:16]
