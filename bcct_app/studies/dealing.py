"""Giving each observer the queue's photographs in an order of their own."""

import random

from django.db.models import Max

from bcct_app.patients.actions.locks import lock_patients_where
from bcct_app.studies.models import Case, Observer, Queue, Reading

# The least share of what remains that lies between a photograph and its repeat, so that the first
# marking is forgotten.
REPEAT_GAP = 0.25

_chance = random.SystemRandom()


def deal(queue: Queue, observers: list[Observer]) -> None:
    """Shuffle all that they have not opened. Left at the end, new photographs would stand out as
    later visits. The caller holds the queue's lock."""
    lock_patients_where(visits__photographs__queue_cases__queue=queue)
    cases = list(queue.cases.all())
    for observer in observers:
        observer.readings.filter(opened_at=None).delete()
        opened = set(observer.readings.values_list("case", "is_repeat"))
        last_place = observer.readings.aggregate(last=Max("place"))["last"] or 0
        to_come = [
            Reading(observer=observer, case=case, is_repeat=is_repeat)
            for case, is_repeat in _shuffled(cases)
            if (case.pk, is_repeat) not in opened
        ]
        for place, reading in enumerate(to_come, last_place + 1):
            reading.place = place
        Reading.objects.bulk_create(to_come)


def _shuffled(cases: list[Case]) -> list[tuple[Case, bool]]:
    """Each showing of a case, and whether it is the repeat."""
    lots = {}
    for case in cases:
        if case.is_repeated:
            earlier, later = sorted(_chance.uniform(0, 1 - REPEAT_GAP) for _ in range(2))
            lots[case, False], lots[case, True] = earlier, later + REPEAT_GAP
        else:
            lots[case, False] = _chance.random()
    return sorted(lots, key=lots.__getitem__)
