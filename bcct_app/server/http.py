"""Waitress, set up so that neither waiting writers nor idle browsers keep anyone out."""

import resource
import socket
import time
from typing import Any
from weakref import WeakSet

import waitress
from django.conf import settings
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser

from bcct_app.core import busy, disk

THREADS = busy.MOST_WAITING + 8
MOST_CONNECTIONS = 1000
FILES_FOR_EACH = 4  # Its socket, a large request, a large answer, and a share of all the rest.
# A browser keeps six connections open. Beyond this many, the idle ones make way.
CROWD = 250
IDLE_SECONDS_IN_A_CROWD = 2
LARGEST_REQUEST = 105 * 2**20  # Four photographs of the largest size.
MOST_IN_MEMORY = 4  # Large requests for which the disk has no room.
# The proxy's address varies, so the manual has it be the only one that can reach our port.
PROXY_TRUST = {"trusted_proxy": "*", "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto"}


def create_server(application: Any, listener: socket.socket) -> Any:
    _allow_open_files(MOST_CONNECTIONS * FILES_FOR_EACH)
    proxy_options = {}
    if settings.BEHIND_PROXY:
        proxy_options = PROXY_TRUST
    server: Any = waitress.create_server(
        application,
        sockets=[listener],
        threads=THREADS,
        connection_limit=MOST_CONNECTIONS,
        asyncore_use_poll=True,  # The default, select, fails beyond 1,024 open files.
        ident="",
        max_request_body_size=LARGEST_REQUEST,
        **proxy_options,
    )
    server.channel_class = _Connection
    return server


class _Request(HTTPRequestParser):
    """Waitress keeps a large body in a file, and hangs up without a word if the disk is full."""

    _in_memory: WeakSet[Any] = WeakSet()

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.content_length < self.adj.inbuf_overflow or len(self._in_memory) >= MOST_IN_MEMORY:
            return
        if self.body_rcv is not None and not disk.has_room_for(self.content_length):
            self.body_rcv.buf.overflow = LARGEST_REQUEST
            self._in_memory.add(self)


class _Connection(HTTPChannel):
    parser_class = _Request

    def writable(self) -> bool:
        """Waitress asks this of every connection at least once a second."""
        if len(self.server.active_channels) > CROWD and self._is_idle():
            self.will_close = True
        return bool(super().writable())

    def _is_idle(self) -> bool:
        if self.request or self.requests or self.total_outbufs_len:
            return False  # A request is arriving, being served, or being answered.
        return time.time() - self.last_activity > IDLE_SECONDS_IN_A_CROWD


def _allow_open_files(wanted: int) -> None:
    """A process starts with leave to open as few as 256."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if hard != resource.RLIM_INFINITY:
        wanted = min(wanted, hard)
    if 0 < soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
