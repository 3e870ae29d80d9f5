"""Timing, and tables in Markdown."""

import statistics
import time
from collections.abc import Callable, Iterable, Sequence


def seconds(work: Callable[[], object]) -> float:
    """Processor time, which does not count waiting for other programs."""
    start = time.process_time()
    work()
    return time.process_time() - start


def median_times(works: Sequence[Callable[[], object]], repeats: int) -> list[float]:
    """Each work's median time. They take turns, so that a change of load falls on all alike."""
    rounds = [[seconds(work) for work in works] for _ in range(repeats)]
    return [statistics.median(timings) for timings in zip(*rounds, strict=True)]


def milliseconds(duration: float) -> str:
    return f"{1e3 * duration:,.1f} ms"


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n{title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, row)), "|", flush=True)
