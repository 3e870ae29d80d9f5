"""Sessions that end when idle, and after a fixed time however active they are."""

import threading
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends import db
from django.db import connection
from django.utils import timezone

from bcct_app.core.busy import Busy, without_waiting

SIGNED_IN_AT = "signed_in_at"
WORTH_A_WRITE = timedelta(seconds=10)


class SessionStore(db.SessionStore):
    deadline: datetime | None = None  # As stored. Django loads no session that is past it.

    def _get_session_from_db(self) -> Any:
        row = super()._get_session_from_db()  # type: ignore[misc]
        self.deadline = row and row.expire_date
        return row

    def save(self, must_create: bool = False) -> None:
        if SESSION_KEY in self:
            self.setdefault(SIGNED_IN_AT, timezone.now().isoformat())
        super().save(must_create)

    def delete(self, session_key: str | None = None) -> None:
        """During an import the browser loses its cookie at once, and the row goes afterwards."""
        key = session_key or self.session_key
        try:
            with without_waiting():
                super().delete(key)
        except Busy:
            threading.Thread(target=_delete_when_free, args=[key], daemon=True).start()

    def get_expiry_date(self, **kwargs: Any) -> datetime:
        return min(timezone.now() + timedelta(minutes=settings.IDLE_MINUTES), self.last_moment)

    @property
    def last_moment(self) -> datetime:
        began = self.get(SIGNED_IN_AT)
        start = datetime.fromisoformat(began) if began else timezone.now()
        return start + timedelta(seconds=settings.SESSION_COOKIE_AGE)

    def extend(self) -> None:
        """Count this moment as activity. If an import is being stored, a later moment will do."""
        deadline = self.get_expiry_date()
        if self.deadline and deadline - self.deadline > WORTH_A_WRITE:
            with suppress(Busy), without_waiting():
                self.model.objects.filter(pk=self.session_key).update(expire_date=deadline)
                self.deadline = deadline

    @property
    def seconds_left(self) -> int:
        return int(((self.deadline or self.get_expiry_date()) - timezone.now()).total_seconds())

    @property
    def can_extend(self) -> bool:
        return self.deadline is None or self.last_moment - self.deadline > WORTH_A_WRITE


def _delete_when_free(session_key: str) -> None:
    try:
        db.SessionStore().delete(session_key)
    finally:
        connection.close()
