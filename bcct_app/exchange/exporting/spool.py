"""Setting rows aside, for an export whose columns are known only once every row has been seen."""

import pickle
import weakref
from collections.abc import Iterable, Iterator
from tempfile import SpooledTemporaryFile

from bcct_app.patients.fields import FlatRecord

MOST_BYTES_IN_MEMORY = 2**22


class Spool:
    """Each patient's rows, to be read any number of times, by one reader at a time.

    Asking the database twice could give two answers. What outgrows memory goes into a file with
    no name, which nobody else can open and no crash leaves behind.
    """

    def __init__(self, patients: Iterable[list[FlatRecord]]) -> None:
        self._file = SpooledTemporaryFile(MOST_BYTES_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._count = 0
        for rows in patients:
            pickle.dump(rows, self._file)
            self._count += 1

    def __iter__(self) -> Iterator[list[FlatRecord]]:
        self._file.seek(0)
        for _ in range(self._count):
            yield pickle.load(self._file)
