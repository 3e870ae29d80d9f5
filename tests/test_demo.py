from collections import Counter
from statistics import median

from bcct_app import demo
from bcct_app.clinical.harris import GRADES
from bcct_app.grading.grader import Grader
from bcct_app.outcomes.forms import BaselineForm
from bcct_app.panels.models import Panel, State
from tests.factories import ACTOR
from tests.outcomes.cases import report, table, term


def test_the_synthetic_cohort_is_seeded_and_plausible(db):
    rule = Grader.active().models[0].rule
    rows = list(demo.cohort(rule))
    assert rows == list(demo.cohort(rule))
    assert max(Counter(row["patient_id"] for row in rows).values()) == 3
    assert all(row["unr"] <= row["bra"] <= 10.1 and row["lbc"] <= 10.1 for row in rows)
    medians = [median(row["lbc"] for row in rows if row["grade"] == grade) for grade in GRADES]
    assert medians == sorted(medians)
    assert medians[0] < 1.2 < 3 < medians[-1]


def test_its_trial_has_a_change_from_baseline_and_a_finished_change_panel(db, monkeypatch):
    monkeypatch.setattr(demo, "PATIENTS", demo.BEFORE_THE_STUDY + 10)
    monkeypatch.setattr(demo.photographs, "VISITS", 2)
    monkeypatch.setattr(demo.training, "prepare", lambda actor: None)
    demo.prepare(actor=ACTOR, note=print)
    flow = table(report(BaselineForm, label=term("year 1")), "flow", "Patients")
    assert sum(map(int, flow["Measured at both"])) == 10
    panel = Panel.objects.get(baseline_label="baseline")
    assert (panel.state, panel.cases.count()) == (State.FINISHED, 2)
