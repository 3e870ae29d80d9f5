import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.db import connection
from django.utils import timezone

logger = logging.getLogger(__name__)

INTERVAL = timedelta(seconds=3)
SILENCE_MEANS_DEAD = timedelta(seconds=20)


def cutoff() -> datetime:
    """Whatever has not beaten since this moment is taken for dead."""
    return timezone.now() - SILENCE_MEANS_DEAD


@contextmanager
def beating(beat: Callable[[], None]) -> Iterator[None]:
    """Call `beat` regularly from another thread, however busy this one is."""
    stopped = threading.Event()

    def loop() -> None:
        while not stopped.wait(INTERVAL.total_seconds()):
            try:
                beat()
            except Exception:
                logger.exception("A heartbeat failed. Trying again.")
                connection.close()
        connection.close()

    threading.Thread(target=loop, name="heartbeat", daemon=True).start()
    try:
        yield
    finally:
        stopped.set()
