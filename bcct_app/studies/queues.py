"""Setting a queue up, choosing its photographs, and ending it."""

import math
import random
from collections.abc import Iterable
from typing import Any

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from bcct_app.accounts.seats import revoke_links
from bcct_app.audit import trail
from bcct_app.core.models import Conflict
from bcct_app.patients.actions.locks import lock_patients_where
from bcct_app.patients.cleaners import clean_name
from bcct_app.patients.models import Visit
from bcct_app.photographs import consent
from bcct_app.photographs.models import MarkedPhotograph, Photograph, Purpose, View
from bcct_app.studies import dealing
from bcct_app.studies.locks import lock_open_queue
from bcct_app.studies.models import MOST_CASES, Case, Queue

SETTINGS = ("name", "shows_proposals", "repeat_percent", "scale", "scale_cm")


def readable_photographs() -> QuerySet[Photograph]:
    """Those that can be measured, and that an observer from another hospital may see."""
    return consent.viewable(Purpose.REVIEW).filter(view=View.FRONT)


@transaction.atomic
def create_queue(*, actor: trail.Actor, name: str, **settings: Any) -> Queue:
    """It takes any of SETTINGS. They never change, so that all its readings are made alike."""
    queue = Queue(name=clean_name(name), **settings)
    queue.clean_fields()
    try:
        with transaction.atomic():
            queue.save()
    except IntegrityError:
        raise Conflict({"name": "Another queue has that name. Choose a different one."}) from None
    after = {setting: getattr(queue, setting) for setting in SETTINGS}
    trail.record(actor=actor, action="queue.created", subject=queue, after=after)
    return queue


@transaction.atomic
def add_visits(*, actor: trail.Actor, queue: Queue, visits: QuerySet[Visit]) -> list[Case]:
    """One photograph of each. A visit that the queue has, or that has none, is passed over."""
    queue = lock_open_queue(queue)
    lock_patients_where(visits__in=visits)
    photographs = _one_of_each(visits.exclude(photographs__queue_cases__queue=queue))
    total = queue.cases.count() + len(photographs)
    if total > MOST_CASES:
        raise ValidationError(f"A queue holds at most {MOST_CASES:,} photographs. Split them up.")

    random.SystemRandom().shuffle(photographs)
    repeated = queue.cases.filter(is_repeated=True).count()
    to_repeat = math.ceil(total * queue.repeat_percent / 100) - repeated
    cases = Case.objects.bulk_create(
        Case(queue=queue, photograph=photograph, is_repeated=number < to_repeat)
        for number, photograph in enumerate(photographs)
    )
    dealing.deal(queue, list(queue.observers.all()))
    _audit_cases(actor, "photograph.put_in_queue", cases)
    return cases


@transaction.atomic
def remove_cases(*, actor: trail.Actor, queue: Queue, cases: QuerySet[Case]) -> None:
    """Only unread ones: dropping those that observers disagree on would flatter the agreement."""
    queue = lock_open_queue(queue)
    leaving = queue.cases.filter(pk__in=cases)
    lock_patients_where(visits__photographs__queue_cases__in=leaving)
    if leaving.filter(readings__read_at__isnull=False).exists():
        raise Conflict("One of these has just been read, so it has to stay. Choose them again.")
    _audit_cases(actor, "photograph.taken_from_queue", leaving.select_related("photograph__visit"))
    leaving.delete()


@transaction.atomic
def close_queue(*, actor: trail.Actor, queue: Queue) -> None:
    """For good: its report is then open to any data manager who was reading it."""
    queue = lock_open_queue(queue)
    revoke_links(actor, queue.observers.all())
    queue.closed_at = timezone.now()
    queue.save()
    trail.record(actor=actor, action="queue.closed", subject=queue)


@transaction.atomic
def delete_queue(*, actor: trail.Actor, queue: Queue) -> None:
    queue = lock_open_queue(queue)
    if queue.has_begun:
        raise Conflict("An observer has begun this queue, so it cannot be deleted. Close it.")
    revoke_links(actor, queue.observers.all())
    trail.record(actor=actor, action="queue.deleted", subject=queue, before={"name": queue.name})
    queue.delete()


def audit_case(
    actor: trail.Actor, action: str, case: Case, batch: trail.Batch | None = None
) -> None:
    """An event in the patient's history."""
    visit = case.photograph.visit
    trail.record(
        actor=actor,
        action=action,
        subject=case.photograph,
        patient=visit.patient,
        after={"queue": case.queue.name, "visit": visit.title},
        batch=batch,
    )


def _audit_cases(actor: trail.Actor, action: str, cases: Iterable[Case]) -> None:
    batch = trail.Batch()
    for case in cases:
        audit_case(actor, action, case, batch)
    batch.save()


def _one_of_each(visits: QuerySet[Visit]) -> list[Photograph]:
    """Of a visit's several takes, the one that has been measured, or else the latest."""
    markings = MarkedPhotograph.objects.unscoped().filter(assessment__withdrawn_at=None)
    takes = readable_photographs().filter(visit__in=visits).select_related("visit__patient")
    takes = takes.alias(is_marked=Exists(markings.filter(photograph=OuterRef("pk"))))
    best = {take.visit_id: take for take in takes.order_by("is_marked", "pk")}
    return list(best.values())
