"""Telling other systems what has changed since a moment, with nothing missed.

A row is stamped before its transaction commits: half a minute before, in a large import. Whoever
looked in between did not see it, and would never ask for so early a time again. So each stamp is
kept with a time taken after its commit, and counts as new until then.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from bcct_app.audit.models import Event
from bcct_app.audit.trail import Actor
from bcct_app.core.busy import Busy, without_waiting
from bcct_app.core.models import Conflict
from bcct_app.core.staleness import fingerprint
from bcct_app.patients.models import Assessment, Patient, Removal, Stamp, Term

# Paging through a list, like making a backup, takes a while.
LONGEST_LOOK = timedelta(hours=1)


class Departure(NamedTuple):
    """A patient, with all her assessments, or one assessment, and the centre that it is leaving."""

    record: Patient | Assessment
    centre: Term


def stamp() -> datetime:
    """The time to leave in a patient's or an assessment's `updated_at`, in this transaction."""
    now = timezone.now()
    Stamp.objects.create(at=now)
    transaction.on_commit(settle, robust=True)
    return now


def settle() -> None:
    """Workers call it too, for a process that died, or found an import, just after its commit."""
    if committed := list(Stamp.objects.filter(committed_by=None).values_list("pk", flat=True)):
        with suppress(Busy), without_waiting():
            Stamp.objects.filter(pk__in=committed).update(committed_by=timezone.now())


def since(moment: datetime) -> Q:
    """Every row whose last change someone who looked at this moment may not have seen."""
    require_continuity(moment)
    unseen = Stamp.objects.filter(Q(committed_by__gte=moment) | Q(committed_by=None))
    late = unseen.filter(at__lt=moment).values_list("at", flat=True)
    return Q(updated_at__gte=moment) | Q(updated_at__in=list(late))


def require_continuity(moment: datetime) -> None:
    """What a restore took back is in no list of changes, so whoever saw it has to start again."""
    restores = Event.objects.filter(action="backup.restored", at__gte=moment)
    for made_at in restores.values_list("detail__after__made_at", flat=True):
        if datetime.fromisoformat(made_at) - LONGEST_LOOK <= moment:
            raise Conflict(
                "A backup has been restored since that time, and later changes were taken back. "
                "Discard your copy and fetch everything again."
            )


def note_removal(
    records: Iterable[Patient | Assessment], cause: Removal.Cause, into: Patient | None = None
) -> None:
    """Call it in the transaction that deletes them."""
    now = stamp()
    centre_keys = dict(Term.objects.filter(kind=Term.Kind.CENTRE).values_list("pk", "key"))
    Removal.objects.bulk_create(
        Removal(
            public_id=record.public_id,
            kind=str(record._meta.model_name),
            cause=cause,
            merged_into=into.public_id if into else None,
            centre_key=centre_keys.get(_patient_of(record).centre_id or 0, ""),
            updated_at=now,
        )
        for record in records
    )


def note_departures(departures: Sequence[Departure], now: datetime) -> None:
    """Call it in the transaction that moves them, with its stamp."""
    if not departures:
        return
    leaving = list(departures)
    left = {record.pk: centre for record, centre in departures if isinstance(record, Patient)}
    theirs = Assessment.objects.unscoped().filter(visit__patient__in=left).select_related("visit")
    leaving += [Departure(each, left[each.visit.patient_id]) for each in theirs]
    Removal.objects.bulk_create(
        Removal(
            public_id=record.public_id,
            kind=str(record._meta.model_name),
            cause=Removal.Cause.LEFT_CENTRE,
            centre_key=centre.key,
            updated_at=now,
        )
        for record, centre in leaving
    )


def removals(actor: Actor) -> QuerySet[Removal]:
    """The records that are gone as far as this actor can tell, each of them once."""
    if not actor.limited_to:
        return Removal.objects.exclude(cause=Removal.Cause.LEFT_CENTRE)
    theirs, same = _from_centres_of(actor), Q(public_id=OuterRef("public_id"))
    # One that left may have come back, or gone only as far as another of these centres.
    return theirs.filter(
        ~Exists(theirs.filter(same, pk__gt=OuterRef("pk"))),
        ~Exists(Patient.objects.visible_to(actor).filter(same)),
        ~Exists(Assessment.objects.visible_to(actor).filter(same)),
    )


def reach_of(actor: Actor) -> str:
    """Changes whenever a record may have passed out of the actor's reach. Empty with no limit."""
    if not actor.limited_to:
        return ""
    departures = _from_centres_of(actor).filter(cause=Removal.Cause.LEFT_CENTRE).count()
    return fingerprint({"centres": sorted(actor.limited_to), "departures": departures})


def _from_centres_of(actor: Actor) -> QuerySet[Removal]:
    return Removal.objects.filter(centre_key__in=[Term.key_for(name) for name in actor.limited_to])


def _patient_of(record: Patient | Assessment) -> Patient:
    return record if isinstance(record, Patient) else record.visit.patient
