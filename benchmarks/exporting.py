"""`export_assessments` on a large synthetic cohort, beside release 1.0.0 on the same data."""

import csv
import io
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from django.core.management import call_command
from django.db import connection

from benchmarks._memory import peak_megabytes
from benchmarks._releases import both_releases, open_installation
from benchmarks._report import print_table, verdict

SIZE = 100_000
TARGET = 4


def run() -> bool:
    with tempfile.TemporaryDirectory() as name, both_releases() as (released, current):
        folder = Path(name)
        old, new = folder / "old.csv", folder / "new.csv"
        _prepare(folder)
        released.submit(open_installation, folder / "released").result()
        current.submit(open_installation, folder / "upgraded").result()

        # Before and after, so that a change of load falls on both releases alike.
        before = current.submit(_export, new).result()
        then = released.submit(_export, old).result()
        now = statistics.mean([before, current.submit(_export, new).result()])
        megabytes = current.submit(peak_megabytes).result()
        same = _rows_that_agree(old, new)

    print_table(
        f"A CSV export of {SIZE:,} synthetic assessments",
        ["Release 1.0.0, CPU s", "Today, CPU s", "Today, peak MB"],
        [[f"{then:.1f}", f"{now:.1f}", megabytes]],
    )
    targets = [
        ("Times as fast", f"{then / now:.1f}", f"at least {TARGET}", then / now >= TARGET),
        ("Rows that are the same in 1.0.0's columns", f"{same:,}", "all", same == SIZE),
    ]
    print_table(
        "Targets for an export",
        ["Figure", "Measured", "Target", ""],
        [(*figures, verdict(met)) for *figures, met in targets],
    )
    return all(met for *_, met in targets)


def _prepare(folder: Path) -> None:
    """In processes of their own, so that the peak memory is the export's alone."""
    from benchmarks.importing import write_cohort  # It imports the product.

    write_cohort(cohort := folder / "synthetic.csv", SIZE)
    with both_releases() as (released, current):
        released.submit(open_installation, folder / "released").result()
        released.submit(_import, cohort).result()
        shutil.copytree(folder / "released", folder / "upgraded")
        current.submit(open_installation, folder / "upgraded").result()


def _import(path: Path) -> None:
    call_command("import_assessments", str(path), stdout=io.StringIO(), stderr=io.StringIO())
    connection.close()  # So that the database's file is whole, to be copied.


def _export(path: Path) -> float:
    with path.open("w") as file:
        start = time.process_time()
        call_command("export_assessments", stdout=file)
        return time.process_time() - start


def _rows_that_agree(old: Path, new: Path) -> int:
    """As text, and by place: today's further columns come after the released ones."""
    with old.open(newline="") as old_file, new.open(newline="") as new_file:
        pairs = zip(csv.reader(old_file), csv.reader(new_file), strict=True)
        headers, *rows = (theirs == ours[: len(theirs)] for theirs, ours in pairs)
    return sum(rows) if headers else 0
