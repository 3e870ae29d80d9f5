"""Clearing away what killed processes left. The web server does it too, in case no worker runs."""

from contextlib import AbstractContextManager

from bcct_app.core import hooks
from bcct_app.jobs.heartbeat import beating


def sweeping() -> AbstractContextManager[None]:
    return beating(sweep)


def sweep() -> None:
    hooks.run_each("sweep")
