"""Who is due, for the home page."""

from typing import NamedTuple

from bcct_app.accounts.models import User
from bcct_app.follow_up import presenters, register
from bcct_app.follow_up.models import Schedule
from bcct_app.follow_up.presenters import Line
from bcct_app.follow_up.rule import State
from bcct_app.patients import showing
from bcct_app.patients.models import Patient
from bcct_app.studies import worklist

SHOWN = 4  # Of each state.


class Group(NamedTuple):
    state: State
    name: str
    size: int
    lines: list[Line]


class Summary(NamedTuple):
    groups: list[Group]
    without_date: int


def who_is_due(user: User) -> Summary | None:
    """None if there is no schedule."""
    if not Schedule.objects.exists():
        return None
    found = register.waiting(user)
    unnamed = _read_blind_by(user)
    groups = []
    for state in (State.DUE, State.OVERDUE):
        waiting = register.in_order(found, state)
        named = [each for each in waiting if each.key not in unnamed]
        lines = presenters.lines(user, named[:SHOWN])
        groups.append(Group(state, presenters.name_of(state), len(waiting), lines))
    if shown := [line.patient for group in groups for line in group.lines]:
        showing.record_list(user, "follow_up.listed", shown)
    return Summary(groups, register.count_without_date(user))


def _read_blind_by(user: User) -> set[int]:
    """An observer passes the home page on the way to their queue."""
    queues = [each.observer.queue for each in worklist.open_to(user)]
    patients = Patient.objects.visible_to(user)
    queued = patients.filter(visits__photographs__queue_cases__queue__in=queues)
    return set(queued.values_list("pk", flat=True))
