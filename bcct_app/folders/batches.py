"""A batch's short life. Nothing is stored without one, so deleting it stops whoever is sending."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from bcct_app.audit.trail import Actor
from bcct_app.folders.models import Batch
from bcct_app.patients.models import Patient
from bcct_app.photographs.models import Photograph, Purpose

KEPT_FOR = timedelta(days=1)


class Gone(Exception):
    def __str__(self) -> str:
        return (
            "This has stopped, because a patient has been erased, or the folder was forgotten or "
            "chosen over a day ago. Take any erased patient's files out of it, and start again."
        )


def key_for(*facts: object) -> str:
    """Stands for a name, which cannot be read back from it."""
    return salted_hmac(__name__, ascii(facts), algorithm="sha256").hexdigest()[:24]


def of(actor: Actor) -> QuerySet[Batch]:
    return Batch.objects.filter(owner=actor.actor_name, created_at__gt=timezone.now() - KEPT_FOR)


def start(actor: Actor) -> Batch:
    discard_old()
    return Batch.objects.create(owner=actor.actor_name)


@contextmanager
def passing(actor: Actor) -> Iterator[Batch]:
    """For a command, which has nothing to remember afterwards."""
    batch = start(actor)
    try:
        yield batch
    finally:
        discard(Batch.objects.filter(pk=batch.pk))


def resume_or_start(actor: Actor, keys: Collection[str]) -> Batch:
    """A folder is the same if most of its files are, so that no other takes on its consent."""
    for batch in of(actor).order_by("-pk"):
        if 2 * len(set(keys).intersection(batch.keys)) > len(keys):
            return batch
    return start(actor)


def lock(batch: Batch) -> None:
    if not Batch.objects.filter(pk=batch.pk).select_for_update().values_list("pk"):
        raise Gone


def note_stored(batch: Batch, key: str, photograph: Photograph, purpose: Purpose) -> None:
    batch.stored.update_or_create(key=key, defaults={"photograph": photograph, "purpose": purpose})


def discard(batches: QuerySet[Batch]) -> None:
    if not batches.exists():
        return  # Every worker asks every few seconds, and need not wait to write.
    with transaction.atomic():
        # Locked first, or a file that is being stored could add a row that the cascade misses.
        keys = list(batches.order_by("pk").select_for_update().values_list("pk", flat=True))
        Batch.objects.filter(pk__in=keys).delete()


def discard_old() -> None:
    discard(Batch.objects.filter(created_at__lte=timezone.now() - KEPT_FOR))


def discard_all(erased: Patient) -> None:
    """With no names kept, nothing can tell which folders hold her."""
    discard(Batch.objects.all())
