"""The choice of dates: a whole year at one tap, or any range, of surgery or of visits."""

import re
from dataclasses import replace
from typing import Any

from django.db.models import Max, Min
from django.http import QueryDict

from bcct_app.audit.trail import Actor
from bcct_app.core.forms import DateField
from bcct_app.outcomes.dates import DateRange
from bcct_app.outcomes.subset import Subset
from bcct_app.outcomes.subset_form import SubsetForm, choice_field
from bcct_app.patients.models import Patient, Visit

KINDS = {"operated": "Operated on in {year}", "seen": "Seen in {year}"}
_YEAR = re.compile(r"(operated|seen)-([1-9][0-9]{3})")


def _day_field(label: str) -> DateField:
    invalid = f"{label} must be a date, like 2024-12-31."
    return DateField(label=label, required=False, error_messages={"invalid": invalid})


class DatedForm(SubsetForm):
    year = choice_field("Year")
    operated_from = _day_field("Operated on from")
    operated_to = _day_field("Operated on until")
    seen_from = _day_field("Seen from")
    seen_to = _day_field("Seen until")

    def __init__(self, query: QueryDict, actor: Actor) -> None:
        super().__init__(query, actor)
        self.offer("year", _year_choices(actor, self.data.get("year", "")))

    def clean(self) -> None:
        for kind in KINDS:
            if self._typed_range(kind).is_backwards:
                self.add_error(f"{kind}_to", "The last day is before the first. Check both dates.")
            elif self._chosen_range(kind).is_backwards:
                self.add_error(
                    "year", "The dates are outside that year. Choose all years, or clear them."
                )

    @property
    def subset(self) -> Subset:
        return replace(super().subset, operated=self._chosen_range("operated"))

    @property
    def seen(self) -> DateRange:
        return self._chosen_range("seen")

    def _typed_range(self, kind: str) -> DateRange:
        data = self.cleaned_data
        return DateRange(data.get(f"{kind}_from"), data.get(f"{kind}_to"))

    def _chosen_range(self, kind: str) -> DateRange:
        """The typed dates, within the chosen year."""
        typed = self._typed_range(kind)
        if year := _year_in(self.cleaned_data.get("year", ""), kind):
            return typed.within(DateRange.of_year(year))
        return typed


def _year_choices(actor: Actor, chosen: str) -> list[Any]:
    """Newest first. A bookmarked year stays on offer, though nobody may be left in it."""
    spans = {
        "operated": Patient.objects.visible_to(actor).aggregate(
            first=Min("surgery_date"), last=Max("surgery_date")
        ),
        "seen": Visit.objects.visible_to(actor).aggregate(first=Min("date"), last=Max("date")),
    }
    choices: list[Any] = [("", "All years")]
    for kind, heading in (("operated", "By date of surgery"), ("seen", "By date of visit")):
        years: set[int] = set()
        if spans[kind]["first"]:
            years.update(range(spans[kind]["first"].year, spans[kind]["last"].year + 1))
        if year := _year_in(chosen, kind):
            years.add(year)
        newest_first = sorted(years, reverse=True)
        options = [(f"{kind}-{year}", KINDS[kind].format(year=year)) for year in newest_first]
        if options:
            choices.append((heading, options))
    return choices


def _year_in(choice: str, kind: str) -> int | None:
    found = _YEAR.fullmatch(choice)
    return int(found[2]) if found and found[1] == kind else None
