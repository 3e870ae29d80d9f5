"""Carrying over the audit trail's later events, so that a restore hides nobody's doings."""

import pickle
from collections.abc import Callable, Iterator
from typing import IO, NamedTuple
from uuid import UUID

from django.db.models import Exists, OuterRef

from bcct_app.audit import inclusions, trail
from bcct_app.audit.models import Detail, Event, Inclusion

# What says which event a row is. Its key does not: after a restore, keys are used again.
IDENTITY = ("at", "actor", "action", "subject", "patient", "other_patient")
# The beginnings of the actions that no restore takes back. None holds a patient's values.
STANDING = (
    *("user.", "two_factor.", "recovery_code", "invitation.", "key.", "group_rule."),
    *("backup.", "command.", "files."),
    *("patient.erased", "assessment.erased", "variable.deleted", "consent.refusal_kept"),
    *("rater.dropped_out", "rater.returned", "observer.dropped_out", "observer.returned"),
)
REASON = "This was done after the backup that has now been restored."
_AT_ONCE = 900


class Carried(NamedTuple):
    event: dict[str, object]
    detail: dict[str, object] | None
    held: list[UUID]  # The patients of a list or a file.


def fingerprint(event: Event) -> int:
    action = event.action.removesuffix(trail.TAKEN_BACK)
    return hash((event.at, event.actor, action, event.subject, event.patient, event.other_patient))


def began_with_one_of(fingerprints: set[int]) -> bool:
    """An installation keeps its first event through every upgrade, move and restore."""
    first = Event.objects.order_by("pk").first()
    return first is not None and fingerprint(first) in fingerprints


def set_aside(
    spool: IO[bytes], in_backup: set[int], *, also_stands: Callable[[Event], bool]
) -> None:
    """On disk, since a year of exports would not fit in memory."""
    every = Event.objects.order_by("pk").iterator()
    keys = [event.pk for event in every if fingerprint(event) not in in_backup]
    lists = Exists(Inclusion.objects.filter(event=OuterRef("pk")))
    events = Event.objects.select_related("detail").annotate(lists=lists).order_by("pk")
    for start in range(0, len(keys), _AT_ONCE):
        for event in events.filter(pk__in=keys[start : start + _AT_ONCE]):
            held = list(inclusions.held_by(event)) if event.lists else []
            pickle.dump(_carry(event, held, also_stands), spool)


def put_back(spool: IO[bytes]) -> int:
    """Returns how many there were."""
    count, batch = 0, trail.Batch()
    for carried in _load(spool):
        count += 1
        event = Event(**carried.event)
        batch.events.append(event)
        if carried.detail:
            batch.details.append(Detail(event=event, **carried.detail))
        if carried.held or len(batch.events) == _AT_ONCE:
            batch.save()
            batch = trail.Batch()
            inclusions.store(event, inclusions.number(carried.held))
    batch.save()
    return count


def _carry(event: Event, held: list[UUID], also_stands: Callable[[Event], bool]) -> Carried:
    """A change to a record loses its values: the record may be gone, and beyond any erasure."""
    columns = {name: getattr(event, name) for name in IDENTITY}
    if event.action.endswith(trail.TAKEN_BACK):
        return Carried(columns, None, held)
    if trail.is_reading(event.action) or event.action.startswith(STANDING):
        return Carried(columns, _detail_of(event), held)
    if not also_stands(event):
        columns["action"] = event.action + trail.TAKEN_BACK
    return Carried(columns, None, held)


def _detail_of(event: Event) -> dict[str, object] | None:
    if not hasattr(event, "detail"):
        return None
    return {name: getattr(event.detail, name) for name in ("before", "after", "reason")}


def _load(spool: IO[bytes]) -> Iterator[Carried]:
    end = spool.tell()
    spool.seek(0)
    while spool.tell() < end:
        yield pickle.load(spool)  # Safe: this process wrote the file, which has no name.
