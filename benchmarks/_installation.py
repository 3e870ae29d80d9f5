"""Importing this sets Django up on a throwaway installation, and never on a real one."""

# ruff: noqa: E402

import atexit
import io
import os
import random
import shutil
import tempfile
from datetime import date, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

import django
from django.apps import apps
from django.core.management import call_command
from django.db import connection, transaction

if TYPE_CHECKING:
    import pandas as pd

FOLDER = Path(tempfile.mkdtemp(prefix="bcct-benchmarks-")).resolve()
atexit.register(shutil.rmtree, FOLDER, ignore_errors=True)

if not apps.ready:
    os.environ["BCCT_DATA_DIR"] = str(FOLDER)
    for variable in ("DATABASE_URL", "CELERY_BROKER_URL", "BCCT_DEMO"):
        os.environ.pop(variable, None)
    os.environ["DJANGO_SETTINGS_MODULE"] = "bcct_app.settings"
    django.setup()

from bcct_app.clinical.eligibility import Procedure
from bcct_app.core.bulk import BULK, insert_all
from bcct_app.grading.grader import Grader
from bcct_app.patients import identifiers, predictions, terms
from bcct_app.patients.models import Assessment, Operation, Patient, Prediction, Source, Visit

YEARS_OF_VISITS = (1, 3)
ENTRIES = {"surgeon": 8, "technique": 3, "arm": 2}
REVISED_EVERY = 20


def start_afresh(assessments: "pd.DataFrame | None" = None) -> None:
    """An installation that holds nothing but these rows, imported as a user would."""
    connection.close()
    database = Path(connection.settings_dict["NAME"])
    if database.parent != FOLDER:
        raise RuntimeError("Django is already set up on another installation.")
    database.write_bytes(b"")
    call_command("migrate", verbosity=0)
    if assessments is not None:
        assessments.to_csv(file := FOLDER / "assessments.csv", index=False)
        import_file(file)


def import_file(path: Path) -> None:
    call_command("import_assessments", str(path), stdout=io.StringIO(), stderr=io.StringIO())


@transaction.atomic
def fill_to(assessments: int) -> None:
    """Add synthetic patients, with two graded visits each, until there are this many assessments.

    The rows are inserted directly, which is far quicker than an import and leaves no audit trail.
    """
    from benchmarks._data import GRADES, synthetic_cohort  # Pandas would add to an import's memory.

    first, each = Patient.objects.count(), len(YEARS_OF_VISITS)
    count = (assessments - Assessment.objects.count()) // each
    X, ranks = synthetic_cohort(count * each, seed=first)
    findings = zip(X.tolist(), ranks.tolist(), strict=True)
    chance, grader = random.Random(first), Grader.active()
    lists = {
        kind: [
            terms.Lists(adding=True).term(kind, f"Synthetic {kind} {number + 1}")
            for number in range(size)
        ]
        for kind, size in ENTRIES.items()
    }
    rows: dict[type, list[Any]] = {Patient: [], Visit: [], Assessment: [], Prediction: []}
    for number in range(first, first + count):
        surgery = date(2012, 1, 1) + timedelta(days=chance.randrange(3650))
        listed = {kind: chance.choice(entries) for kind, entries in lists.items()}
        name = f"SYNTHETIC-{number:06}"
        patient = BULK.build(Patient, **identifiers.columns(name), surgery_date=surgery, **listed)
        rows[Patient].append(patient)
        for years in YEARS_OF_VISITS:
            values, rank = next(findings)
            measures = dict(zip(("lbc", "scar", "colour"), values, strict=True))
            visit = BULK.build(
                Visit,
                patient=patient,
                date=surgery + timedelta(days=366 * years + chance.randrange(60)),
                label=f"year {years}",
                grade=GRADES[rank],
                grade_source=Source.IMPORT.value,
            )
            given = {"given_grade": visit.grade, "given_grade_source": visit.grade_source}
            assessment = BULK.build(Assessment, visit=visit, **measures, **given)
            predictions.predict(assessment, grader, BULK)
            rows[Visit].append(visit)
            rows[Assessment].append(assessment)
            rows[Prediction].append(assessment.prediction)
    for table in rows.values():
        insert_all(table)
    Operation.objects.bulk_create(
        Operation(patient=her, procedure=Procedure.REVISION, date=her.surgery_date + timedelta(700))
        for her in rows[Patient][::REVISED_EVERY]
    )
