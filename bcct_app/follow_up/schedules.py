"""Setting and removing schedules, and keeping them with their studies."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction

from bcct_app.audit import trail
from bcct_app.core.models import Conflict
from bcct_app.follow_up import time_points
from bcct_app.follow_up.models import Schedule
from bcct_app.follow_up.rule import Start
from bcct_app.patients.models import Term

USUAL_TIME_POINTS = "1, 3 and 5 years"
USUAL_WINDOW = 3
WIDEST_WINDOW = 12


@transaction.atomic
def add_schedule(
    *,
    actor: trail.Actor,
    study: Term | None = None,
    points: str = USUAL_TIME_POINTS,
    start: str = Start.RADIOTHERAPY,
    window_months: int = USUAL_WINDOW,
) -> Schedule:
    """With no study, it is the unit's."""
    if study and not Term.objects.select_for_update().filter(pk=study.pk, kind=Term.Kind.STUDY):
        raise Conflict({"study": "That study has just been merged or removed. Choose again."})
    schedule = Schedule(study=study)
    _fill(schedule, points, start, window_months)
    try:
        with transaction.atomic():
            schedule.save()
    except IntegrityError:
        raise Conflict({"study": "It has a schedule already. Change that one instead."}) from None
    trail.record(actor=actor, action="schedule.added", subject=schedule, after=_values(schedule))
    return schedule


@transaction.atomic
def change_schedule(
    *,
    actor: trail.Actor,
    schedule: Schedule,
    revision: int,
    points: str,
    start: str,
    window_months: int,
) -> None:
    schedule = _lock(schedule)
    schedule.require_revision(revision)
    before = _values(schedule)
    _fill(schedule, points, start, window_months)
    _save_change(actor, schedule, before)


@transaction.atomic
def remove_schedule(*, actor: trail.Actor, schedule: Schedule) -> None:
    schedule = _lock(schedule)
    trail.record(actor=actor, action="schedule.removed", subject=schedule, before=_values(schedule))
    schedule.delete()


def follow_merge(actor: trail.Actor, duplicate: Term, into: Term) -> None:
    """Two spellings of a study are one study, which can have only one schedule."""
    locked = Schedule.objects.select_for_update()
    leaving, kept = locked.filter(study=duplicate).first(), locked.filter(study=into).first()
    if leaving is None:
        return
    if kept is None:
        before = _values(leaving)
        leaving.study = into
        _save_change(actor, leaving, before)
    elif kept.plan == leaving.plan:
        remove_schedule(actor=actor, schedule=leaving)
    else:
        raise Conflict(
            f"“{duplicate}” and “{into}” have different follow-up schedules. "
            "Remove the wrong one first, under Follow-up schedules in the admin panel."
        )


def of_term(term: Term) -> list[Schedule]:
    return list(Schedule.objects.filter(study=term))


def _lock(schedule: Schedule) -> Schedule:
    current = Schedule.objects.select_for_update().filter(pk=schedule.pk).first()
    if current is None:
        raise Conflict("This schedule has just been removed. Look at the schedules again.")
    return current


def _fill(schedule: Schedule, points: str, start: str, window_months: int) -> None:
    try:
        schedule.months = time_points.parse(points)
    except ValidationError as fault:
        raise ValidationError({"points": fault.messages}) from fault
    if not 1 <= window_months <= WIDEST_WINDOW:
        raise ValidationError({"window_months": f"Give a window of 1 to {WIDEST_WINDOW} months."})
    schedule.start, schedule.window_months = Start(start), window_months


def _save_change(actor: trail.Actor, schedule: Schedule, before: dict[str, Any]) -> None:
    after = _values(schedule)
    if after != before:
        schedule.save_revision()
        trail.record(
            actor=actor, action="schedule.changed", subject=schedule, before=before, after=after
        )


def _values(schedule: Schedule) -> dict[str, Any]:
    return {
        "study": str(schedule.study or ""),
        "months": schedule.months,
        "counted_from": schedule.start,
        "window_in_months": schedule.window_months,
    }
