"""Training, reading the report and activating, on 100,000 synthetic assessments in SQLite."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd

import benchmarks._installation
from bcct_app.audit.trail import Named
from bcct_app.cohorts.inclusion import Inclusion
from bcct_app.grading import regrading, versions
from bcct_app.jobs import queue
from bcct_app.patients.models import Assessment
from bcct_app.training import activation, runs
from bcct_app.training.plan import Plan
from bcct_app.training.report import Report
from benchmarks._data import GRADES, synthetic_cohort
from benchmarks._report import print_table, verdict

PATIENTS, VISITS_EACH = 50_000, 2
ACTOR, PLAN = Named("command:benchmark"), Plan(["lbc", "scar", "colour"])
IMPORT, RESCORE = "Importing them, with the migrations", "Rescoring them all"


def run() -> bool:
    X, ranks = synthetic_cohort(PATIENTS * VISITS_EACH)
    patient, visit = np.divmod(np.arange(len(X)), VISITS_EACH)
    table = pd.DataFrame(X, columns=PLAN.features).assign(
        patient_id=[f"SYNTHETIC-{number}" for number in patient],
        visit=[f"year {number + 1}" for number in visit],
        grade=np.array(GRADES)[ranks],
    )
    seconds: dict[str, float] = {}

    @contextmanager
    def timing(step: str) -> Iterator[None]:
        start = time.process_time()
        yield
        seconds[step] = time.process_time() - start

    with timing(IMPORT):
        benchmarks._installation.start_afresh(table)
    with timing("Counting who qualifies"):
        Inclusion.take(PLAN.selection, PLAN.features)
    with timing("Training an oSVM, with its 10-fold report"):
        report = Report(runs.train_here(actor=ACTOR, plan=PLAN))
    with timing("Opening the report"):
        report.sections()
    with timing("Showing what activation would change"):
        activation.Impact.of([report.model])
    versions.activate(actor=ACTOR, version=report.model)
    with timing(RESCORE):
        queue.run_here(actor=ACTOR, title=RESCORE, task=regrading.TASK, arguments={})

    print_table(
        f"{len(X):,} synthetic assessments of {PATIENTS:,} patients",
        ["Step", "Processor time", "Relative to the import"],
        [[step, f"{t:.1f} s", f"{t / seconds[IMPORT]:.2f}"] for step, t in seconds.items()],
    )
    rescored = Assessment.objects.filter(prediction__model=report.model).count()
    met = rescored == len(X) and seconds[RESCORE] <= seconds[IMPORT]
    print(f"\nAll rescored, in no longer than their import took: {verdict(met)}")
    return met
