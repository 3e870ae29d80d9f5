import pytest

from bcct_app.audit.models import Event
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
    assert (errors.rows[0][1].rstrip(" ★†"), errors.rows[0][-1]) == (pair, "1.0")
    assert Comparison(run).patients == "11 / 12"


def test_each_figure_leads_to_the_form_for_its_own_method_and_measures(data_manager, clinician):
    run = start("S004")
    cohorts.work()
    errors, _ = data_manager.get(run.get_absolute_url()).context["comparison"].tables

    form = data_manager.get(errors.rows[1][2].url).context["form"]

    assert form["method"].value() == "pairwise"
    assert form["features"].value() == ["bra", "scar", "colour"]
    assert form.has_settings  # Or the chosen method would be folded away.
    assert "?cell=" not in clinician.get(run.get_absolute_url()).text
    assert data_manager.get(f"/admin/models/train/{run.public_id}/?cell=x").status_code == 404


def test_a_comparison_that_was_stored_without_the_model_in_use_still_marks_its_best(clinician):
    run = start()
    cohorts.work()
    for cell in run.cells.all():
        del cell.figures["challenge"], cell.figures["active"]
        cell.save()
    page = clinician.get(run.get_absolute_url())
    assert page.context["comparison"].advice is None
    assert "The best of those tried" in page.text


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
