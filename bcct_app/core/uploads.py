from typing import Any

from django.core.files.uploadhandler import MemoryFileUploadHandler

from bcct_app.core import disk


class InMemoryIfNeedBe(MemoryFileUploadHandler):
    """Takes a large upload too if the disk could not, so that its form is read and can be kept."""

    def handle_raw_input(self, data: Any, meta: Any, length: int, *more: Any) -> None:
        super().handle_raw_input(data, meta, length, *more)
        self.activated = self.activated or not disk.has_room_for(length)
