"""SPSS (.sav, .zsav) and Stata (.dta) files, each read by a process of its own.

The library that reads them is written in C, and some damaged files crash it. In the server's
process, that would end everyone's requests.
"""

import faulthandler
import os
import pickle
import re
import subprocess
import sys
from typing import Any

from bcct_app.tables import limits
from bcct_app.tables.dataset_reader import Dataset, damaged
from bcct_app.tables.limits import Unreadable
from bcct_app.tables.table import Table

# Before Stata 13, a file began with its version, its byte order and two fixed bytes.
SIGNATURE = re.compile(rb"\$FL[23]|<stata_dta>|[\x66-\x73][\x01\x02]\x01\x00")
# Each is many times what a sound file needs.
_SECONDS = 60
_SECONDS_PER_MEGABYTE = 3
# The child writes this before it touches the file.
_STARTED = b"Started."


def read(content: bytes, encoding: str) -> Table:
    return _in_own_process(content, encoding, wants_table=True)


def unpacked_size(content: bytes) -> int:
    return _in_own_process(content, "", wants_table=False)


def _in_own_process(content: bytes, encoding: str, *, wants_table: bool) -> Any:
    child = subprocess.run(
        [sys.executable, "-P", "-c", f"import {__name__} as module; module._answer()"],
        input=pickle.dumps((content, encoding, wants_table)),
        capture_output=True,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
    )
    _, started, pickled = child.stdout.partition(_STARTED)
    if not started:
        raise RuntimeError(f"The reader of SPSS and Stata did not start: {child.stderr!r}")
    if child.returncode:
        raise damaged(content)
    answer = pickle.loads(pickled)
    if isinstance(answer, Unreadable):
        raise answer
    return answer


def _answer() -> None:
    """The child's side."""
    import pyreadstat  # noqa: F401  # If it is missing, that is not the file's fault.

    content, encoding, wants_table = pickle.load(sys.stdin.buffer)
    # Whatever the library prints must not get into the answer.
    with os.fdopen(os.dup(1), "wb") as output:
        os.dup2(2, 1)
        output.write(_STARTED)
        output.flush()
        answer: Table | int | Unreadable
        try:
            faulthandler.dump_traceback_later(_SECONDS, exit=True)
            dataset = Dataset(content, encoding)
            more = _SECONDS_PER_MEGABYTE * dataset.unpacked_size / limits.MEGABYTE
            faulthandler.dump_traceback_later(_SECONDS + more, exit=True)
            answer = dataset.table() if wants_table else dataset.unpacked_size
        except Unreadable as refusal:
            answer = refusal
        pickle.dump(answer, output)
