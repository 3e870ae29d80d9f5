"""The time and memory of one linear oSVM fit, beside its peers."""

import tracemalloc
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from benchmarks import _peers
from benchmarks._data import GRADES, reference_table, synthetic_cohort
from benchmarks._report import median_times, milliseconds, print_table, verdict
from ordinal import OSVM

PEERS: dict[str, Callable[..., object]] = {
    "libsvm, replicated": _peers.fit_libsvm,
    "skordinal REDSVM": _peers.fit_redsvm,
    "skordinal SVOR": _peers.fit_svor,
    "PIQP": _peers.fit_piqp,
}
LENGTHS = ["LBC", "BRA", "UNR"]
RATIOS = ["pBRA", "pLBC", "pUNR", "pBCE", "pBCD", "pBAD", "pBOD"]


class Case(NamedTuple):
    name: str
    data: tuple[np.ndarray, np.ndarray]
    repeats: int
    target: int  # The least speed-up over the fastest peer.


def porto_cohort(features: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Each of the 113 real patients' mean over the operators, and her grade from 0 to 3."""
    patients = reference_table("porto/assessments.csv").groupby("patient_id")
    grades = patients["grade"].first().map(GRADES.index)
    return patients[features].mean().to_numpy(), grades.to_numpy()


def fit_osvm(X: np.ndarray, y: np.ndarray) -> None:
    OSVM(C=_peers.C, h=_peers.H).fit(X, y)


def run() -> bool:
    return all([beats_its_peers(), grows_with_the_cohort()])


def beats_its_peers() -> bool:
    cases = [
        Case("Porto, 113, 3 lengths", porto_cohort(LENGTHS), repeats=100, target=1),
        Case("Porto, 113, 7 ratios", porto_cohort(RATIOS), repeats=100, target=1),
        Case("Synthetic, 113", synthetic_cohort(113), repeats=100, target=1),
        Case("Synthetic, 1,000", synthetic_cohort(1_000), repeats=20, target=6),
        Case("Synthetic, 10,000", synthetic_cohort(10_000), repeats=1, target=7),
    ]
    rows, all_met = [], True
    for case in cases:
        fits = [partial(fit, *case.data) for fit in (fit_osvm, *PEERS.values())]
        ours, *theirs = median_times(fits, case.repeats)
        speed_up = min(theirs) / ours
        met = speed_up >= case.target
        all_met &= met
        times = map(milliseconds, [ours, *theirs])
        rows.append([case.name, *times, f"{speed_up:.2f}", case.target, verdict(met)])
    print_table("One fit", ["Patients", "oSVM", *PEERS, "Fastest peer / oSVM", "Target", ""], rows)
    return all_met


def grows_with_the_cohort() -> bool:
    fit_large, fit_largest = (partial(fit_osvm, *synthetic_cohort(n)) for n in (10_000, 100_000))
    large, largest = median_times([fit_large, fit_largest], 7)
    growth = largest / large
    tracemalloc.start()
    fit_largest()
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()

    targets = [
        (
            f"Time at 100,000 ({milliseconds(largest)}) / time at 10,000",
            growth,
            "at most 20",
            growth <= 20,
        ),
        ("Peak MB allocated at 100,000", megabytes, "under 500", megabytes < 500),
    ]
    print_table(
        "One fit on 100,000 synthetic patients",
        ["Figure", "Measured", "Target", ""],
        [(name, f"{value:.1f}", target, verdict(met)) for name, value, target, met in targets],
    )
    return all(met for *_, met in targets)
