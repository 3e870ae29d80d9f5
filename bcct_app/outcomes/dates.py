"""A range of dates, of surgery or of visits."""

from dataclasses import dataclass
from datetime import date
from typing import Self

from django.utils import formats


@dataclass(frozen=True)
class DateRange:
    """Both ends are included. With neither, it is no limit at all, and is false."""

    first: date | None = None
    last: date | None = None

    @classmethod
    def of_year(cls, year: int) -> Self:
        return cls(date(year, 1, 1), date(year, 12, 31))

    def __bool__(self) -> bool:
        return bool(self.first or self.last)

    @property
    def ends(self) -> tuple[date, date]:
        return self.first or date.min, self.last or date.max

    @property
    def is_backwards(self) -> bool:
        first, last = self.ends
        return first > last

    def holds(self, day: date | None) -> bool:
        if day is None:
            return not self
        return (not self.first or self.first <= day) and (not self.last or day <= self.last)

    def ends_before(self, day: date) -> bool:
        return self.last is not None and day > self.last

    def within(self, other: "DateRange") -> "DateRange":
        """The days that are in both."""
        firsts = filter(None, (self.first, other.first))
        lasts = filter(None, (self.last, other.last))
        return DateRange(max(firsts, default=None), min(lasts, default=None))

    def __str__(self) -> str:
        """As it follows "operated on" or "seen"."""
        if self.first and self == self.of_year(self.first.year):
            return f"in {self.first.year}"
        first, last = (formats.date_format(day, "j M Y") for day in self.ends)
        if not self.last:
            return f"from {first} onwards"
        if not self.first:
            return f"up to and including {last}"
        return f"from {first} to {last} inclusive"


ANY_DATE = DateRange()
