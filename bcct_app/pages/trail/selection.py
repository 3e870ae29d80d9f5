"""Choosing events, and going through them newest first at the same speed however many there are."""

from collections.abc import Callable, Iterator
from datetime import date, datetime, time
from operator import itemgetter
from typing import Any

from django import forms
from django.db import connection
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from bcct_app.accounts.models import User
from bcct_app.audit import trail
from bcct_app.audit.models import Event, Inclusion
from bcct_app.audit.wording import SHOWN, action_for_her, action_in_words, actor_in_words
from bcct_app.core.forms import DateField, Form
from bcct_app.panels import blindness
from bcct_app.patients.history import ids_in_trail
from bcct_app.patients.models import Patient

Events = QuerySet[Event]

_IS_LIST = Q(patient=None, action__in=SHOWN)
_KINDS = {
    "no_lists": ("All but lists and searches", ~_IS_LIST),
    "files": ("Exports and downloads", Q(action__regex=trail.FILES)),
    "api": ("API calls", Q(action__startswith="api.")),
    "lists": ("Lists and searches", _IS_LIST),
}


class TrailFilter(Form):
    show = forms.ChoiceField(
        label="Show",
        choices=[("", "Everything"), *((kind, words) for kind, (words, _) in _KINDS.items())],
        required=False,
    )
    actor = forms.ChoiceField(label="Who", required=False)
    action = forms.ChoiceField(label="What", required=False)
    since = DateField(label="From", required=False)
    until = DateField(label="To", required=False)

    def __init__(self, data: Any, patient: Patient | None = None) -> None:
        super().__init__(data)
        self._offer("actor", "Anyone", actor_in_words)
        self._offer("action", "Anything", action_for_her if patient else action_in_words)
        if patient is None:  # No index serves it, so it would read the whole trail.
            del self.fields["show"]

    def _offer(self, column: str, blank: str, in_words: Callable[[str], str]) -> None:
        """Give the column's field a choice for each value that the trail holds."""
        choices = [(value, in_words(value)) for value in _distinct(column)]
        choices.sort(key=itemgetter(1))
        self.fields[column].choices = [("", blank), *choices]  # type: ignore[attr-defined]

    def clean(self) -> None:
        since, until = self.cleaned_data.get("since"), self.cleaned_data.get("until")
        if any(day and not 1900 < day.year < 9000 for day in (since, until)):
            raise forms.ValidationError("Give the year in full, like 2025.")
        if since and until and until < since:
            self.add_error("until", "The last day is before the first.")

    @property
    def chosen(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if value}

    def narrow(self, events: Events) -> Events:
        if not self.is_valid():
            return events.none()
        conditions = self.chosen
        since, until = conditions.pop("since", None), conditions.pop("until", None)
        if kind := conditions.pop("show", None):
            events = events.filter(_KINDS[kind][1])
        if since:
            conditions["at__gte"] = _moment(since, time.min)
        if until:
            conditions["at__lte"] = _moment(until, time.max)
        return events.filter(**conditions)


def chosen_events(reader: User, patient: Patient | None, form: TrailFilter) -> Events:
    """Those that the filter chose, of the whole trail or of one patient's."""
    among = trail.about(ids_in_trail(patient)) if patient else Event.objects.all()
    return blindness.without_own_viewings(reader, form.narrow(among))


def page(events: Events, size: int, after: Event | None = None) -> list[Event]:
    """A page starts from an event and not from a number, which would mean counting to it."""
    if after:
        events = events.filter(at__lte=after.at).exclude(at=after.at, pk__gte=after.pk)
    events = events.annotate(holds_many=Exists(Inclusion.objects.filter(event=OuterRef("pk"))))
    return list(events.select_related("detail").order_by("-at", "-pk")[:size])


def pages(events: Events, size: int) -> Iterator[list[Event]]:
    found = page(events, size)
    while found:
        yield found
        found = page(events, size, after=found[-1])


def _moment(day: date, clock: time) -> datetime:
    return timezone.make_aware(datetime.combine(day, clock))


def _distinct(column: str) -> list[str]:
    """Hop along the column's index from one value to the next. DISTINCT would read all of it."""
    with connection.cursor() as cursor:
        cursor.execute(
            f"""
            WITH RECURSIVE hop(value) AS (
                SELECT MIN({column}) FROM audit_event
                UNION ALL
                SELECT (SELECT MIN({column}) FROM audit_event WHERE {column} > value)
                FROM hop WHERE value IS NOT NULL
            )
            SELECT value FROM hop WHERE value IS NOT NULL
            """
        )
        return [value for (value,) in cursor]
