"""Running the functions that `settings/hooks.py` lists."""

from typing import Any

from django.conf import settings
from django.utils.module_loading import import_string


def run(hook: str, *arguments: Any) -> None:
    for path in settings.HOOKS[hook]:
        import_string(path)(*arguments)
