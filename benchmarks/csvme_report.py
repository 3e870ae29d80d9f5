"""The application's whole CSVME report on the Porto cohort, against release 1.0.0's."""

import io
import json
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

from django.core.management import call_command

from benchmarks._data import reference_table
from benchmarks._releases import both_releases, open_installation
from benchmarks._report import print_table, verdict

RATIOS = "pbra,plbc,punr,pbce,pbcd,pbad,pbod"
PATIENTS = 113
LEAST_RATIO = 3


class Training(NamedTuple):
    seconds: float  # Of processor time.
    figures: dict[str, Any]
    predictions: list[tuple[str, str, str]]  # Patient, operator and held-out grade.


def install(folder: Path, assessments: Path) -> None:
    """Start this process's release on a throwaway installation that holds these assessments."""
    open_installation(folder)
    _command("import_assessments", str(assessments))
    _command("train", "--features", RATIOS, "--json")  # Loads the libraries, which is not timed.


def train() -> Training:
    from bcct_app.training.models import Run

    start = time.process_time()
    report = json.loads(_command("train", "--method", "csvme", "--features", RATIOS, "--json"))
    seconds = time.process_time() - start
    cases = Run.objects.latest("pk").cases.values_list(
        "assessment__visit__patient__identifier", "assessment__operator", "predicted"
    )
    return Training(seconds, report["leave_one_out"], sorted(cases))


def _command(*arguments: str) -> str:
    call_command(*arguments, stdout=(output := io.StringIO()), stderr=io.StringIO())
    return output.getvalue()


def run() -> bool:
    porto = reference_table("porto/assessments.csv")
    with tempfile.TemporaryDirectory(prefix="bcct-benchmarks-") as name, both_releases() as both:
        folder = Path(name)
        porto.to_csv(file := folder / "assessments.csv", index=False)
        both.released.submit(install, folder / "released", file).result()
        both.current.submit(install, folder / "current", file).result()
        # This code runs before and after, so that a drift in the machine's speed evens out.
        turns = (both.current, both.released, both.current)
        before, released, after = (process.submit(train).result() for process in turns)

    names = ("This code, before", "Release 1.0.0", "This code, after")
    print_table(
        "CSVME's leave-one-out report on Porto's 7 ratios, in processor time.",
        ["Code", "Folds", "Accuracy", "Weighted kappa", "Time"],
        map(_row, names, (before, released, after)),
    )
    ratio = released.seconds / statistics.mean([before.seconds, after.seconds])
    is_fast = ratio >= LEAST_RATIO and after.figures["folds"] == PATIENTS
    is_same = before.predictions == released.predictions == after.predictions
    is_same &= len(released.predictions) == len(porto)
    print(f"\n{ratio:.1f} times as fast. At least {LEAST_RATIO}: {verdict(is_fast)}")
    print(f"The same grade for each of {len(porto)} assessments: {verdict(is_same)}")
    return is_fast and is_same


def _row(name: str, training: Training) -> list[str]:
    figures = training.figures
    agreement = [f"{figures[figure]:.3f}" for figure in ("accuracy", "weighted_kappa")]
    return [name, figures["folds"], *agreement, f"{training.seconds:.1f} s"]
