"""The comparison with BCCT.core on the two public cohorts, against pandas and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from django.core.management import call_command
from sklearn.metrics import cohen_kappa_score, confusion_matrix

from bcct_app.outcomes.bcct_core import BcctCoreComparison, figures
from bcct_app.patients.models import Assessment
from bcct_app.reports.blocks import as_text
from tests.factories import ACTOR

RANKS = {"excellent": 0, "good": 1, "fair": 2, "poor": 3}
KEY = ["patient_id", "visit", "operator"]


def cohort(folder):
    rows = pd.read_csv(folder / "assessments.csv")
    if folder.name == "porto":
        return rows.merge(pd.read_csv(folder / "bcct_core_grades.csv")).assign(visit="")
    return rows[(rows[["BRA", "LBC", "UNR", "BCE", "BCD"]] <= 25).all(axis=1)]


def store(rows, file):
    """The rows, with our grade of each."""
    rows.drop(columns="bcct_core_grade").to_csv(file, index=False)
    call_command("import_assessments", str(file), "--length-unit=cm")
    columns = ("visit__patient__identifier", "visit__label", "operator", "pk", "prediction__grade")
    stored = pd.DataFrame(Assessment.objects.values_list(*columns), columns=[*KEY, "pk", "ours"])
    rows = rows.merge(stored)
    for grade, own in rows.groupby("bcct_core_grade"):
        Assessment.objects.filter(pk__in=own.pk.tolist()).update(bcct_core_grade=grade)
    return rows


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("name", "size", "kappas"),
    [("porto", 904, [0.69, 0.52, 0.51]), ("second-cohort", 941, [0.54, 0.45, 0.52])],
)
def test_the_figures_are_scikit_learns_and_our_model_is_said_to_be_flattered(
    reference_dir, tmp_path, name, size, kappas
):
    rows = store(cohort(reference_dir / "data" / name), tmp_path / "cohort.csv")
    visits = rows.groupby("patient_id").visit.transform("nunique")
    weights = 1 / visits / rows.groupby(["patient_id", "visit"]).pk.transform("size")

    report = BcctCoreComparison(ACTOR)
    against = figures.AgainstReference.of(report.pairing.with_reference)
    compared = {
        ("bcct_core_grade", "ours"): figures.between_programs(report.pairing.pairs),
        ("grade", "bcct_core_grade"): against.theirs,
        ("grade", "ours"): against.ours,
    }

    assert len(rows) == against.assessments == size
    for (columns, found), documented in zip(compared.items(), kappas, strict=True):
        down, across = (rows[column].map(RANKS) for column in columns)
        kappa = cohen_kappa_score(down, across, weights="linear", sample_weight=weights)
        same_side = np.average((down < 2) == (across < 2), weights=weights)
        assert np.allclose(
            found["confusion"], confusion_matrix(down, across, sample_weight=weights)
        )
        assert np.isclose(found["accuracy"]["value"], np.average(down == across, weights=weights))
        assert np.isclose(found["two_way_accuracy"]["value"], same_side)
        assert np.isclose(found["weighted_kappa"]["value"], kappa)
        assert round(kappa, 2) == documented
    assert "fitted to these very patients" in as_text("", report.sections()[:1])
