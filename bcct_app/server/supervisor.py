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
    worker = _start_worker()
    while not stopping.wait(SECONDS_BETWEEN_CHECKS):
        if worker.poll() is not None:
            logger.warning("The worker stopped (status %s). Starting another.", worker.returncode)
            worker = _start_worker()
    try:
        worker.communicate(timeout=SECONDS_TO_STOP)  # Closing its input tells it to stop.
    except subprocess.TimeoutExpired:
        worker.kill()
        worker.wait()


def _start_worker() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "bcct_app", "worker", "--supervised"],
        stdin=subprocess.PIPE,
        env=_environment(),
        start_new_session=True,  # So that Ctrl-C reaches only us, and we stop the worker.
    )


def _environment() -> dict[str, str]:
    """Our environment, with this copy of the code on the path: a checkout is not installed."""
    paths = [str(Path(bcct_app.__file__).parent.parent), os.environ.get("PYTHONPATH")]
    return os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, paths))}
