from functools import partial

import numpy as np
import pytest

from bcct_app.clinical.harris import Grade
from bcct_app.grading import portable, versions
from bcct_app.training import fitting
from ensemble import CSVME
from ordinal import leave_one_out
from tests.factories import ACTOR, assess
from tests.training import cohorts

SMALL = partial(CSVME, n_estimators=8, cv=3, random_state=0)


@pytest.fixture
def rows(db, monkeypatch):
    """Twelve patients with two visits each."""
    monkeypatch.setitem(fitting._ESTIMATORS, "csvme", SMALL)
    visits = (cohorts.synthetic_rows((3, 3, 3, 3), 0.6, seed) for seed in (1, 2))
    rows = [
        row | {"visit": str(n)} for both in zip(*visits, strict=True) for n, row in enumerate(both)
    ]
    cohorts.store(rows)
    return rows


def test_the_report_repeats_the_whole_construction_by_patient_and_its_rule_grades(rows, clinician):
    X = np.array([[row["lbc"], row["scar"]] for row in rows])
    y, patients = np.repeat(range(4), 6), np.arange(12).repeat(2)
    ensemble, weights = SMALL(standardize=True), np.full(24, 0.5)
    expected = leave_one_out(ensemble, X, y, patients, weights)
    ensemble.fit(X, y, patients, weights)

    report = cohorts.train("lbc", "scar", method="csvme")

    cases = report.run.cases.order_by("assessment_id")
    assert [Grade(case.predicted).rank for case in cases] == expected.tolist()
    rule = report.model.rule
    assert [rule.grade(rule.score(row)).rank for row in rows] == ensemble.predict(X).tolist()
    assert report.title == "CSVME on LBC and Scar: leave-one-out report on 12 patients"

    url = report.run.get_absolute_url()
    assert f"trained 8 small models and kept {ensemble.n_selected_}" in clinician.get(url).text
    assert clinician.get(url + "charts/ensemble_size.png").content.startswith(b"\x89PNG")
    assert portable.parse_model(portable.export_model(actor=ACTOR, model=report.model).encode())
    versions.activate(actor=ACTOR, version=report.model)
    assert assess().prediction.model.name == "csvme-1"
