"""The demonstration's panel, in its second round. Its raters and their answers are simulated."""

import random

from django.db import transaction

from bcct_app.audit import trail
from bcct_app.clinical.harris import GRADES, Grade
from bcct_app.panels import raters, rating, rounds, setup
from bcct_app.panels.models import Case, Panel
from bcct_app.patients.models import Visit
from bcct_app.photographs import consent
from bcct_app.photographs.models import Purpose

NAME = "Demonstration panel (simulated raters)"
SEED = 2005
RATERS = 6
SECOND_ROUND_RATERS = 4
# Every third case lies on the line between two grades, so that there is a second round to join.
BORDERLINE_EVERY = 3


@transaction.atomic
def prepare(*, actor: trail.Actor) -> None:
    """The simulated raters have no accounts, so nobody can sign in as one."""
    drawn = Visit.objects.visible_to(actor).filter(
        pk__in=consent.viewable(Purpose.REVIEW).values("visit")
    )
    visits = [visit for visit in drawn.exclude(grade="") if visit.standing.is_graded]
    if Panel.objects.exists() or not visits:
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
