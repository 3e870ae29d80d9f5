"""The paper's design with simulated raters: a test of the machinery, not of accuracy."""

import random
from collections import Counter
from statistics import fmean

import pytest

from bcct_app.clinical.harris import GRADES
from bcct_app.panels import demo, raters, rating
from bcct_app.panels.importing import import_ratings
from bcct_app.panels.models import Panel
from bcct_app.panels.report import Report
from bcct_app.panels.scales import HARRIS
from bcct_app.panels.sheets import Sheet
from bcct_app.patients.models import Visit
from bcct_app.training import runs
from bcct_app.training.plan import Plan
from bcct_app.training.report import patients
from tests.factories import ACTOR
from tests.panels.factories import close, finish, open_next, panel, seated, stored, url, visit

pytestmark = pytest.mark.django_db


def majority(given):
    ((rank, votes),) = Counter(answers["grade"] for answers in given).most_common(1)
    return GRADES[rank].value if votes > len(given) / 2 else ""


def test_24_raters_take_60_cases_through_two_rounds_to_a_trained_model():
    chance = random.Random(2005)
    severity = {}
    for number in range(60):
        level = chance.uniform(-0.3, 3.1)
        lbc = round(abs(chance.gauss(1 + level, 0.6)), 1)
        severity[visit(f"SIM-{number}", lbc=lbc, scar=None, colour=None)] = level
    delphi = panel(*severity, seats=24)
    seats, given = list(delphi.raters.all()), {}

    def opinion(level):
        return {q: min(max(round(chance.gauss(level, 0.6)), 0), 3) for q in HARRIS.questions}

    def run_round(answering, visits):
        """One rater answers in the application, and the others send a file."""
        current, rows = delphi.open_round, ["patient_id,rater,grade,scar,colour"]
        assert {case.visit for case in rating.shown(delphi)} == set(visits)
        for each in visits:
            given[each] = [opinion(severity[each]) for _ in answering]
            own, *others = ({q: GRADES[n].value for q, n in one.items()} for one in given[each])
            case = delphi.cases.get(visit=each)
            rating.save_rating(actor=ACTOR, rater=seats[0], round=current, case=case, answers=own)
            for seat, answers in zip(answering[1:], others, strict=True):
                rows.append(",".join([each.patient.identifier, seat.name, *answers.values()]))
        import_ratings(actor=ACTOR, panel=delphi, sheet=Sheet.from_file("\n".join(rows).encode()))
        close(delphi)
        return [each for each in visits if not majority(given[each])]

    undecided = run_round(seats, list(severity))
    for seat in seats[22:]:
        raters.set_taking_part(actor=ACTOR, rater=seat, taking_part=False)
    open_next(delphi)
    divided = run_round(seats[:22], undecided)
    finish(delphi)

    assert 0 < len(divided) < len(undecided) < 60
    assert Report(delphi).rounds == [
        (1, 24, 60, 60 - len(undecided), 60 - len(undecided)),
        (2, 22, len(undecided), len(undecided) - len(divided), 60 - len(divided)),
    ]
    for each, answers in given.items():
        written = stored(each)
        assert written.grade == majority(answers)
        assert written.panel_scar == pytest.approx(fmean(one["scar"] for one in answers))
        assert written.panel_colour == pytest.approx(fmean(one["colour"] for one in answers))
        assert written.assessments.get().prediction.inputs["scar"] == written.panel_scar

    run = runs.train_here(actor=ACTOR, plan=Plan(["lbc", "scar", "colour"]), is_synthetic=True)
    assert run.cases.count() == 60 - len(divided)
    assert run.cases.filter(grades_off=0).count() > 0.75 * run.cases.count()
    table = patients.table(run, "", patients.misgraded(ACTOR, run))
    assert table.rows
    for row in table.rows:
        beside = row[table.header.index("The panel")]
        assert f"of 24 chose {row[2].label} in round 1" in beside.text
        assert beside.url == url(
            "panel_case", delphi.cases.get(visit__patient__identifier=str(row[0]))
        )


def test_the_demonstration_has_a_labelled_panel_that_an_administrator_can_join():
    for number in range(6):
        visit(f"DEMO-{number}", grade=GRADES[number % 4].value)
    for _ in range(2):
        demo.prepare(actor=ACTOR)
    delphi = Panel.objects.get()
    assert delphi.open_round.number == 2
    assert {(each.name[:16], each.user) for each in delphi.raters.all()} == {
        ("simulated-rater-", None)
    }
    assert not Visit.objects.filter(grade_source="panel").exists()
    administrator = seated(delphi, role="administrator")
    assert len(administrator.get(url("rate", delphi)).context["sitting"].remaining) >= 2
