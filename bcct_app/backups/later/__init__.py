"""What came later than a backup, and must outlast its restore.

Each part is read from the database that is about to be replaced, and applied to the restored one,
in the restore's own transaction. What a part learns about a record that this backup lacks stays
in the database too, since the next backup to be restored may hold that record.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import IO

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import OperationalError

from bcct_app.audit import trail
from bcct_app.backups.later import events, seats, sides
from bcct_app.backups.later.accounts import Accounts
from bcct_app.backups.later.consents import Refusals
from bcct_app.backups.later.erasures import Erasures
from bcct_app.backups.later.links import Links
from bcct_app.backups.later.misfiled import Misfiled
from bcct_app.backups.later.sign_on import SignOn

Kept = dict[str, int]  # How many of each thing, by a label for the person who restores.


class Later:
    def __init__(self, in_backup: set[int], spool: IO[bytes]) -> None:
        self.misfiled = Misfiled(in_backup)
        self.erasures = Erasures()
        self.refusals = Refusals()
        self.accounts = Accounts()
        self.links = Links()
        self.sign_on = SignOn()
        self.changes = sides.changes_in_trail()
        self.spool = spool
        events.set_aside(spool, in_backup, also_stands=self._stands)

    def apply(self, actor: trail.Actor) -> Kept:
        both = sides.Sides(present=self.changes, backup=sides.changes_in_trail())
        carried = events.put_back(self.spool)  # Only now, for it makes the two trails one.
        return {
            **self.misfiled.apply(actor),  # First, or it could be erased with the wrong patient.
            **self.erasures.apply(actor, others=self.misfiled.stuck),
            **self.refusals.apply(actor),
            **self.accounts.apply(actor, both),
            **self.links.apply(actor, both),
            **self.sign_on.apply(actor, both),
            **seats.apply(actor),
            "Later events in the audit trail": carried,
        }

    def _stands(self, event: events.Event) -> bool:
        return self.erasures.explains(event) or self.refusals.explains(event)


@contextmanager
def read(backups_events: Iterable[events.Event]) -> Iterator[Later | None]:
    """None if the backup is of another installation, about which this one knows nothing."""
    in_backup = {events.fingerprint(each) for each in backups_events}
    if not events.began_with_one_of(in_backup):
        yield None
        return
    with TemporaryFile(dir=settings.DATA_DIR) as spool:
        with explaining_faults():
            known = Later(in_backup, spool)
        yield known


@contextmanager
def explaining_faults() -> Iterator[None]:
    """Or the backup would get the blame, and every other one would be tried in vain."""
    try:
        yield
    except (OSError, OperationalError):
        raise  # A full disk or a lost connection, which have their own words.
    except Exception as error:
        raise ValidationError(
            "What has happened here since the backup cannot be kept, so nothing was restored. "
            "Restore into a new data folder and database, and repeat the erasures and withdrawals "
            'by hand. See "The database is damaged" in docs/restoring.md.\n'
            f"The cause was {error!r}."
        ) from error
