"""Keeping a worker process alive beside the web server."""

import logging
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bcct_app

logger = logging.getLogger(__name__)

SECONDS_BETWEEN_CHECKS = 1
SECONDS_TO_STOP = 3


@contextmanager
def supervised_worker() -> Iterator[None]:
    stopping = threading.Event()
    watcher = threading.Thread(target=_supervise, args=[stopping], name="supervisor")
    watcher.start()
    try:
        yield
    finally:
        stopping.set()
        watcher.join()


def _supervise(stopping: threading.Event) -> None:
    worker = _start()
    while not stopping.wait(SECONDS_BETWEEN_CHECKS):
        if worker.poll() is not None:
            logger.warning("The worker stopped (status %s). Starting another.", worker.returncode)
            worker = _start()
    try:
        worker.communicate(timeout=SECONDS_TO_STOP)  # Closing its input tells it to stop.
    except subprocess.TimeoutExpired:
        worker.kill()
        worker.wait()


def _start() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "bcct_app", "worker", "--supervised"],
        stdin=subprocess.PIPE,
        env=_environment(),
        start_new_session=True,  # Ctrl-C is ours to handle.
    )


def _environment() -> dict[str, str]:
    """Ours, plus the way to this very copy of the code, which a checkout does not install."""
    paths = [str(Path(bcct_app.__file__).parent.parent), os.environ.get("PYTHONPATH")]
    return os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, paths))}
