"""The comparison of arms, on simulated answers, against statsmodels."""

import io
from datetime import date

import numpy as np
import pandas
import pytest
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from bcct_app.panels import endpoint, exporting
from bcct_app.panels.models import Panel
from bcct_app.panels.report import Report
from tests.factories import ACTOR
from tests.panels.factories import change_panel, close, compare, finish, pair, url, visit

pytestmark = pytest.mark.django_db

ANSWERS = {"A": ["111", "221", "110", "000", "012"], "B": ["000", "001", "112", "000"], "": ["222"]}


def table(trial, name):
    content = exporting.export(actor=ACTOR, panel=Panel.objects.get(pk=trial.pk), name=name)
    return pandas.read_csv(io.BytesIO(content))


def rated(answers):
    trial = change_panel(*answers)
    for later, digits in answers.items():
        compare(trial, later, digits)
    close(trial)
    return trial


def test_the_finished_panel_compares_the_arms(data_manager):
    answers = {}
    for arm, theirs in ANSWERS.items():
        for number, digits in enumerate(theirs):
            answers[pair(f"P{arm}{number}", arm=arm, study="Trial", centre="North")[1]] = digits
    trial = rated(answers)
    assert "Patients by arm" not in data_manager.get(url("panel_report", trial)).text
    assert "any_change" not in set(table(trial, "statistics.csv").statistic)
    finish(trial)

    figures = table(trial, "statistics.csv").set_index("statistic")[["value", "low", "high"]]
    shares = [
        (k / n, *proportion_confint(k, n, method="wilson")) for k, n in [(3, 4), (1, 4), (1, 1)]
    ]
    assert figures.loc["any_change"].to_numpy() == pytest.approx(np.array(shares))
    low, high = confint_proportions_2indep(3, 4, 1, 4, method="newcomb")
    assert list(figures.loc["any_change_difference"]) == pytest.approx([0.5, low, high])
    counts, _ = aggregate_raters([list(map(int, digits)) for digits in answers.values()])
    assert figures.loc["fleiss_kappa", "value"] == pytest.approx(fleiss_kappa(counts))

    response = data_manager.get(url("panel_report", trial))
    by_arm, difference = response.context["sections"][0].blocks[:2]
    assert by_arm.rows[0] == ["A", "1", "2", "1", "1", "75.0% (30.1 to 95.4)"]
    assert difference.rows == [["A less B", f"50.0 (−{-100 * low:.1f} to {100 * high:.1f})"]]
    assert "The model" not in response.text
    assert data_manager.get(url("export_panel", trial, "report.pdf")).getvalue()[:4] == b"%PDF"

    cases = table(trial, "cases.csv").set_index("patient_id")
    hers = cases.loc["PA1", ["study", "centre", "arm", "baseline_date", "change", "any_change"]]
    assert list(hers) == ["Trial", "North", "A", "2022-03-14", "marked", 1]
    assert cases.groupby("arm").any_change.mean().to_dict() == {"A": 0.75, "B": 0.25}


def test_a_patient_counts_once_for_each_label_and_studies_are_not_pooled():
    _, undecided = pair("P1", arm="A", study="One")
    counted, repeat = (visit("P1", visit="year 2", assessed_on=date(2024, m, 1)) for m in (5, 6))
    fifth = visit("P1", visit="year 5", assessed_on=date(2025, 1, 1))
    _, other = pair("P2", arm="A", study="Two")
    trial = rated({undecided: "012", counted: "111", repeat: "000", fifth: "222", other: "000"})

    found = endpoint.occasions(endpoint.standings(Report(trial)))
    assert [(each.study, each.label, each.arms[0].counts) for each in found] == [
        ("One", "year 2", {"mild": 1}),
        ("One", "year 5", {"marked": 1}),
        ("Two", "year 2", {"none": 1}),
    ]
    cases = table(trial, "cases.csv")
    assert set(cases[cases.left_out == "repeat"].assessed_on) == {"2024-03-14", "2024-06-01"}
