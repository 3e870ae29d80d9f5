"""Running the functions that `settings/hooks.py` lists."""

from typing import Any

from django.conf import settings
from django.utils.module_loading import import_string


def run(hook: str, *arguments: Any) -> None:
    for path in settings.HOOKS[hook]:
        import_string(path)(*arguments)


def collect(hook: str, *arguments: Any) -> list[Any]:
    """All that the hook's functions yield."""
    found = []
    for path in settings.HOOKS[hook]:
        found.extend(import_string(path)(*arguments))
    return found
