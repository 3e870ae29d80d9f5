"""Markers: small files that name what a process is about to write, in case it is killed.

The process holds a lock on its marker, which the system lets go however the process ends. So a
marker that nobody holds names things that were abandoned, and any process may clear them away.
"""

import fcntl
import os
import weakref
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO
from uuid import uuid4


class Marker:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.path = Path(file.name)
        weakref.finalize(self, file.close)  # One that is forgotten is abandoned too.

    @property
    def names(self) -> list[str]:
        self._file.seek(0)
        return _names_in(self._file.read())

    def remove(self) -> None:
        self.path.unlink(missing_ok=True)

    def close(self) -> None:
        """Let go of it. Unless it has been removed, it is now abandoned."""
        self._file.close()


def hold(folder: Path, names: Iterable[str]) -> Marker:
    """A new marker. Write nothing that it names until this has returned."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    while True:
        file = (folder / uuid4().hex).open("x+b")
        fcntl.flock(file, fcntl.LOCK_EX)
        if _still_exists(file):  # A sweep may have come just before the lock.
            break
        file.close()
    try:
        file.write(b"".join(os.fsencode(name) + b"\0" for name in names))
        file.flush()
    except OSError:
        Path(file.name).unlink()
        file.close()
        raise
    return Marker(file)


def abandoned(folder: Path) -> Iterator[Marker]:
    """Each is held until the next is asked for, so no two processes settle one."""
    for path in folder.glob("*"):
        # It may be held, or gone by now, or another account's.
        with suppress(OSError), path.open("r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if _still_exists(file):
                yield Marker(file)


def all_names(folder: Path) -> set[str]:
    """What the folder's markers name, whether they are held or abandoned."""
    names = set()
    for path in folder.glob("*"):
        with suppress(FileNotFoundError):
            names.update(_names_in(path.read_bytes()))
    return names


def _names_in(content: bytes) -> list[str]:
    *whole, _unfinished = content.split(b"\0")
    return [os.fsdecode(name) for name in whole]


def _still_exists(file: IO[bytes]) -> bool:
    return Path(file.name).exists()
