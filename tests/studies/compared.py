"""Synthetic queues that have been read, with each observer's LBC for each patient."""

from django.urls import reverse

from bcct_app.studies import reading
from tests.factories import model
from tests.studies import factories as studies

PROPOSED = {"origin": "proposal"}


def read_queue(visits=None, repeats=None, **observers):
    """Each observer has a list, in the order of P0, P1…: an LBC, a marking or None.

    A shorter list leaves the rest unread. LBC alone grades them, with steps at 1, 2 and 3 cm.
    """
    model(position=0)
    count = max(map(len, observers.values()))
    visits = visits or [studies.visit(f"P{number}") for number in range(count)]
    queue = studies.queue(*visits, repeat_percent=100 if repeats else 0)
    seats = {name: studies.seated(queue, name).observer for name in observers}
    for is_repeat, answers in ((False, observers), (True, repeats or {})):
        for name, given in answers.items():
            for visit, answer in zip(visits, given, strict=False):
                theirs = seats[name].readings.filter(is_repeat=is_repeat)
                answer_with(theirs.get(case__photograph__visit=visit), answer)
    return queue


def answer_with(pending, answer):
    """Out of the observer's shuffled order, so that a test can say who has read what."""
    pending.opened_at = pending.created_at
    pending.save()
    marking = studies.marking(answer) if isinstance(answer, int | float) else answer
    reading.save_reading(reading=pending, marking=marking)


def case_of(queue, patient_id="P0"):
    return queue.cases.get(photograph__visit__patient__identifier=patient_id)


def address(queue, rest=""):
    return reverse("queue_agreement", args=[queue.public_id]) + rest


def case_address(queue, patient_id="P0"):
    return address(queue, f"cases/{case_of(queue, patient_id).public_id}/")
