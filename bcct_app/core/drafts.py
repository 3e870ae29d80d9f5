"""Unfinished and temporary files, which may hold patients' data and must not outlive their use.

Each lies in a private folder that a marker in the data folder names. So wherever it is, `sweep`
finds it once its process has gone.
"""

import os
import shutil
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import IO
from uuid import uuid4

from django.conf import settings

from bcct_app.core import folder_locks, markers

PREFIX = ".unfinished-"
# A draft that cannot be found may be on a disk that has been unplugged, or in another container.
LOOKED_FOR = timedelta(days=30)


@contextmanager
def whole_file(path: Path) -> Iterator[IO[bytes]]:
    """The file appears only once it is whole, and only its owner can read it."""
    with _stopping_cleanly(), _private_folder(path.parent) as folder:
        draft = folder / path.name
        draft.touch(mode=0o600)
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


@contextmanager
def own_temporary_folder() -> Iterator[None]:
    """Have all of this process's temporary files, its libraries' too, made in the data folder."""
    with ExitStack() as stack:
        with suppress(OSError):  # A command such as `backup` has to start on a full disk too.
            tempfile.tempdir = str(stack.enter_context(_private_folder(_home())))
            stack.callback(setattr, tempfile, "tempdir", None)
        yield


def sweep() -> None:
    for marker in markers.abandoned(_home() / "markers"):
        folders = [settings.DATA_DIR / name for name in marker.names]
        is_overdue = time.time() - marker.path.stat().st_mtime > LOOKED_FOR.total_seconds()
        if all(map(_discard, folders)) or is_overdue:
            marker.remove()


def _discard(folder: Path) -> bool:
    """Whether it was there and has gone. A copied marker is abandoned while its draft is in use."""
    if not folder.name.startswith(PREFIX) or not _is_there(folder):
        return False
    if not folder_locks.is_held(folder):
        shutil.rmtree(folder, ignore_errors=True)
    return not _is_there(folder)


def _is_there(folder: Path) -> bool:
    try:
        return folder.is_dir()
    except OSError:  # Its disk has failed, or the way to it is another account's.
        return False


@contextmanager
def _private_folder(parent: Path) -> Iterator[Path]:
    folder = parent.absolute() / f"{PREFIX}{uuid4().hex}"
    with ExitStack() as afterwards:
        marker = None
        with suppress(OSError):  # A full data folder must not stop a backup to another disk.
            marker = markers.hold(_home() / "markers", [_name_of(folder)])
            afterwards.callback(marker.close)
        try:
            folder.mkdir(mode=0o700)
            with suppress(OSError):  # Some network disks have no locks.
                afterwards.enter_context(folder_locks.holding(folder))
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            if marker and not folder.is_dir():
                marker.remove()


def _name_of(folder: Path) -> str:
    """From the data folder if it is inside, so that one that is moved or copied sweeps its own."""
    if folder.is_relative_to(settings.DATA_DIR):
        return str(folder.relative_to(settings.DATA_DIR))
    return str(folder)


@contextmanager
def _stopping_cleanly() -> Iterator[None]:
    """Python would end at once on these signals. One that `nohup` ignores stays ignored."""
    with ExitStack() as afterwards:
        if threading.current_thread() is threading.main_thread():
            for stop in (signal.SIGTERM, signal.SIGHUP):
                if signal.getsignal(stop) == signal.SIG_DFL:
                    signal.signal(stop, lambda number, _: sys.exit(128 + number))
                    afterwards.callback(signal.signal, stop, signal.SIG_DFL)
        yield


def _home() -> Path:
    return settings.DATA_DIR / "drafts"
