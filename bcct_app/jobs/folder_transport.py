"""Kombu's queue in a folder, made to survive the empty files that a full disk leaves in it."""

from queue import Empty
from typing import Any

from kombu.transport import filesystem


class Channel(filesystem.Channel):
    supports_fanout = False  # Only that needs a file of exchanges, which is fatal if it is empty.

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        try:
            return super()._get(queue)
        except ValueError:  # The message was cut short. Its job will be found by its row.
            raise Empty from None


class Transport(filesystem.Transport):
    Channel = Channel
