"""The demonstration's panels. Their raters and their answers are simulated."""

import random
from statistics import fmean

from django.db import transaction
from django.db.models import QuerySet

from bcct_app.audit import trail
from bcct_app.clinical.change import CHANGES
from bcct_app.clinical.harris import GRADES, Grade
from bcct_app.panels import finishing, raters, rating, rounds, setup
from bcct_app.panels.models import Case, Panel
from bcct_app.patients.models import Visit
from bcct_app.photographs import consent
from bcct_app.photographs.models import Purpose

NAME = "Demonstration panel (simulated raters)"
CHANGE_NAME = "Demonstration change panel (simulated raters)"
SEED = 2005
RATERS = 6
SECOND_ROUND_RATERS = 4
# Every third case lies on the line between two grades, so that there is a second round to join.
BORDERLINE_EVERY = 3
CM_A_STEP = 0.8  # Of retraction, from no change to mild and from mild to marked. Invented.


@transaction.atomic
def prepare(*, actor: trail.Actor) -> None:
    """The simulated raters have no accounts, so nobody can sign in as one."""
    if Panel.objects.exists():
        return
    viewable = consent.viewable(Purpose.REVIEW).values("visit")
    drawn = Visit.objects.visible_to(actor).filter(pk__in=viewable)
    _finished_change_panel(actor, drawn)
    _panel_in_round_two(actor, drawn)


def _panel_in_round_two(actor: trail.Actor, drawn: QuerySet[Visit]) -> None:
    visits = [visit for visit in drawn.exclude(grade="") if visit.standing.is_graded]
    if not visits:
        return
    chance = random.Random(SEED)
    panel = setup.create_panel(actor=actor, name=NAME, visits=visits, most_rounds=3)
    names = [f"simulated-rater-{number}" for number in range(1, RATERS + 1)]
    seats = [raters.add_rater(actor=actor, panel=panel, name=name) for name in names]

    for number, answering in (1, seats), (2, seats[:SECOND_ROUND_RATERS]):
        current = rounds.open_round(actor=actor, panel=panel, number=number)
        for place, case in enumerate(panel.cases.undecided().order_by("visit_id")):
            is_borderline = number == 1 and place % BORDERLINE_EVERY == 0
            for turn, seat in enumerate(chance.sample(answering, len(answering))):
                answers = _answers(case, chance, turn % 2 == 1 if is_borderline else None)
                who = trail.Named(f"demo:{seat.name}")
                rating.save_rating(actor=who, rater=seat, round=current, case=case, answers=answers)
        if number == 1:
            rounds.close_round(actor=actor, round=current)


def _finished_change_panel(actor: trail.Actor, drawn: QuerySet[Visit]) -> None:
    baselines = drawn.filter(label="baseline")
    visits = list(drawn.filter(label="year 1", patient__in=baselines.values("patient")))
    if not visits:
        return
    chance = random.Random(SEED)
    panel = setup.create_panel(
        actor=actor, name=CHANGE_NAME, visits=visits, baseline_label="baseline"
    )
    names = [f"simulated-rater-{number}" for number in range(1, panel.fewest_ratings + 1)]
    seats = [raters.add_rater(actor=actor, panel=panel, name=name) for name in names]
    current = rounds.open_round(actor=actor, panel=panel, number=1)
    for case in panel.cases.order_by("visit_id"):
        assert case.baseline
        growth = _retraction(case.visit) - _retraction(case.baseline)
        for seat in seats:
            rank = min(max(int(chance.gauss(growth, 0.2) / CM_A_STEP), 0), 2)
            who, answers = trail.Named(f"demo:{seat.name}"), {"change": CHANGES[rank].value}
            rating.save_rating(actor=who, rater=seat, round=current, case=case, answers=answers)
    rounds.close_round(actor=actor, round=current)
    finishing.finish_panel(actor=actor, panel=panel, previewed=finishing.fingerprint([]))


def _retraction(visit: Visit) -> float:
    return fmean(each.measures["bra"] for each in visit.assessments.all())


def _answers(case: Case, chance: random.Random, dissents: bool | None) -> dict[str, str]:
    def near(value: float) -> str:
        return GRADES[min(max(round(chance.gauss(value, 0.45)), 0), 3)].value

    rank = Grade(case.visit.grade).rank
    measures = next((each.measures for each in case.visit.assessments.all()), {})
    scores = {name: near(measures.get(name, rank)) for name in ("scar", "colour")}
    if dissents is None:
        return {"grade": near(rank), **scores}
    neighbour = rank + 1 if rank < 2 else rank - 1
    return {"grade": GRADES[neighbour if dissents else rank].value, **scores}
