"""Clearing away what killed processes left. The web server does it too, in case no worker runs."""

import logging
from contextlib import AbstractContextManager

from django.conf import settings
from django.db import connection
from django.utils.module_loading import import_string

from bcct_app.jobs.heartbeat import beating

logger = logging.getLogger(__name__)


def sweeping() -> AbstractContextManager[None]:
    return beating(sweep)


def sweep() -> None:
    for path in settings.HOOKS["sweep"]:
        try:
            import_string(path)()
        except Exception:
            logger.exception("%s failed", path)
            connection.close()
