import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from bcct_app.grading.grader import Grader
from bcct_app.grading.models import ModelVersion
from bcct_app.training import demo
from bcct_app.training.models import Run
from tests.factories import ACTOR


def run(*arguments):
    out, err = StringIO(), StringIO()
    call_command("train", *arguments, stdout=out, stderr=err)
    return out.getvalue(), err.getvalue()


def test_lbc_on_porto_gives_the_known_figures_for_113_patients(porto):
    out, err = run("--method", "osvm", "--features", "lbc", "--json")

    report = json.loads(out)
    assert (report["patients"], report["assessments"]) == (113, 904)
    figures = report["leave_one_out"]
    assert figures["accuracy"] == pytest.approx(0.660, abs=0.001)
    assert figures["weighted_kappa"] == pytest.approx(0.45, abs=0.005)
    assert list(figures["recall"].values()) == pytest.approx([0, 0.95, 0.39, 0.43], abs=0.005)
    assert figures["folds"] == 113
    assert "never says Excellent" in report["verdict"]
    assert "Fitting the model" in err


@pytest.mark.parametrize("method", ["fixed-margin", "herbrich", "multiclass", "pairwise"])
def test_each_baseline_trains_and_prints_a_report_that_names_no_patient(cohort, method):
    out, _ = run("--method", method, "--features", "LBC, scar")

    assert f"leave-one-out report on 40 patients ({method}-1)" in out
    assert "more accurate than always saying" in out or "cannot grade patients" in out
    assert Run.objects.get().figures["model"]["accuracy"]["value"] > 0.7
    assert "S0" not in out


def test_training_activates_nothing(cohort):
    before = Grader.active().models
    run("--features", "lbc")
    assert Grader.active().models == before


@pytest.mark.parametrize(
    ("features", "message"),
    [
        ("lbc,size", "no measure called 'size'. Choose from: lbc, bra"),
        ("lbc,lbc", "each only once"),
        ("unr", "at least 10 patients with a reference grade and UNR, and there are none"),
    ],
)
def test_a_training_that_cannot_be_done_says_why_and_stores_nothing(cohort, features, message):
    with pytest.raises(CommandError, match=message):
        run("--features", features)
    assert not Run.objects.exists()


def test_the_demonstration_trains_one_inactive_model_that_says_it_is_synthetic(cohort):
    demo.prepare(actor=ACTOR)
    demo.prepare(actor=ACTOR)

    model = ModelVersion.objects.get(origin="trained")
    assert model.name == "synthetic-osvm-1"
    assert model.title == "oSVM on LBC, Scar and Colour (synthetic data)"
    assert model not in Grader.active().models
