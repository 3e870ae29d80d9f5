"""Cohorts stored in bulk, ungraded, and a worker that runs in the test's own process."""

import csv
from unittest import mock

import numpy as np

from bcct_app.clinical.harris import GRADES
from bcct_app.clinical.measures import MEASURES
from bcct_app.jobs import attempts
from bcct_app.jobs.models import Job, State
from bcct_app.patients.models import Assessment, Patient, Source, Visit
from bcct_app.training import runs
from bcct_app.training.models import Run
from bcct_app.training.plan import Plan
from bcct_app.training.report import Report
from tests.factories import ACTOR


def store(rows, source=Source.IMPORT):
    """Flat rows with `patient_id`, `grade`, measures, and optionally `visit` and `operator`."""
    patients = {row["patient_id"]: Patient(identifier=row["patient_id"]) for row in rows}
    Patient.objects.bulk_create(patients.values())
    visits = {
        (row["patient_id"], row.get("visit", "")): Visit(
            patient=patients[row["patient_id"]],
            label=row.get("visit", ""),
            grade=row["grade"],
            grade_source=source,
        )
        for row in rows
    }
    Visit.objects.bulk_create(visits.values())
    Assessment.objects.bulk_create(
        Assessment(
            visit=visits[row["patient_id"], row.get("visit", "")],
            operator=row.get("operator", ""),
            **{name: float(row[name]) for name in MEASURES if name in row},
        )
        for row in rows
    )


def porto_rows(reference_dir):
    with (reference_dir / "data/porto/assessments.csv").open() as file:
        return [{key.lower(): value for key, value in row.items()} for row in csv.DictReader(file)]


def synthetic_rows(counts=(10, 10, 10, 10), noise=0.35, seed=0):
    """LBC and the scar rise by one step for each grade. BRA is noise."""
    chance = np.random.default_rng(seed)
    ranks = np.repeat(range(4), counts)
    return [
        {
            "patient_id": f"S{number:03}",
            "grade": GRADES[rank].value,
            "lbc": abs(chance.normal(1 + rank, noise)),
            "bra": chance.uniform(0, 4),
            "scar": np.clip(chance.normal(0.4 + 0.7 * rank, noise), 0, 3),
            "colour": chance.uniform(0, 2),
        }
        for number, rank in enumerate(ranks)
    ]


def work(most=None):
    """Do the waiting jobs, oldest first, as a worker would."""
    for job_id in Job.objects.filter(state=State.QUEUED).order_by("pk").values_list("pk")[:most]:
        if job := attempts.claim(*job_id):
            with mock.patch("bcct_app.training.agreement.RESAMPLES", 100):  # Rough but quick.
                attempts.run(job)


def finished(run):
    work()
    run = Run.objects.get(pk=run.pk)
    assert run.job.state == State.SUCCEEDED, run.job.message
    return Report(run)


def train(*features, excluded=(), **settings):
    patients = Patient.objects.filter(identifier__in=excluded)
    plan = Plan(features or ["lbc"], **settings)
    return finished(runs.start_training(actor=ACTOR, plan=plan, excluded=patients))
