import base64
import csv
import io
import re

import numpy as np
import pytest
import statsmodels.api as sm
from django.utils.html import strip_tags
from PIL import Image
from scipy import stats

from bcct_app.outcomes.forms import BaselineForm
from bcct_app.outcomes.report.groups import Figure
from bcct_app.patients.models import Patient, Visit
from bcct_app.reports.blocks import Picture, Table
from tests.exchange.exports import judge
from tests.factories import model, register, withdraw
from tests.outcomes.cases import (
    blocks,
    operate,
    pdf_pages,
    pdf_text,
    prose,
    report,
    seen,
    table,
    term,
)

pytestmark = pytest.mark.django_db

PAGE = "/outcomes/compare/baseline/"


@pytest.fixture(autouse=True)
def arms(db):
    register("never seen 1", arm="Boost")
    register("never seen 2", arm="Control")


def visit(name, months, label="", arm="Boost", **values):
    return seen(name, months, visit=label, arm=arm, **values)


def pair(name, before, after, **values):
    return visit(name, 1, "baseline", lbc=before, **values), visit(
        name, 36, "year 3", lbc=after, **values
    )


def changed(**choices):
    """Each patient's two values, or why she has none."""
    made = report(BaselineForm, **{"measure": "lbc"} | choices)
    found = {
        x.result.patient.identifier: x.values or x.result.missing for x in made.changes.values()
    }
    return {name: each for name, each in found.items() if not name.startswith("never")}


def test_visits_that_have_no_grade_or_are_early_are_baselines():
    visit("A", -6, lbc=9)
    visit("A", -1, lbc=0)
    visit("A", 2, lbc=1)
    visit("A", 6, lbc=1.5)
    visit("A", 36, lbc=3)
    assert changed(baseline="before") == {"A": (0, 3)}
    assert changed(baseline="after") == {"A": (1, 3)}
    assert changed(baseline="before", end=11) == {"A": (0, 1.5)}


def test_observers_are_averaged_and_withdrawn_assessments_left_out():
    pair("A", 1, 2, operator="one")
    pair("A", 2, 5, operator="two")
    withdraw(visit("A", 36, "year 3", lbc=9, operator="three"))
    assert changed() == {"A": (1.5, 3.5)}


def test_each_missing_patient_has_her_reason():
    visit("no_baseline", 36, "year 3")
    pair("baseline_unmeasured", None, 2, bra=1)
    pair("later_unmeasured", 1, None, bra=1)
    visit("no_later", 1, "baseline")
    visit("no_later", 12, "year 1")
    visit("undated", 1, "baseline")
    visit("undated", None, "year 3")
    pair("mastectomy", 1, 9)
    operate("mastectomy", "mastectomy", 20)
    pair("both_breasts", 3, 0)
    operate("both_breasts", "other_breast", 20)
    found = changed(start=30, end=40)
    assert found == {name: name for name in found}
    assert len(found) == 7
    assert changed(start=1000)["no_later"] == "not_due"


def test_a_visit_before_a_mastectomy_or_after_a_revision_counts():
    pair("A", 1, 2)
    operate("A", "mastectomy", 40)
    pair("B", 1, 3)
    operate("B", "revision", 20)
    assert changed() == {"A": (1, 2), "B": (1, 3)}


def test_undated_visits_are_paired_by_their_labels_and_dates_outrank_labels():
    for label, lbc in (("year 3", 4), ("baseline", 1), ("year 1", 2)):
        visit("A", None, label, lbc=lbc, surgery_date=None)
    visit("B", 36, "baseline")
    visit("B", 12, "year 1")
    assert changed(label=term("year 1")) == {"A": (1, 2), "B": "no_later"}
    assert changed()["A"] == "undated"
    assert "mastectomy" not in prose(
        report(BaselineForm, measure="lbc", label=term("year 1")), "effects"
    )
    operate("A", "mastectomy", 20)
    made = report(BaselineForm, measure="lbc", label=term("year 1"))
    assert "may have come after a mastectomy" in prose(made, "effects")


def test_a_panels_score_at_one_visit_fakes_no_change():
    name = model({"lbc": 1, "scar": 2}).name
    for patient, scar in (("one", 1), ("both", 1), ("unlike", None)):
        visit(patient, 1, "baseline", lbc=1, scar=1)
        judge(visit(patient, 36, "year 3", lbc=1, scar=scar).visit, panel_scar=3)
    judge(Visit.objects.get(patient__identifier="both", label="baseline"), panel_scar=2)
    assert changed(measure="score", model=name) == {
        "one": (3, 3),
        "both": (5, 7),
        "unlike": "unlike",
    }
    assert changed(measure="scar") == {"one": (1, 1), "both": (2, 3), "unlike": "unlike"}
    words = prose(report(BaselineForm, model=name), "effects")
    assert "For 1, a panel gave scar or colour at only one visit" in words


def test_baselines_on_either_side_of_surgery_are_warned_of():
    pair("A", 1, 2)
    visit("B", -1, "baseline")
    visit("B", 36, "year 3")
    assert "before surgery for only 1" in prose(report(BaselineForm, measure="lbc"), "effects")


@pytest.fixture
def trial():
    """Each arm's synthetic baselines and later values."""
    arms = {
        "Boost": [(1.0, 2.4), (2.2, 3.1), (0.4, 1.9), (3.0, 4.8), (1.6, 1.5)],
        "Control": [(0.8, 1.0), (2.9, 2.5), (3.5, 4.0), (2.0, 2.6)],
    }
    for arm, values in arms.items():
        for number, (before, after) in enumerate(values):
            pair(f"{arm} {number}", before, after, arm=arm)
    return [np.array(values) for values in arms.values()]


def test_the_table_agrees_with_scipy_and_statsmodels(trial):
    def shown(value, interval):
        return f"{value:.2f} ({interval[0]:.2f} to {interval[1]:.2f})".replace("-", "−")

    boost, control = changes = [arm[:, 1] - arm[:, 0] for arm in trial]
    welch = stats.ttest_ind(boost, control, equal_var=False).confidence_interval()
    baseline, later = np.vstack(trial).T
    fit = sm.OLS(later, np.column_stack([np.ones(9), np.arange(9) < 5, baseline])).fit()
    made = report(BaselineForm, measure="lbc")
    assert table(made, "effects", "LBC (cm)") == {
        "Patients measured at both": ["5", "4"],
        "Mean at baseline (SD)": [
            f"{x[:, 0].mean():.2f} ({x[:, 0].std(ddof=1):.2f})" for x in trial
        ],
        "Mean later (SD)": [f"{x[:, 1].mean():.2f} ({x[:, 1].std(ddof=1):.2f})" for x in trial],
        "Mean change (95% interval)": [
            *(shown(x.mean(), stats.ttest_1samp(x, 0).confidence_interval()) for x in changes),
            shown(boost.mean() - control.mean(), welch),
        ],
        "Adjusted for baseline (ANCOVA)": [shown(fit.params[1], fit.conf_int()[1])],
    }
    assert [type(x) for x in blocks(made, "effects") if isinstance(x, Picture | Table)] == [
        Picture,
        Table,
    ]


def picture_on(page):
    (encoded,) = re.findall(r'src="data:image/png;base64,([^"]+)"', page.text)
    return Image.open(io.BytesIO(base64.b64decode(encoded)))


def test_the_page_its_picture_and_its_files_hold_the_same_change(trial, data_manager):
    def download(name, **more):
        response = data_manager.get(PAGE + name, {"measure": "lbc", **more})
        return b"".join(response.streaming_content)

    page = data_manager.get(PAGE, {"measure": "lbc"})
    assert "1.10 (" in strip_tags(page.text)
    assert picture_on(page).format == "PNG"
    pdf = download("report.pdf")
    assert "1.10 (" in pdf_text(pdf)
    assert pdf_pages(pdf)[0].images
    assert "1.10 (" in download("tables.csv").decode()
    content = download("patients.csv", figure="flow.first").decode("utf-8-sig")
    first, *_, better, last = csv.DictReader(io.StringIO(content))
    assert [first[x] for x in ("baseline", "later", "change")] == ["1", "2.4", "1.4"]
    assert better["change"] == "-0.1"
    assert (first["baseline_visit"], first["visit"]) == ("baseline", "year 3")
    assert (last["change"], last["why_missing"]) == ("", "no_baseline")
    assert "figure=all" in page.text
    both = list(csv.DictReader(io.StringIO(download("patients.csv", figure="all").decode())))
    assert len(both) == Patient.objects.count()
    assert {row["arm"] for row in both} == {"Boost", "Control"}


def test_each_count_leads_to_its_patients(trial, clinician):
    sections = report(BaselineForm, measure="lbc").sections()
    tables = [block for each in sections for block in each.blocks if isinstance(block, Table)]
    figures = [x for each in tables for row in each.rows for x in row if isinstance(x, Figure)]
    assert len(figures) == 10
    for figure in figures:
        assert len(clinician.get(figure.url).context["table"].rows) == int(figure.text)


def test_a_name_is_never_read_as_a_formula_in_the_picture(clinician):
    pair("A", 1, 2, arm=r"$\nothing$")
    query = {"measure": "lbc", "first": term(r"$\nothing$"), "second": term("Control")}
    assert picture_on(clinician.get(PAGE, query)).format == "PNG"


def test_a_wrong_choice_is_named_and_nobody_measured_is_said(clinician):
    assert "Nobody is measured at both visits" in clinician.get(PAGE).text
    pair("A", 1, 2)
    assert "two different visits" in clinician.get(PAGE, {"label": term("baseline")}).text
    assert "no longer exists" in clinician.get(PAGE, {"measure": "height"}).text
