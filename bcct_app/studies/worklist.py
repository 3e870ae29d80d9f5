"""Where an observer stands in their queue, and what they may open."""

from dataclasses import dataclass
from functools import cached_property
from uuid import UUID

from django.db.models import Exists, OuterRef

from bcct_app.accounts.models import User
from bcct_app.accounts.seats import links_of
from bcct_app.studies.models import Observer, Reading, ReadingQuerySet
from bcct_app.studies.queues import readable_photographs


@dataclass(frozen=True)
class Worklist:
    """Consent is asked afresh for each one of these, so make one for each request."""

    observer: Observer

    @property
    def is_open(self) -> bool:
        return not (self.observer.left_at or self.observer.queue.closed_at)

    @property
    def standing(self) -> str:
        user = self.observer.user
        if self.observer.left_at:
            return "Dropped out"
        if user is None:
            return "Needs a new link" if self._needs_link() else "Has not used their link"
        if not user.is_active:
            return "Account switched off"
        if not self.done:
            return "Not started"
        if not self.remaining:
            return "Finished"
        return "Reading" if self.is_open else "Did not finish"

    def _needs_link(self) -> bool:
        link = links_of(Observer.objects.filter(pk=self.observer.pk)).working()
        return self.is_open and not link.exists()

    @cached_property
    def done(self) -> int:
        return self.observer.readings.done().count()

    @cached_property
    def remaining(self) -> int:
        return self._with_consent().pending().count()

    @property
    def total(self) -> int:
        return self.done + self.remaining

    @cached_property
    def next(self) -> Reading | None:
        return self._shown().pending().order_by("place").first()

    @cached_property
    def previous(self) -> Reading | None:
        """The only one that they may go back to. Any other could be the first of a repeat."""
        latest = self.observer.readings.done().order_by("-read_at").values("pk")[:1]
        return self._shown().filter(pk__in=latest).first()

    def find(self, public_id: UUID) -> Reading | None:
        """One that they have opened and not saved, or the previous one."""
        reading = self._shown().filter(public_id=public_id, opened_at__isnull=False).first()
        if reading and reading.read_at and reading != self.previous:
            return None
        return reading

    def _shown(self) -> ReadingQuerySet:
        if not self.is_open:
            return self.observer.readings.none()
        return self._with_consent().select_related("case__photograph")

    def _with_consent(self) -> ReadingQuerySet:
        readable = readable_photographs().filter(pk=OuterRef("case__photograph"))
        return self.observer.readings.filter(Exists(readable))


def open_to(user: User) -> list[Worklist]:
    seats = user.observer_seats.filter(left_at=None, queue__closed_at=None)
    return [Worklist(seat) for seat in seats.select_related("queue")]
