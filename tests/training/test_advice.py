"""Every report, comparison and list of models has to end in: keep this, or switch to that."""

import io
import json
import re

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from pypdf import PdfReader
from scipy import stats
from sklearn.metrics import cohen_kappa_score

from bcct_app.cohorts.cohort import Sample
from bcct_app.cohorts.selection import Selection
from bcct_app.grading import portable, versions
from bcct_app.grading.grader import Grader
from bcct_app.patients.models import Assessment, Patient
from bcct_app.training import comparison, runs
from bcct_app.training.agreement import kappa_lead
from bcct_app.training.plan import Method
from bcct_app.training.report import Report, accuracy
from tests import factories
from tests.factories import ACTOR
from tests.training import cohorts

pytestmark = pytest.mark.django_db

SUITED, TOO_KIND = (1.5, 2.5, 3.5), (3, 4, 5)


@pytest.fixture(autouse=True)
def _forty_patients():
    cohorts.store(cohorts.synthetic_rows())


def use(thresholds):
    model = factories.model(thresholds=thresholds)
    versions.set_active(actor=ACTOR, versions=[model])
    return model


def evaluate(model):
    return cohorts.finished(runs.start_evaluation(actor=ACTOR, model=model, selection=Selection()))


def main_buttons(page):
    return re.findall(r'class="button"[^>]*>([^<]+)', page.text.partition("</main>")[0])


def sample(ranks, patients):
    return Sample([], np.empty((len(ranks), 0)), ranks, patients, np.ones(len(ranks)))


def test_the_leads_interval_is_the_jackknifes_by_patient_of_scikit_learns_kappa():
    chance = np.random.default_rng(0)
    ranks, patients = chance.integers(0, 4, 60), np.arange(60) // 2
    ours, theirs = (ranks + chance.integers(-1, 2, (2, 60))).clip(0, 3)

    def lead(kept):
        kappas = [cohen_kappa_score(ranks[kept], r[kept], weights="linear") for r in (ours, theirs)]
        return kappas[0] - kappas[1]

    error = np.sqrt(29 * np.var([lead(patients != her) for her in range(30)]))
    found = kappa_lead(sample(ranks, patients), ours, theirs, tried=5)
    assert found["value"] == pytest.approx(lead(patients >= 0))
    assert found["high"] - found["value"] == pytest.approx(stats.t.isf(0.005, 29) * error)


def test_the_best_of_many_equal_models_is_seldom_clearly_ahead():
    chance, false_alarms = np.random.default_rng(0), {1: 0, 10: 0}
    for _ in range(60):
        ranks = chance.integers(0, 4, 60)
        rival, *others = (ranks + chance.integers(-1, 2, (11, 60))).clip(0, 3)
        best = max(others, key=lambda each: -np.abs(each - ranks).sum())
        for tried in false_alarms:
            false_alarms[tried] += (
                kappa_lead(sample(ranks, np.arange(60)), best, rival, tried)["low"] > 0
            )
    assert false_alarms[10] <= 3 < false_alarms[1]


def test_activate_is_the_main_button_only_where_a_switch_is_advised(data_manager):
    for thresholds, opening in (SUITED, "Keep {}: "), (TOO_KIND, "Switch to this model: "):
        in_use = use(thresholds)
        report = cohorts.train("lbc", method="four-grade")
        advice = report.as_json()["advice"]
        assert advice["reason"].startswith(opening.format(in_use.name))
        for page in report.run.get_absolute_url(), f"/models/{report.model.name}/":
            assert (
                main_buttons(data_manager.get(page)) == ["Activate this model"] * advice["switch"]
            )
    assert f"Switch to {report.model.name}" in data_manager.get("/models/").text

    use(SUITED)

    assert Report(report.run).advice is None
    assert "Switch to" not in data_manager.get("/models/").text


def test_advice_to_switch_lapses_when_more_patients_speak_against_it(data_manager):
    use(TOO_KIND)
    first = cohorts.train("lbc", method="four-grade")
    assert first.advice.is_to_switch
    more = cohorts.synthetic_rows((30, 30, 30, 30), seed=1)
    cohorts.store([r | {"patient_id": f"T{r['patient_id']}", "lbc": r["lbc"] + 1.5} for r in more])

    assert not evaluate(first.model).advice.is_to_switch

    for page in "/models/", f"/models/{first.model.name}/", first.run.get_absolute_url():
        assert "Switch to" not in data_manager.get(page).text
        assert not main_buttons(data_manager.get(page))


def test_each_different_trial_counts_once_until_the_list_changes():
    def tried(*features, **settings):
        return cohorts.train(*features, **settings).figures["challenge"]["tried"]

    assert [tried("lbc"), tried("lbc"), tried("lbc", C=1), tried("scar")] == [1, 1, 2, 3]
    use(SUITED)
    assert tried("lbc") == 1


@pytest.mark.parametrize(
    ("weights", "thresholds", "objection"),
    [
        ({"lbc": 1.0}, SUITED, ""),
        ({"lbc": 1.0, "bra": -0.01}, SUITED, "wrong_sign"),
        ({"lbc": 1.0}, (0.01, 2.5, 3.5), "misses_a_grade"),
        ({"lbc": 1.0}, (1.5, 3.5, 2.5), "cannot_grade"),
    ],
)
def test_a_faulty_model_is_not_advised_whatever_its_lead(weights, thresholds, objection):
    use((4, 5, 6))
    advice = evaluate(factories.model(weights, thresholds)).advice
    assert advice.challenge["lead"]["low"] > 0
    assert (advice.challenge["objection"], advice.is_to_switch) == (objection, not objection)


def test_a_model_is_not_advised_from_its_own_training_patients():
    use(TOO_KIND)
    assert "fitted to these very patients" in evaluate(cohorts.train("lbc").model).advice.sentence


def test_with_no_model_in_use_the_rival_is_guessing():
    versions.set_active(actor=ACTOR, versions=[])
    assert cohorts.train("lbc").advice.sentence.startswith("Activate this model. No model in use")
    assert cohorts.train("bra").advice.sentence.startswith("Activate nothing yet.")


@pytest.mark.parametrize(("thresholds", "opening"), [(SUITED, "Keep "), (TOO_KIND, "Switch to ")])
def test_a_comparison_has_the_model_in_use_and_its_adapted_form(
    thresholds, opening, monkeypatch, data_manager
):
    monkeypatch.setattr(comparison, "METHODS", (Method.OSVM,))
    Assessment.objects.update(scar=None)
    in_use = use(thresholds)
    run = comparison.start_comparison(actor=ACTOR, selection=Selection())
    assert data_manager.get(run.get_absolute_url()).context["comparison"].advice is None
    cohorts.work()

    page = data_manager.get(run.get_absolute_url())

    found = page.context["comparison"]
    names = [str(row[0]) for row in found.shortlist.rows]
    assert names[:2] == [f"In use: {in_use.name}", f"{in_use.name} adapted to this unit"]
    assert found.advice.sentence.startswith(opening)
    assert found.advice.challenge["tried"] == run.cells.count() == 3
    assert len(main_buttons(page)) == found.advice.is_to_switch
    assert "/adapt/" in data_manager.get(found.shortlist.rows[1][0].url).url


def test_no_two_trained_models_have_one_title():
    reports = [
        cohorts.train("lbc"),
        cohorts.train("lbc"),
        cohorts.train("lbc", C=1, costs="balanced"),
        cohorts.train("lbc", excluded=["S001"], selection=Selection(include_early=True)),
    ]
    assert [each.run.title for each in reports] == [each.model.title for each in reports]
    assert [each.run.title for each in reports] == [
        "oSVM on LBC",
        "oSVM on LBC, no. 2",
        "oSVM on LBC (C = 1, balanced costs)",
        "oSVM on LBC (chosen patients, 1 excluded)",
    ]


@pytest.mark.parametrize(
    ("file_name", "message"),
    [
        ("osvm-7.json", "imported as osvm-7."),
        ("osvm-1.json", "renamed osvm-2, since osvm-1 is another model here."),
        ("two-cohort-outlines-2.json", "and named osvm-2."),
    ],
)
def test_an_import_keeps_its_name_or_says_why_not(file_name, message, data_manager):
    file = portable.as_file(factories.model())
    file["rule"]["thresholds"] = SUITED
    upload = SimpleUploadedFile(file_name, json.dumps(file).encode())
    assert message in data_manager.post("/admin/models/import/", {"file": upload}, follow=True).text


def test_a_model_from_elsewhere_carries_its_figure_once_it_is_evaluated_here(clinician):
    assert Grader.active().models[-1].caveat == "Fitted elsewhere, not validated here"
    right = evaluate(versions.named("porto-lbc-1")).figures["model"]["accuracy"]["value"]
    caveat = f"Fitted elsewhere, right for {right:.0%} of 40 patients here"
    assert Grader.active().models[-1].caveat == caveat
    page = clinician.get(factories.assess(scar=None).get_absolute_url()).text
    assert caveat in page
    assert "Expect less here" not in page


def test_its_own_training_patients_do_not_validate_an_imported_model():
    file = portable.as_file(cohorts.train("lbc").model)
    file["parameters"]["C"] = 11
    imported = portable.import_model(actor=ACTOR, content=json.dumps(file).encode())
    evaluate(imported)
    assert "only on its own training patients" in versions.named(imported.name).caveat


def test_the_summary_is_one_page_and_names_no_patient(clinician):
    url = cohorts.train("bra").run.get_absolute_url()
    [page] = PdfReader(io.BytesIO(clinician.get(f"{url}summary.pdf").getvalue())).pages
    for text in page.extract_text(), clinician.get(f"{url}summary/").text:
        assert "Keep published-rule" in text
        assert "Confusion matrix" in text
        assert not any(each.identifier in text for each in Patient.objects.all())


def test_the_confusion_matrix_never_shows_part_of_a_patient():
    whole = [[7, 1, 0, 0], [0, 3, 0, 0], [0, 0, 0, 0], [0, 0, 0, 2]]
    divided = [[7.5, 2.5, 0, 0], *whole[1:]]
    assert accuracy.confusion({"confusion": whole}).rows[0][1:] == ["7", "1", "0", "0", "8"]
    rows = accuracy.confusion({"confusion": divided}).rows
    assert (rows[0][1:], rows[2][1]) == (["75%", "25%", "0%", "0%", "10"], "–")
