"""Running the functions that `settings/hooks.py` lists."""

import logging
from typing import Any

from django.conf import settings
from django.db import close_old_connections
from django.utils.module_loading import import_string

logger = logging.getLogger(__name__)


def run(hook: str, *arguments: Any) -> None:
    for path in settings.HOOKS[hook]:
        import_string(path)(*arguments)


def run_each(hook: str) -> None:
    """For functions that have nothing to do with each other: one that fails stops no other."""
    for path in settings.HOOKS[hook]:
        try:
            import_string(path)()
        except Exception:
            logger.exception("%s failed.", path)
            close_old_connections()


def collect(hook: str, *arguments: Any) -> list[Any]:
    """All that the hook's functions yield."""
    found = []
    for path in settings.HOOKS[hook]:
        found.extend(import_string(path)(*arguments))
    return found
