from collections.abc import Callable, Sequence
from typing import Any

from bcct_app.reports.blocks import Picture


def picture(name: str, description: str, arguments: Callable[[], Sequence[Any]]) -> Picture:
    """The chart of this name. Matplotlib is loaded only if it is drawn."""

    def draw(**options: Any) -> bytes:
        from bcct_app.reports import charts

        return getattr(charts, name)(*arguments(), **options)

    return Picture(name, description, draw)
