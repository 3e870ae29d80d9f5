"""Importing, grading and auditing a large synthetic file, beside a bare insert of its rows."""

import csv
import multiprocessing
import random
import resource
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from datetime import date, timedelta
from pathlib import Path

from bcct_app.clinical.harris import GRADES
from bcct_app.clinical.measures import MEASURES
from benchmarks._report import print_table, verdict

SMALL, LARGE = 10_000, 100_000
NAMES = list(MEASURES)[:30]  # With those that the published rule needs.


def run() -> bool:
    seconds, megabytes, rows = {}, {}, []
    for size in (SMALL, LARGE):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "synthetic.csv"
            write_cohort(path, size)
            bare, _ = _apart(_bare_insert, path)
            seconds[size], megabytes[size] = _apart(_import, path)
        ratio = seconds[size] / bare
        figures = (bare, seconds[size], ratio, megabytes[size])
        rows.append([f"{size:,}", *(f"{figure:.1f}" for figure in figures)])
    header = ["Rows", "bulk_create, CPU s", "Import, CPU s", "Ratio", "Peak MB"]
    print_table(f"A synthetic file of {len(NAMES)} measures, a new patient a row", header, rows)

    growth = seconds[LARGE] / seconds[SMALL]
    targets = [
        (f"Import / bulk_create at {LARGE:,}", ratio, "at most 5", ratio <= 5),
        (f"Peak MB at {LARGE:,}", megabytes[LARGE], "under 500", megabytes[LARGE] < 500),
        (f"Time at {LARGE:,} / time at {SMALL:,}", growth, "at most 13", growth <= 13),
    ]
    print_table(
        "Targets for an import",
        ["Figure", "Measured", "Target", ""],
        [(name, f"{value:.1f}", target, verdict(met)) for name, value, target, met in targets],
    )
    return all(met for *_, met in targets)


def write_cohort(path: Path, size: int) -> None:
    chance = random.Random(size)
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["patient_id", "assessed_on", "grade", *NAMES])
        for number in range(size):
            day = date(2015, 1, 1) + timedelta(days=chance.randrange(3000))
            values = (f"{chance.uniform(0, 2):.4f}" for _ in NAMES)
            writer.writerow([f"S{number:06}", day, chance.choice(GRADES), *values])


def _apart(work: Callable[[Path], float], path: Path) -> tuple[float, float]:
    """In a process and a database of its own, so that the peak memory is the work's alone."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_in_new_installation, work, path).result()


def _in_new_installation(work: Callable[[Path], float], path: Path) -> tuple[float, float]:
    from benchmarks import _installation

    _installation.start_afresh()
    seconds = work(path)
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def _import(path: Path) -> float:
    from bcct_app.audit.models import Event
    from bcct_app.patients.models import Assessment
    from benchmarks._installation import import_file

    start = time.process_time()
    import_file(path)
    seconds = time.process_time() - start
    graded = Assessment.objects.filter(prediction__isnull=False).count()
    audited = Event.objects.filter(action="assessment.recorded").count()
    assert graded == audited == len(path.read_bytes().splitlines()) - 1
    return seconds


def _bare_insert(path: Path) -> float:
    """Only the one call is timed: not the reading, the instances, nor their patients and visits."""
    from bcct_app.patients.models import Assessment, Patient, Visit

    with path.open(newline="") as file:
        rows = [(row[0], [*map(float, row[3:])]) for row in csv.reader(file) if row[0][0] == "S"]
    patients = Patient.objects.bulk_create(Patient(identifier=name) for name, _ in rows)
    visits = Visit.objects.bulk_create(Visit(patient=patient) for patient in patients)
    assessments = [
        Assessment(visit=visit, **dict(zip(NAMES, values, strict=True)))
        for visit, (_, values) in zip(visits, rows, strict=True)
    ]
    start = time.process_time()
    Assessment.objects.bulk_create(assessments)
    return time.process_time() - start
