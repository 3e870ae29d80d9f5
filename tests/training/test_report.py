import csv
import io
import json

import pytest
from django.core import serializers
from pypdf import PdfReader

from bcct_app.audit.models import Detail, Event
from bcct_app.cohorts.selection import Selection
from bcct_app.grading import versions
from bcct_app.grading.evidence import local_record
from bcct_app.grading.models import ModelVersion
from bcct_app.jobs.models import Job
from bcct_app.patients.actions.erasure import erase_patient
from bcct_app.patients.actions.merging import merge_patients
from bcct_app.patients.models import Patient, Source, Visit
from bcct_app.training import figures, runs
from bcct_app.training.models import Case, Exclusion, Run
from bcct_app.training.plan import Plan
from bcct_app.training.report import Report
from tests import factories
from tests.factories import ACTOR
from tests.training import cohorts

pytestmark = pytest.mark.django_db

# Like the paper's patient 31: called Good, but measured between Fair and Poor.
ODD = {"patient_id": "=ODD<b>", "grade": "good", "lbc": 3.4444, "scar": 2.1, "bra": 1}


@pytest.fixture
def with_an_odd_patient():
    cohorts.store([*cohorts.synthetic_rows(noise=0.2), ODD])
    return Patient.objects.get(identifier=ODD["patient_id"])


def warned(report, words):
    return any(words in warning for warning in report.warnings)


def pdf_text(response):
    pages = PdfReader(io.BytesIO(response.getvalue())).pages
    return [" ".join(page.extract_text().split()) for page in pages]


def test_a_good_model_gets_a_plain_verdict_and_no_warning():
    cohorts.store(cohorts.synthetic_rows((15, 20, 15, 10)))
    report = cohorts.train()
    assert report.verdict.headline == "This model is more accurate than always saying Good."
    assert report.warnings == []


def test_settings_so_large_that_precision_is_lost_are_warned_of():
    cohorts.store(cohorts.synthetic_rows((3, 4, 3, 3)))
    assert warned(cohorts.train(C=10_000, h=10_000), "rounding may have moved the thresholds")


def test_a_model_of_noise_is_called_no_better_than_the_commonest_grade():
    cohorts.store(cohorts.synthetic_rows((8, 16, 10, 6)))
    report = cohorts.train("bra", costs="balanced")
    assert "This model is more accurate" not in report.verdict.headline
    assert warned(report, "do not show that it is exactly right more often")


def test_the_verdict_names_a_grade_that_is_given_but_never_to_the_right_patient(porto):
    report = cohorts.train("plbc", "pbra", "punr", "pbce", "pbcd", "pbad", "pbod")

    assert report.verdict.headline.endswith("but it almost never recognises Excellent.")
    assert report.verdict.against_active.endswith("in use, this one misses Excellent.")
    assert warned(
        report, "grade Excellent, and it recognised 0%. To change that, train a four-grade"
    )


def test_measures_that_give_no_rule_are_reported_and_cannot_be_activated(porto, data_manager):
    report = cohorts.train("bra")

    assert report.verdict.headline.startswith("This model cannot grade patients. Its measures")
    assert "Activate" not in data_manager.get(report.run.get_absolute_url()).text
    assert report.as_json()["weights"] is None


def test_crossed_thresholds_are_warned_of_and_cannot_be_activated(data_manager):
    cohorts.store(cohorts.synthetic_rows((15, 3, 10, 10), noise=1))
    report = cohorts.train(s=1)

    assert warned(report, "thresholds cross")
    assert "Activate" not in data_manager.get(report.run.get_absolute_url()).text
    assert report.as_pdf().startswith(b"%PDF")


def test_it_warns_where_the_same_raters_gave_an_input_and_the_label():
    cohorts.store(cohorts.synthetic_rows(), source=Source.PANEL)
    assert not warned(cohorts.train("scar"), "same raters")

    Visit.objects.filter(patient__identifier__lt="S007").update(panel_scar=0.5)
    assert warned(cohorts.train("scar"), "For 7 patients, the same raters gave")
    assert not warned(cohorts.train("lbc"), "same raters")


def test_the_active_model_is_compared_on_the_same_patients_and_its_training_is_disclosed(cohort):
    first = cohorts.train("scar", excluded=["S001"])
    versions.set_active(actor=ACTOR, versions=[first.model])
    cohorts.store([{"patient_id": "no scar", "grade": "good", "lbc": 2}])

    second = cohorts.train("lbc")

    active, rule = second.figures["active"], first.model.rule
    right = [rule.grade(rule.score(row)) == row["grade"] for row in cohort]
    assert active["accuracy"]["value"] == pytest.approx(sum(right) / 40)
    assert (second.figures["patients"], active["this_model"]["patients"]) == (41, 40)
    assert warned(second, "in use was trained on 39 of these patients")


def test_the_verdict_says_when_the_active_model_is_clearly_better(cohort):
    factories.model(thresholds=(1.5, 2.5, 3.5), position=0)
    headline = cohorts.train(C=0.01).verdict.headline
    assert headline.endswith("It is less accurate than the model in use.")


def test_a_rerun_leaves_the_odd_patient_out_of_training_but_still_tests_her(
    with_an_odd_patient, data_manager
):
    first = cohorts.train("lbc", "scar")
    assert runs.doubtful_patients(first.run) == [with_an_odd_patient]

    data_manager.post(f"/admin/models/train/{first.run.public_id}/without-contradictions/")
    rerun = cohorts.finished(Run.objects.latest("pk"))
    erase_patient(actor=ACTOR, patient=with_an_odd_patient)
    never_there = cohorts.train("lbc", "scar")

    assert rerun.model.rule == never_there.model.rule != first.model.rule
    dropped = rerun.figures["without_excluded"]["accuracy"]["value"]
    assert dropped == pytest.approx(never_there.figures["model"]["accuracy"]["value"])
    assert rerun.figures["model"]["accuracy"]["value"] == pytest.approx(dropped * 40 / 41)
    # Its chances have met her, so they are less sure.
    slopes = [each.model.summary["calibration"]["slope"] for each in (rerun, never_there)]
    assert slopes[0] < 0.8 * slopes[1]


def test_the_page_and_both_files_show_an_identifier_as_text(with_an_odd_patient, data_manager):
    url = cohorts.train("lbc", "scar", "bra").run.get_absolute_url()

    link = f'<a href="{with_an_odd_patient.get_absolute_url()}">=ODD&lt;b&gt;</a>'
    assert data_manager.get(url).text.count(link) == 2
    assert data_manager.get(url + "patients/").text.count('href="/patients/') == 1 + 41
    assert "=ODD<b>" in " ".join(pdf_text(data_manager.get(url + "report.pdf")))
    content = data_manager.get(url + "patients.csv").getvalue().decode("utf-8-sig")
    rows = {row["patient_id"]: row for row in csv.DictReader(io.StringIO(content))}
    odd = rows["'=ODD<b>"]
    assert (len(rows), odd["lbc"], odd["contradicts_measures"]) == (41, "3.4444", "yes")
    assert Event.objects.filter(action="report.downloaded").count() == 2


def test_a_clinician_reads_the_report_but_cannot_act_or_export(cohort, clinician):
    url = cohorts.train("lbc", "scar").run.get_absolute_url()

    page = clinician.get(url).text
    assert "Verdict" in page
    assert "/admin/" not in page
    assert clinician.get(url + "charts/feature_space.png").content.startswith(b"\x89PNG")
    assert clinician.get(url + "charts/other.png").status_code == 404
    assert clinician.get(url + "patients.csv").status_code == 403


def test_erasure_reaches_her_rows_and_the_report_still_opens(with_an_odd_patient, data_manager):
    run = cohorts.train("lbc", "scar", excluded=[ODD["patient_id"]]).run

    erase_patient(actor=ACTOR, patient=with_an_odd_patient)

    tables = (Run, Case, Exclusion, Job, ModelVersion, Detail)
    stored = "".join(serializers.serialize("json", table.objects.all()) for table in tables)
    assert "ODD" not in stored
    assert "3.4444," not in stored
    assert (run.cases.count(), run.exclusions.count()) == (40, 0)
    assert "Assessments erased since: 1." in data_manager.get(run.get_absolute_url()).text

    Patient.objects.all().delete()
    for part in ("", "patients/", "report.pdf", "patients.csv"):
        assert data_manager.get(run.get_absolute_url() + part).status_code == 200


def test_a_patient_erased_during_training_leaves_no_row(with_an_odd_patient, monkeypatch):
    compute = figures.figures

    def erase_then_compute(*arguments):
        erase_patient(actor=ACTOR, patient=with_an_odd_patient)
        return compute(*arguments)

    monkeypatch.setattr(figures, "figures", erase_then_compute)
    assert cohorts.train().run.cases.count() == 40


def test_a_merge_carries_her_rows_and_her_exclusion_along(with_an_odd_patient, data_manager):
    Visit.objects.filter(patient=with_an_odd_patient).update(label="second")
    run = cohorts.train(excluded=[ODD["patient_id"], "S011"]).run
    kept = Patient.objects.get(identifier="S011")

    merge_patients(actor=ACTOR, duplicate=with_an_odd_patient, into=kept, reason="One woman")

    assert run.excluded_patients == [kept]
    assert data_manager.get(run.get_absolute_url() + "patients/").text.count(">S011<") == 2


def test_a_synthetic_model_says_so_in_every_download(cohort, data_manager):
    run = runs.train_here(actor=ACTOR, plan=Plan(["lbc"]), is_synthetic=True)
    url = run.get_absolute_url()

    assert all("synthetic data" in page for page in pdf_text(data_manager.get(url + "report.pdf")))
    assert data_manager.get(url + "patients.csv").getvalue().count(b"synthetic-osvm-1,yes") == 40
    exported = json.loads(data_manager.get("/admin/models/synthetic-osvm-1/export/").content)
    assert exported["summary"]["synthetic"]
    assert Report(run).as_json()["warnings"][0].startswith("Synthetic data")
    assert "only in the demonstration" in run.model.cannot_grade_because


def evaluate(model):
    return cohorts.finished(runs.start_evaluation(actor=ACTOR, model=model, selection=Selection()))


def test_the_published_rule_is_evaluated_and_the_result_page_then_says_so(clinician, data_manager):
    # Scores of 1.706, exactly 2.52 and 3.96: Good, Good and Poor.
    seen = factories.assess("A", grade="good")
    factories.assess("B", grade="fair", lbc=0, scar=2.21, colour=1)
    factories.assess("C", grade="poor", lbc=5, scar=2, colour=1)
    assert "is not known" in clinician.get(seen.get_absolute_url()).text

    data_manager.post("/admin/models/published-rule/evaluate/", {"sources": "import"})
    report = cohorts.finished(Run.objects.get())

    confusion = report.as_json()["evaluation"]["confusion"]
    assert confusion == [[0, 0, 0, 0], [0, 1, 0, 0], [0, 1, 0, 0], [0, 0, 0, 1]]
    assert "on 67% of 3 patients" in clinician.get(seen.get_absolute_url()).text
    assert report.as_pdf().startswith(b"%PDF")


def test_what_a_report_found_of_the_model_in_use_is_said_of_that_model_too(cohort, clinician):
    seen = factories.assess("A", grade="good")
    active = cohorts.train("lbc", "scar", "colour").figures["active"]
    assert active["models"] == ["published-rule"]
    for address in ("/models/published-rule/", seen.get_absolute_url()):
        page = clinician.get(address).text
        assert f"on {active['accuracy']['value']:.0%} of 41 patients" in page
        assert "not been tested" not in page
        assert "is not known" not in page


def test_a_figure_that_is_shared_or_flattered_is_not_a_models_own_record(cohort):
    factories.assess("A", grade="good", scar=None)
    run = cohorts.train("lbc")
    assert run.figures["active"]["models"] == ["published-rule", "porto-lbc-1"]
    assert "is not known" in local_record(ModelVersion.objects.get(name="published-rule"))
    versions.activate(actor=ACTOR, version=run.model)
    assert cohorts.train("lbc").figures["active"]["models"] == [run.model.name]
    assert local_record(run.model) == ""


def test_one_patient_is_enough_for_an_evaluation_to_open(clinician):
    factories.assess(grade="good")
    report = evaluate(ModelVersion.objects.get(name="published-rule"))
    assert report.as_json()["evaluation"]["intervals"]["accuracy"] == pytest.approx([0.025, 1])
    assert "never says" not in report.verdict.headline
    assert report.as_pdf().startswith(b"%PDF")


@pytest.mark.parametrize("method", ["multiclass", "pairwise"])
def test_a_model_with_no_single_rule_can_be_evaluated_too(cohort, method):
    report = evaluate(cohorts.train("lbc", "scar", method=method).model)
    assert report.figures["model"]["accuracy"]["value"] > 0.85
    assert warned(report, "This model was trained on 40 of these patients")
