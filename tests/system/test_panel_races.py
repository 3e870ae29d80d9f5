"""Raters and data managers who really act at once, on each database."""

import json

SCRIPT = """
import json, threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from bcct_app.core.models import Conflict
from bcct_app.panels import finishing, rating, rounds
from bcct_app.patients.actions.erasure import erase_patient
from tests.factories import ACTOR
from tests.panels.factories import panel, visit

def together(writes):
    start = threading.Barrier(len(writes))
    def attempt(write):
        Panel.objects.count()  # Connect first.
        start.wait()
        try:
            write()
        except Conflict:
            return False
        return True
    with ThreadPoolExecutor(len(writes)) as pool:
        return list(pool.map(attempt, writes))

def ratings(delphi):
    values = {"round": delphi.open_round, "case": delphi.cases.get(), "answers": {"grade": "good"}}
    seats = delphi.raters.all()
    return [partial(rating.save_rating, actor=ACTOR, rater=seat, **values) for seat in seats]

for number in range(3):
    delphi = panel(visit(f"P{number}"), seats=10, fewest_ratings=4)
    closing = [partial(rounds.close_round, actor=ACTOR, round=delphi.open_round)] * 2
    saving = ratings(delphi)
    outcomes = together(saving[:5] + closing + saving[5:])
    previewed = finishing.fingerprint(finishing.changes(delphi))
    finish = partial(finishing.finish_panel, actor=ACTOR, panel=delphi, previewed=previewed)
    print(json.dumps({
        "closed": sum(outcomes[5:7]),
        "accepted": sum(outcomes[:5] + outcomes[7:]),
        "stored": Rating.objects.filter(case__panel=delphi).count(),
        "agreed": bool(delphi.cases.get().agreed_in),
        "finished": sum(together([finish] * 3)),
    }))

    hers = visit(f"E{number}")
    erasing = partial(erase_patient, actor=ACTOR, patient=hers.patient)
    doomed = panel(hers, seats=6)
    assert together([*ratings(doomed), erasing])[-1]
    assert not Rating.objects.filter(round__panel=doomed).exists()
"""


def test_a_round_closes_once_and_counts_exactly_the_ratings_that_it_accepted(either_database):
    trials = [json.loads(line) for line in either_database.python(SCRIPT).splitlines()]
    assert len(trials) == 3
    for trial in trials:
        assert trial["closed"] == trial["finished"] == 1
        assert trial["stored"] == trial["accepted"]
        assert trial["agreed"] == (trial["accepted"] >= 4)
