"""The most memory that a piece of work takes. Linux only."""

import multiprocessing
import re
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from benchmarks._report import seconds


class Cost(NamedTuple):
    megabytes_before: int
    peak_megabytes: int
    seconds: float


def in_a_new_process(work: Callable[[], object]) -> Cost:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_cost, work).result()


def _cost(work: Callable[[], object]) -> Cost:
    before = peak_megabytes()
    duration = seconds(work)
    return Cost(before, peak_megabytes(), duration)


def peak_megabytes() -> int:
    """`getrusage` would start from the peak of the parent."""
    (kilobytes,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return round(int(kilobytes) * 1024 / 10**6)
