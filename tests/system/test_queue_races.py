"""Observers and a data manager who really act at once, on each database."""

import json

SCRIPT = """
import json, threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from bcct_app.patients.actions.erasure import erase_patient
from bcct_app.studies import reading
from tests.factories import ACTOR
from tests.studies.factories import add, marking, queue, seated, visit

def together(writes):
    start = threading.Barrier(len(writes))
    def attempt(write):
        Queue.objects.count()  # Connect first.
        start.wait()
        try:
            write()
        except reading.Gone:
            return False
        return True
    with ThreadPoolExecutor(len(writes)) as pool:
        return list(pool.map(attempt, writes))

def saving(observer, lbc):
    return partial(reading.save_reading, reading=reading.open_next(observer), marking=marking(lbc))

for number in range(2):
    hers = visit(f"P{number}")
    made = queue(hers)
    ana, ben = (seated(made, name).observer for name in ("ana", "ben"))
    adding = partial(add, made, visit(f"L{number}"))
    saved = together([saving(ana, 1), saving(ana, 3), saving(ben, 2), adding])
    anas = ana.readings.done().get()
    print(json.dumps({
        "saved": [sum(saved[:2]), *saved[2:]],
        "assessments": hers.assessments.count(),
        "agrees": anas.assessment.lbc == anas.measures["lbc"],
        "readings": Reading.objects.filter(case__queue=made).count(),
    }))

    erasing = partial(erase_patient, actor=ACTOR, patient=Patient.objects.latest("pk"))
    assert together([saving(ana, 1), saving(ben, 2), erasing])[-1]
    assert not Patient.objects.filter(identifier=f"L{number}").exists()
"""


def test_one_of_two_tabs_is_saved_and_an_erased_patient_stays_erased(either_database):
    trials = [json.loads(line) for line in either_database.python(SCRIPT).splitlines()]
    expected = {"saved": [1, True, True], "assessments": 2, "agrees": True, "readings": 4}
    assert trials == [expected] * 2
