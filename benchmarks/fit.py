"""The time and memory of one linear oSVM fit, beside its peers."""

import tracemalloc
from collections.abc import Callable
from functools import partial

from benchmarks import _peers
from benchmarks._data import synthetic_cohort
from benchmarks._report import median_times, milliseconds, print_table, verdict
from ordinal import OSVM

PEERS: dict[str, Callable[..., object]] = {
    "libsvm, replicated": _peers.fit_libsvm,
    "skordinal REDSVM": _peers.fit_redsvm,
    "skordinal SVOR": _peers.fit_svor,
    "PIQP": _peers.fit_piqp,
}


def run() -> bool:
    speed_up, rows = {}, []
    for size, repeats in ((60, 20), (1_000, 20), (10_000, 3)):
        X, y = synthetic_cohort(size)
        peers = [partial(fit, X, y) for fit in PEERS.values()]
        ours, *theirs = median_times([partial(OSVM().fit, X, y), *peers], repeats)
        speed_up[size] = min(theirs) / ours
        times = map(milliseconds, [ours, *theirs])
        rows.append([f"{size:,}", *times, f"{speed_up[size]:.1f}"])
    header = ["Patients", "oSVM", *PEERS, "Fastest peer / oSVM"]
    print_table("One fit on the synthetic cohort", header, rows)

    fit_large, fit_largest = (partial(OSVM().fit, *synthetic_cohort(n)) for n in (10_000, 100_000))
    large, largest = median_times([fit_large, fit_largest], 7)
    growth = largest / large
    tracemalloc.start()
    fit_largest()
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()

    targets = [
        ("Speed-up at 1,000", speed_up[1_000], "at least 3", speed_up[1_000] >= 3),
        ("Speed-up at 10,000", speed_up[10_000], "at least 7", speed_up[10_000] >= 7),
        (
            f"Time at 100,000 ({milliseconds(largest)}) / time at 10,000",
            growth,
            "at most 20",
            growth <= 20,
        ),
        ("Peak MB allocated at 100,000", megabytes, "under 500", megabytes < 500),
    ]
    print_table(
        "Targets for one fit",
        ["Figure", "Measured", "Target", ""],
        [(name, f"{value:.1f}", target, verdict(met)) for name, value, target, met in targets],
    )
    return all(met for *_, met in targets)
