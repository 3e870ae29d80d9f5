import pytest

from bcct_app.audit.models import Event
from bcct_app.clinical.harris import GRADES
from bcct_app.cohorts.selection import Selection
from bcct_app.jobs.models import Job
from bcct_app.patients.models import Assessment, Patient
from bcct_app.training import comparison, validation
from bcct_app.training.plan import Method
from bcct_app.training.report.comparison import Comparison
from tests.factories import ACTOR
from tests.training import cohorts

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def _two_methods_and_twelve_patients(monkeypatch):
    for module in ("comparison", "report.comparison"):
        monkeypatch.setattr(f"bcct_app.training.{module}.METHODS", (Method.OSVM, Method.PAIRWISE))
    cohorts.store(cohorts.synthetic_rows((3, 3, 3, 3), noise=0.6))


def start(*excluded):
    patients = Patient.objects.filter(identifier__in=excluded)
    return comparison.start_comparison(actor=ACTOR, selection=Selection(), excluded=patients)


def test_each_cell_is_a_job_and_agrees_with_a_training_of_its_own():
    run = start("S004")
    assert Job.objects.count() == run.cells.count() == 2 * 2 * 2
    cohorts.work()

    errors, _ = Comparison(run).tables
    features = ("lbc", "scar", "colour")
    everyone = cohorts.train(*features).figures["model"]
    dropped = cohorts.train(*features, excluded=["S004"]).figures["without_excluded"]
    pair = " / ".join(f"{1 - each['accuracy']['value']:.2f}" for each in (dropped, everyone))
    assert errors.header[1:3] == ["LBC, Scar and Colour", "BRA, Scar and Colour"]
    assert (errors.rows[0][1], errors.rows[0][-1]) == (pair, "1.0")
    assert Comparison(run).patients == "11 / 12"


def test_the_finding_counts_the_close_rivals_in_good_english():
    found = Comparison(start())
    for rivals, expected in {
        (0.8, 0.8, 0.1): "Of the 3 others, 2 lie within that interval, so their order may be luck.",
        (0.8, 0.1, 0.1): "Of the 3 others, 1 lies within that interval, so its place may be luck.",
        (0.1, 0.1, 0.1): "No other lies within that interval.",
        (0.8,): "The other lies within that interval, so its place may be luck.",
        (): "90%). Always",
    }.items():
        found.done = found.cells[: len(rivals) + 1]
        for cell, value in zip(found.done, (0.9, *rivals), strict=True):
            cell.figures = {
                "accuracy": {"value": value, "low": 0.7, "high": 0.9},
                "recall": {grade: {"value": 1} for grade in GRADES},
                "commonest_share": 0.25,
            }
        assert expected in found.finding


def test_opening_a_comparison_that_names_patients_is_audited_once(clinician):
    url = start("S004").get_absolute_url()
    assert ">S004<" in clinician.get(url).text
    clinician.get(url, headers={"HX-Request": "true"})
    assert Event.objects.filter(action="report.viewed").count() == 1


def test_measures_that_few_patients_have_are_passed_over():
    Assessment.objects.filter(visit__patient__identifier__gt="S005").update(scar=None, bra=None)
    assert [cell.features for cell in start().cells.all()] == [["lbc"], ["lbc"]]


def test_one_failed_cell_loses_no_other_and_can_be_tried_again(monkeypatch, data_manager):
    run, fit = start(), validation.fit
    with monkeypatch.context() as patch:
        patch.setattr(
            validation,
            "fit",
            lambda plan, s: (
                1 / 0 if (plan.method, plan.features[0]) == ("osvm", "bra") else fit(plan, s)
            ),
        )
        cohorts.work()
    page = data_manager.get(run.get_absolute_url())
    assert "Comparing oSVM on BRA, Scar and Colour failed" in page.text
    assert len(Comparison(run).done) == 3

    data_manager.post(f"/admin/models/comparisons/{run.public_id}/resume/")
    cohorts.work()

    assert (len(Comparison(run).done), Job.objects.count()) == (4, 5)


def test_stopping_keeps_what_is_done_and_a_change_of_data_is_disclosed(data_manager):
    run = start()
    cohorts.work(most=1)
    data_manager.post(f"/admin/models/comparisons/{run.public_id}/stop/")
    cohorts.work()
    assert (len(Comparison(run).done), Comparison(run).data_changed) == (1, False)

    Assessment.objects.filter(visit__patient__identifier="S001").update(lbc=9)
    comparison.resume_comparison(actor=ACTOR, run=run)
    cohorts.work(most=1)

    assert "records changed while this ran" in data_manager.get(run.get_absolute_url()).text


def test_with_too_few_patients_the_button_says_what_is_needed(data_manager):
    Patient.objects.all().delete()
    page = data_manager.post("/admin/models/compare/", follow=True)
    assert "needs at least 10 patients" in page.text
