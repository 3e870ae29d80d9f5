from collections import Counter
from statistics import median

from bcct_app import demo
from bcct_app.clinical.harris import GRADES
from bcct_app.grading.grader import Grader
from bcct_app.outcomes.forms import BaselineForm
from bcct_app.panels.models import Panel, State
from bcct_app.patients.models import Patient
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


def test_her_own_views_move_no_measure_and_some_are_unhappy_with_a_good_result(db):
    rule = Grader.active().models[0].rule
    rows = list(demo.cohort(rule))
    viewed = list(demo.with_case_mix(list(demo.with_own_views(rows, rule))))
    assert all(row.items() <= more.items() for row, more in zip(rows, viewed, strict=True))
    good = [row for row in viewed if row["grade"] in GRADES[:2]]
    opinions = Counter(row.get("patient_opinion") for row in good)
    assert 10 < opinions["fair"] + opinions["poor"] < opinions["excellent"] + opinions["good"]
    assert opinions[None] > 10
    assert len({(row["patient_id"], row["patient_age"]) for row in viewed}) == demo.PATIENTS


def test_it_has_a_change_from_baseline_a_change_panel_and_visits_to_compare(db, monkeypatch):
    monkeypatch.setattr(demo, "PATIENTS", demo.BEFORE_THE_STUDY + 10)
    monkeypatch.setattr(demo.photographs, "VISITS", 2)
    monkeypatch.setattr(demo.training, "prepare", lambda actor: None)
    demo.prepare(actor=ACTOR, note=print)
    flow = table(report(BaselineForm, label=term("year 1")), "flow", "Patients")
    assert sum(map(int, flow["Measured at both"])) == 10
    panel = Panel.objects.get(baseline_label="baseline")
    assert (panel.state, panel.cases.count()) == (State.FINISHED, 2)
    in_the_guide = Patient.objects.visible_to(ACTOR).get(identifier="DEMO-201")
    assert in_the_guide.visits.filter(photographs__markings__isnull=False).count() == 3
