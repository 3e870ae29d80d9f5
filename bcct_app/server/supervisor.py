"""Keeping a worker process alive beside the web server."""

import logging
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from bcct_app.jobs import processes, workers

logger = logging.getLogger(__name__)

SECONDS_BETWEEN_CHECKS = 1
SECONDS_TO_STOP = 3


@contextmanager
def supervised_worker() -> Iterator[None]:
    worker = _start_worker()
    # It counts as running while it starts. A replacement does not, or one that died again and
    # again would never be reported.
    workers.touch(workers.name_of(worker.pid))
    stopping = threading.Event()
    watcher = threading.Thread(target=_supervise, args=[worker, stopping], name="supervisor")
    watcher.start()
    try:
        yield
    finally:
        stopping.set()
        watcher.join()


def _supervise(worker: subprocess.Popen[bytes], stopping: threading.Event) -> None:
    while not stopping.wait(SECONDS_BETWEEN_CHECKS):
        if worker.poll() is not None:
            logger.warning("The worker stopped (status %s). Starting another.", worker.returncode)
            workers.withdraw(workers.name_of(worker.pid))
            worker = _start_worker()
    try:
        worker.communicate(timeout=SECONDS_TO_STOP)  # Closing its input tells it to stop.
    except subprocess.TimeoutExpired:
        worker.kill()
        worker.wait()


def _start_worker() -> subprocess.Popen[bytes]:
    return processes.start("bcct_app", "worker", "--supervised")
