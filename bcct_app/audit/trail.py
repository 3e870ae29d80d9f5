"""Writing and reading the trail."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, Protocol
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from bcct_app.audit import backlog, inclusions
from bcct_app.audit.models import Detail, Event
from bcct_app.core.busy import Busy, without_waiting
from bcct_app.core.models import Public
from bcct_app.core.rows import PLAIN, Rows

# How the action of a reading ends. Any other is taken for a change.
_TAKEN = ("downloaded", "exported")
_SEEN = (
    *("viewed", "viewed_for_review", "visits_compared", "previewed"),
    *("read", "listed", "searched", "mentioned"),
)
_READINGS = rf"\.({'|'.join(_TAKEN + _SEEN)})$|^api\."
FILES = rf"\.({'|'.join(_TAKEN)})$"
TAKEN_BACK = ".taken_back"  # Ends the action of a change that a restore has undone.
_ONE_SITTING = timedelta(minutes=5)
_AT_ONCE = 900

_gathered: ContextVar[list[UUID] | None] = ContextVar("gathered", default=None)


class Actor(Protocol):
    """A user, an API key or a command."""

    @property
    def actor_name(self) -> str:
        """Its kind and its name, which never changes: "user:ana", "key:pacs"."""

    @property
    def limited_to(self) -> Collection[str]:
        """The names of the centres whose patients it may reach. With none, it reaches everyone."""


@dataclass(frozen=True)
class Named:
    """An actor with no limit. To keep an account's or a key's, use `accounts.actors.find`."""

    actor_name: str
    limited_to = ()


ANONYMOUS = Named("anonymous:")


@dataclass
class Batch:
    """Events that wait to be saved together, so that a large write makes few queries."""

    at: datetime = field(default_factory=timezone.now)
    rows: Rows = PLAIN
    events: list[Event] = field(default_factory=list)
    details: list[Detail] = field(default_factory=list)

    def save(self) -> None:
        self.rows.insert(self.events)
        self.rows.insert(self.details)


def record(
    *,
    actor: Actor,
    action: str,
    subject: Public | None = None,
    patient: Public | None = None,
    other_patient: Public | None = None,
    before: Mapping[str, Any] | None = None,
    after: Mapping[str, Any] | None = None,
    reason: str = "",
    batch: Batch | None = None,
) -> Event:
    """Call this inside the write's transaction. Name the patient whose values the detail holds."""
    pending = batch or Batch()
    event = pending.rows.build(
        Event,
        at=pending.at,
        actor=actor.actor_name,
        action=action,
        subject=subject.public_id if subject else None,
        patient=patient.public_id if patient else None,
        other_patient=other_patient.public_id if other_patient else None,
    )
    pending.events.append(event)
    if before or after or reason:
        sides = {"before": dict(before or {}), "after": dict(after or {})}
        pending.details.append(pending.rows.build(Detail, event=event, reason=reason, **sides))
    if batch is None:
        pending.save()
    return event


def record_read(
    *,
    actor: Actor,
    action: str,
    subject: Public | None = None,
    patient: Public | None = None,
    after: Mapping[str, Any] | None = None,
    read: Iterable[UUID] = (),
) -> None:
    """Record a reading, without making the reader wait for a long import.

    `read` has the public id of each patient whom a list or a file held, for her own trail.
    Erasure does not reach the backlog, so `after` must hold nothing of a patient's.
    """
    reading = backlog.Reading(
        at=timezone.now(),
        actor=actor.actor_name,
        action=action,
        subject=subject.public_id if subject else None,
        patient=patient.public_id if patient else None,
        after=dict(after or {}),
        read=list(read),
    )
    if (gathered := _gathered.get()) is not None:
        gathered += filter(None, [reading.patient, *reading.read])
    try:
        with without_waiting():
            _store(reading)
    except Busy:
        backlog.keep(reading)


def record_view(actor: Actor, patient: Public, action: str = "patient.viewed") -> None:
    """Record that a page about her was shown."""
    record_read(actor=actor, action=action, subject=patient, patient=patient)


def record_now_and_then(*, actor: Actor, action: str, patient: UUID) -> None:
    """For a part of a page that is fetched again and again. One event stands for a few minutes."""
    recent = Event.objects.filter(at__gt=timezone.now() - _ONE_SITTING)
    same = recent.filter(actor=actor.actor_name, action=action)
    if not same.filter(pk__in=inclusions.holding([patient]).values("event")).exists():
        record_read(actor=actor, action=action, read=[patient])


@contextmanager
def gathering() -> Iterator[list[UUID]]:
    """Collect the patients of the readings recorded meanwhile, for a file that is fetched later."""
    gathered: list[UUID] = []
    token = _gathered.set(gathered)
    try:
        yield gathered
    finally:
        _gathered.reset(token)


def catch_up() -> None:
    """Store the readings that found the database busy, under their own times, if it is free."""
    if not (files := backlog.files()):
        return
    with suppress(Busy):
        with without_waiting(), transaction.atomic():
            for each in backlog.load_readings(files):
                # A crash may have come between storing it and removing its file.
                same = Event.objects.filter(at=each.at, actor=each.actor, action=each.action)
                if not same.filter(subject=each.subject).exists():
                    _store(each)
        for file in files:
            file.unlink(missing_ok=True)


def _store(reading: backlog.Reading) -> None:
    numbers = inclusions.number(reading.read)  # First, so that the write lock is held briefly.
    # A lone event is one statement, which is atomic as it is.
    with transaction.atomic() if reading.after or numbers else nullcontext():
        event = Event.objects.create(
            at=reading.at,
            actor=reading.actor,
            action=reading.action,
            subject=reading.subject,
            patient=reading.patient,
        )
        if reading.after:
            Detail.objects.create(event=event, after=reading.after)
        inclusions.store(event, numbers)


def about(ids: Collection[UUID]) -> QuerySet[Event]:
    """Every event that concerns these patients or records, lists and files too, newest first."""
    parts = [naming(ids).order_by().values("pk"), inclusions.holding(ids).values("event")]
    for move in Event.objects.filter(patient__in=ids, other_patient__isnull=False):
        if move.action.endswith(".moved"):
            parts += _before(move)
    # With OR in place of UNION, PostgreSQL would read every event.
    return Event.objects.filter(pk__in=parts[0].union(*parts[1:], all=True)).order_by("-pk")


def _before(move: Event) -> list[QuerySet[Any, Any]]:
    """The keys of the events that gave out something of hers while it was another patient's."""
    earlier = Event.objects.filter(subject=move.subject, at__lte=move.at)
    if move.action != "assessment.moved":
        return [earlier.values("pk")]
    arrival = earlier.filter(action=move.action).exclude(pk=move.pk).order_by("at").last()
    since = arrival.at if arrival else earlier.earliest("at").at
    # There are several if the record that had it was merged meanwhile.
    owners = {move.other_patient, *earlier.filter(at__gte=since).values_list("patient", flat=True)}
    had_it = [each for each in owners if each and each != move.patient]
    files = {"at__range": (since, move.at), "action__regex": FILES}
    of_event = {f"event__{name}": value for name, value in files.items()}
    return [
        Event.objects.filter(subject__in=had_it, **files).values("pk"),
        inclusions.holding(had_it).filter(**of_event).values("event"),
    ]


def naming(ids: Collection[UUID]) -> QuerySet[Event]:
    """As `about`, less the lists and files of many patients. Only these can hold her values."""
    concerned = Q(subject__in=ids) | Q(patient__in=ids) | Q(other_patient__in=ids)
    return Event.objects.filter(concerned).order_by("-pk")


def changes(ids: Collection[UUID]) -> QuerySet[Event]:
    """As `naming`, less the events that only looked."""
    return naming(ids).exclude(action__regex=_READINGS)


def readings(ids: Collection[UUID]) -> QuerySet[Event]:
    """As `about`, but only the events that looked."""
    return about(ids).filter(action__regex=_READINGS)


def is_reading(action: str) -> bool:
    return re.search(_READINGS, action) is not None


def forget(ids: Collection[UUID]) -> None:
    """Leave the events whole, but no longer about anyone."""
    Detail.objects.filter(event__in=naming(ids).values("pk")).delete()


def holding(name: str) -> QuerySet[Detail]:
    """The details that have a value of this name."""
    return Detail.objects.filter(Q(before__has_key=name) | Q(after__has_key=name))


def forget_value(name: str) -> None:
    """Erase one value from every detail, and leave the rest of each as it was written."""
    keys = list(holding(name).values_list("pk", flat=True))
    for start in range(0, len(keys), _AT_ONCE):
        chunk = Detail.objects.filter(pk__in=keys[start : start + _AT_ONCE])
        details = list(chunk.select_for_update())
        for detail in details:
            detail.before.pop(name, None)
            detail.after.pop(name, None)
        chunk.delete()  # A trigger refuses any update.
        Detail.objects.bulk_create(details)
