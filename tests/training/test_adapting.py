"""Adapting a model to a unit, and the four-grade oSVM, which places its thresholds the same way."""

import json
from collections import Counter

import numpy as np
import pytest
from django.core.exceptions import ValidationError
from django.core.management import CommandError, call_command

from bcct_app.clinical.harris import GRADES, Grade
from bcct_app.grading import evidence, portable, versions
from bcct_app.grading.grader import Grader
from bcct_app.training import activation, runs
from bcct_app.training.models import Run
from bcct_app.training.plan import Plan
from tests import factories
from tests.factories import ACTOR
from tests.training import cohorts

pytestmark = pytest.mark.django_db


def adapt(base):
    return cohorts.finished(runs.start_training(actor=ACTOR, plan=Plan.to_adapt(base)))


def test_the_weights_stay_and_each_held_out_grade_is_that_of_a_plain_recount():
    rows = cohorts.synthetic_rows((8, 12, 6, 4), noise=0.7)
    cohorts.store(rows)
    base = factories.model({"lbc": 1.0, "scar": 0.5}, (5, 6, 7))

    report = adapt(base)

    assert report.model.rule.weights == pytest.approx(base.rule.weights)
    assert (report.model.name, report.model.title) == ("adapted-1", "Test model, adapted here")
    scores = np.array([row["lbc"] + 0.5 * row["scar"] for row in rows])
    ranks = np.repeat(range(4), (8, 12, 6, 4))
    expected = []
    for her in range(len(rows)):
        others = np.sort(np.delete(scores, her))
        ends = np.bincount(np.delete(ranks, her)).cumsum()[:-1]
        expected.append(GRADES[(scores[her] > (others[ends - 1] + others[ends]) / 2).sum()])
    assert [case.predicted for case in report.run.cases.order_by("assessment")] == expected
    assert report.figures["base"]["accuracy"]["value"] < 0.4
    assert f"{base.name}, as it is" in report.as_text()


def test_a_unit_with_no_poor_result_yet_gets_a_model_that_can_still_give_one(clinician):
    cohorts.store(cohorts.synthetic_rows((10, 10, 10, 0)))
    report = adapt(factories.model(thresholds=(2, 3, 4.5)))
    _, fair, poor = report.model.rule.thresholds
    assert poor - fair == pytest.approx(1.5)
    assert "never" not in " ".join([report.verdict.headline, *evidence.faults(report.model)])
    versions.activate(actor=ACTOR, version=report.model)
    assert clinician.get(factories.assess(lbc=9).get_absolute_url()).status_code == 200


def test_nineteen_patients_are_too_few(data_manager):
    cohorts.store(cohorts.synthetic_rows((5, 5, 5, 4)))
    page = data_manager.post("/admin/models/porto-lbc-1/adapt/", {"sources": "import"})
    assert "Adapting needs at least 20 patients" in page.text
    assert "Adapting needs 20" in data_manager.get("/admin/models/adapt/", follow=True).text
    assert not Run.objects.exists()


def test_a_model_that_cannot_grade_cannot_be_adapted():
    with pytest.raises(ValidationError, match=r"cannot be adapted\. Its thresholds cross"):
        Plan.to_adapt(factories.model(thresholds=(2, 1, 3)))


def test_the_page_adapts_the_model_in_use_and_its_report_leads_back_there(data_manager):
    cohorts.store(cohorts.synthetic_rows())
    address = data_manager.get("/admin/models/adapt/").url
    assert address == "/admin/models/published-rule/adapt/"
    data_manager.post(address, {"sources": "import"})
    run = cohorts.finished(Run.objects.get()).run
    again = data_manager.get(f"/admin/models/train/{run.public_id}/", follow=True)
    assert again.context["form"]["sources"].value() == ["import"]


def test_it_is_set_against_the_active_model_with_its_weights_and_takes_that_ones_place():
    cohorts.store(cohorts.synthetic_rows())  # The published rule grades them all.
    kept = Grader.active().models[:-1]
    replaced = base = versions.named("porto-lbc-1")
    for _ in range(2):
        report = adapt(base)
        assert report.figures["challenge"]["rivals"] == [replaced.name]
        assert activation.with_model(report.model) == [*kept, report.model]
        versions.set_active(actor=ACTOR, versions=[*kept, report.model])
        replaced = report.model


def test_a_strict_unit_with_no_excellent_result_is_advised_to_adapt_but_not_to_train():
    rows = cohorts.synthetic_rows((15, 15, 15, 0), noise=0.2)
    cohorts.store([row | {"grade": GRADES[Grade(row["grade"]).rank + 1]} for row in rows])
    base = factories.model(thresholds=(0.1, 2.5, 3.5))
    versions.set_active(actor=ACTOR, versions=[base])

    adapted = adapt(base)

    assert adapted.advice.is_to_switch
    assert 0 < adapted.model.rule.thresholds[0] < min(row["lbc"] for row in rows)
    assert "never find Excellent" in cohorts.train("lbc", method="four-grade").advice.sentence


def test_it_keeps_its_bases_credit_and_ranges_and_travels_as_a_file():
    cohorts.store(cohorts.synthetic_rows())
    base = versions.named("porto-lbc-1")
    adapted = adapt(base).model
    assert adapted.summary["credit"] == base.summary["credit"]
    assert adapted.summary["ranges"] == [[0, 7]]
    file = portable.as_file(adapted)
    file["parameters"]["adapted_from"] = "unknown-here-1"
    imported = portable.import_model(actor=ACTOR, content=json.dumps(file).encode())
    assert (imported.name, imported.base) == ("adapted-2", None)


def test_patients_who_trained_the_base_are_said_to_flatter_it():
    cohorts.store(cohorts.synthetic_rows())
    report = adapt(cohorts.train("lbc").model)
    assert any("adapts was trained on 40 of these" in each for each in report.warnings)
    assert not report.advice.is_to_switch


def test_the_command_adapts_and_prints_the_usual_json(capsys):
    cohorts.store(cohorts.synthetic_rows())
    call_command("train", "--method=adapt", "--base=porto-lbc-1", "--json")
    printed = json.loads(capsys.readouterr().out)
    assert (printed["weights"], printed["leave_one_out"]["folds"]) == ({"lbc": 1}, 40)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--method=adapt"], "takes --base"),
        (["--method=adapt", "--base=porto-lbc-1", "--features=lbc"], "no --features"),
        (["--method=adapt", "--base=nothing"], "no model called 'nothing'. Choose from: pub"),
        (["--base=porto-lbc-1", "--features=lbc"], "goes with --method adapt"),
        ([], "--features is required"),
    ],
)
def test_the_command_says_what_is_missing(arguments, message):
    with pytest.raises(CommandError, match=message):
        call_command("train", *arguments)


def test_a_four_grade_model_drops_a_measure_that_pulls_the_wrong_way():
    rows = cohorts.synthetic_rows((4, 25, 8, 3), noise=0.8)
    cohorts.store([row | {"bra": max(0, 5 - row["lbc"] + row["colour"])} for row in rows])
    model = cohorts.train("lbc", "bra", "scar", method="four-grade").model
    assert model.features == ["lbc", "scar"]
    given = Counter(Grader([model]).grade(row).grade for row in rows)
    assert given == Counter(row["grade"] for row in rows)


@pytest.mark.one_database
def test_on_porto_the_forms_defaults_give_every_grade(reference_dir, data_manager):
    cohorts.store(cohorts.porto_rows(reference_dir))
    form = data_manager.get("/admin/models/train/").context["form"]
    defaults = {field.name: field.value() for field in form if field.value() is not None}
    data_manager.post("/admin/models/train/", defaults)
    report = cohorts.finished(Run.objects.get())
    assert min(each["value"] for each in report.figures["model"]["recall"].values()) > 0.2
    assert any("The model in use seems to have been trained" in each for each in report.warnings)


def test_a_measure_too_weak_for_a_plain_osvm_still_gives_four_grades(reference_dir):
    cohorts.store(cohorts.porto_rows(reference_dir))
    report = cohorts.train("bra", method="four-grade")
    assert report.model.rule.possible_grades == {*GRADES}
    assert report.figures["model"]["weighted_kappa"]["low"] > 0
