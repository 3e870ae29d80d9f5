"""Saying how far an export has got."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

Progress = Callable[[int, int], object]  # It is given the steps done, and their total.
STEPS_BETWEEN_REPORTS = 200

_Item = TypeVar("_Item")


@dataclass
class Tally:
    progress: Progress | None
    total: int
    done: int = 0

    def counting(self, items: Iterable[_Item]) -> Iterator[_Item]:
        """Each item is a step, which is done once the next is asked for."""
        for item in items:
            yield item
            self.done += 1
            if self.done % STEPS_BETWEEN_REPORTS == 0:
                self._report()
        self._report()

    def _report(self) -> None:
        if self.progress:
            # A patient may have been enrolled since the total was counted.
            self.progress(min(self.done, self.total), self.total)
