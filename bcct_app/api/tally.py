"""Counting calls, period by period, across every process of an installation.

A call appends one byte to a file in the data folder, and the position that it reaches is its
number. Appending is atomic, so this needs no lock, and never waits for the database's.
"""

from django.conf import settings


def add(name: str, period: int) -> int:
    """Returns this call's number in the period, from 1."""
    folder = settings.DATA_DIR / "rate-limit"
    folder.mkdir(exist_ok=True)
    with (folder / f"{name}.{period}").open("ab", buffering=0) as tally:
        tally.write(b".")
        number = tally.tell()
    if number == 1:
        for old in folder.glob(f"{name}.*"):
            if int(old.suffix[1:]) < period - 1:
                old.unlink(missing_ok=True)
    return number
