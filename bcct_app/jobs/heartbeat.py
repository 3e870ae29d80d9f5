"""Signs of life, and how long they count."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path

from django.db import connection
from django.utils import timezone

logger = logging.getLogger(__name__)

INTERVAL = timedelta(seconds=3)
SILENCE_MEANS_DEAD = timedelta(seconds=20)


def cutoff() -> datetime:
    """Whatever has not beaten since this moment is taken for dead."""
    return timezone.now() - SILENCE_MEANS_DEAD


def is_fresh(path: Path) -> bool:
    try:
        return path.stat().st_mtime >= cutoff().timestamp()
    except FileNotFoundError:
        return False


@contextmanager
def beating(beat: Callable[[], None], *, at_once: bool = False) -> Iterator[None]:
    """Call `beat` regularly from another thread, however busy this one is."""
    stopped = threading.Event()

    def try_to_beat() -> None:
        try:
            beat()
        except Exception:
            logger.exception("A heartbeat failed. Trying again.")
            connection.close()

    def loop() -> None:
        if at_once:
            try_to_beat()
        while not stopped.wait(INTERVAL.total_seconds()):
            try_to_beat()
        connection.close()

    threading.Thread(target=loop, name="heartbeat", daemon=True).start()
    try:
        yield
    finally:
        stopped.set()
