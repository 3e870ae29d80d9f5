"""Telling other systems what has changed since a moment, with nothing missed.

A row is stamped before its transaction commits: half a minute before, in a large import. Whoever
looked in between did not see it, and would never ask for so early a time again. So each stamp is
kept with a time taken after its commit, and counts as new until then.
"""

from collections.abc import Iterable
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from bcct_app.audit.models import Event
from bcct_app.core.models import Conflict
from bcct_app.patients.models import Assessment, Patient, Removal, Stamp

# Paging through a list, like making a backup, takes a while.
LONGEST_LOOK = timedelta(hours=1)


def stamp() -> datetime:
    """The time to leave in a patient's or an assessment's `updated_at`, in this transaction."""
    now = timezone.now()
    Stamp.objects.create(at=now)
    transaction.on_commit(settle, robust=True)
    return now


def settle() -> None:
    """Workers call it too, for a process that died just after its commit."""
    if committed := list(Stamp.objects.filter(committed_by=None).values_list("pk", flat=True)):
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
    Removal.objects.bulk_create(
        Removal(
            public_id=record.public_id,
            kind=str(record._meta.model_name),
            cause=cause,
            merged_into=into.public_id if into else None,
            updated_at=now,
        )
        for record in records
    )
