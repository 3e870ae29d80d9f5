"""Which downloads are kept, and removing all the others."""

from contextlib import suppress

from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from bcct_app.accounts import users
from bcct_app.accounts.models import User
from bcct_app.core.busy import Busy, without_waiting
from bcct_app.core.staleness import fingerprint
from bcct_app.downloads.models import Download, folder, patients_beside
from bcct_app.jobs.models import UNFINISHED, Job, State
from bcct_app.patients import sync

# For each account. Its newest file stays, whatever its size.
MOST_FILES = 10
MOST_BYTES = 500_000_000


def access_of(user: User) -> str:
    """Changes with the account's roles and centres, and when a patient leaves those centres."""
    return fingerprint(users.access_of(user) | {"reach": sync.reach_of(user)})


def kept_for(user: User) -> list[Download]:
    """Those that are ready or being made, newest first. No other is shown or sent."""
    theirs = Download.objects.filter(user=user, job__state__in=[*UNFINISHED, State.SUCCEEDED])
    kept: list[Download] = []
    files = size = 0
    for download in theirs.select_related("job").order_by("-job"):
        if download.expires_at <= timezone.now() or download.access != access_of(user):
            continue
        if download.is_ready:
            files, size = files + 1, size + download.size
            if files > MOST_FILES or (files > 1 and size > MOST_BYTES):
                continue
        kept.append(download)
    return kept


def ready_for(user: User) -> list[Download]:
    made = [each for each in kept_for(user) if each.is_ready and each.path.exists()]
    return [each for each in made if not each.recipe.is_withheld()]


def sweep() -> None:
    """The files go first, since that needs neither room on the disk nor SQLite's write lock."""
    stored = set(Download.objects.values_list("pk", flat=True))
    kept = delete_unowned_files()
    if lapsed := stored - {each.pk for each in kept}:
        reason = "It waited too long, or what your account may see has changed. Ask for it again."
        with suppress(Busy), without_waiting():
            _discard(Download.objects.filter(pk__in=lapsed), reason)


def delete_unowned_files() -> list[Download]:
    """Returns the downloads that are kept."""
    # Listed before the rows are read. A file is begun only once its row and attempt are stored.
    files = set(folder().glob("*"))
    kept = []
    for user in User.objects.filter(pk__in=Download.objects.values("user")):
        kept += kept_for(user)
    owned = {each.path for each in kept if each.job.state != State.QUEUED}
    for path in files - owned - set(map(patients_beside, owned)):
        path.unlink(missing_ok=True)
    return kept


def discard_all(_erased: object = None) -> None:
    """No search could show that a file does not hold what is being erased, so every one goes."""
    reason = "Some data was erased or removed meanwhile, and the file may have held it. Ask again."
    _discard(Download.objects.all(), reason)


def lock() -> None:
    """Until this transaction ends, no other adds or removes a download.

    Or one could be asked for, and read a patient, between her erasure's start and its commit.
    SQLite has one writer anyway.
    """
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"LOCK TABLE {Download._meta.db_table} IN EXCLUSIVE MODE")


@transaction.atomic
def _discard(downloads: QuerySet[Download], reason: str) -> None:
    lock()
    unfinished = Job.objects.filter(download__in=downloads, state__in=UNFINISHED)
    unfinished.update(state=State.CANCELLED, message=reason, finished_at=timezone.now())
    downloads.delete()
    transaction.on_commit(delete_unowned_files, robust=True)
