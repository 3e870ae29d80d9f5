"""A folder on this machine, for the command."""

import io
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from django.core.exceptions import ValidationError

from bcct_app.folders import words
from bcct_app.folders.planning import File, State
from bcct_app.photographs import pictures


def files_in(folder: Path) -> list[File]:
    """With those of its subfolders, in the order of their names."""
    if not folder.is_dir():
        raise ValidationError(f"There is no folder {shown(str(folder))}.")
    files = sorted(_walk(folder, ""), key=lambda file: file.path)
    if not files:
        raise ValidationError(f"There are no files in {shown(str(folder))}.")
    sizes = Counter(file.size for file in files)
    for file in files:
        if file.size and sizes[file.size] > 1 and words.is_picture(file.path):
            with suppress(ValidationError):  # It is reported when its turn comes.
                file.content = pictures.digest(read(folder / file.path))
    return files


def read(path: Path) -> io.BytesIO:
    """All at once, so that a fault in reading is never taken for one in writing."""
    try:
        pictures.require_within_size(path.stat().st_size)
        return io.BytesIO(path.read_bytes())
    except OSError as error:
        raise ValidationError(_cannot_read(error)) from None


def look_inside(folder: Path, file: File) -> None:
    """Find such faults as a file's first bytes show, without storing it."""
    try:
        with (folder / file.path).open("rb") as opened:
            pictures.cropped_size(opened)
    except OSError as error:
        file.refuse(ValidationError(_cannot_read(error)))
    except ValidationError as fault:
        file.refuse(fault)


def shown(text: str) -> str:
    """A name may hold bytes that are no text, or codes that a terminal would obey."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)


def _walk(top: Path, path: str) -> Iterator[File]:
    entry = top / path
    try:
        if entry.is_file():
            yield File(path, entry.stat().st_size)
        elif not entry.is_dir() or (path and entry.is_symlink()):  # A link could lead in a circle.
            yield File(path, 0, state=State.UNUSABLE, note="This is no ordinary file or folder.")
        else:
            for child in entry.iterdir():
                if not words.is_clutter(child.name):
                    yield from _walk(top, child.relative_to(top).as_posix())
    except OSError as error:
        yield File(path or ".", 0, state=State.UNUSABLE, note=_cannot_read(error))


def _cannot_read(error: OSError) -> str:
    return f"This could not be read ({error.strerror})."
