"""A schedule's time points as people write them, such as "6 months, 1, 3 and 5 years"."""

import re
from collections.abc import Sequence

from django.core.exceptions import ValidationError

from bcct_app.clinical.measures import listed

MOST_POINTS = 30
MOST_YEARS = 30

_MONTHS_IN = {
    **dict.fromkeys(("m", "mo", "mos", "mth", "mths", "month", "months"), 1),
    **dict.fromkeys(("y", "yr", "yrs", "year", "years"), 12),
}
_WORD = re.compile(r"[0-9]+|[^0-9\s,;&/]+")
# Where a comma is the decimal mark, "1,5 years" is 18 months. "1,3,5" can only be a list.
_FRACTION = re.compile(r"[0-9]*\.[0-9]+|(?<![0-9,])[0-9]+,5(?![0-9]|,[0-9])")
_WAY_OUT = "Write whole months or years, like 6 months, 1, 3 and 5 years."


def parse(text: str) -> list[int]:
    """In months. A number takes the next unit that follows it."""
    if fraction := _FRACTION.search(text):
        raise ValidationError(
            f"“{fraction[0]}” looks like a fraction. Write part of a year in months, like "
            "18 months, and put a space after each comma."
        )
    months: list[int] = []
    numbers: list[int] = []
    for word in _WORD.findall(text.lower().strip().removesuffix(".")):
        if word.isascii() and word.isdigit():
            numbers.append(int(word))
        elif word in _MONTHS_IN and numbers:
            months += [number * _MONTHS_IN[word] for number in numbers]
            numbers = []
        elif word != "and":
            raise ValidationError(f"“{word}” is not understood there. {_WAY_OUT}")
    if numbers or not months:
        raise ValidationError(f"Each number needs months or years after it. {_WAY_OUT}")
    if months != sorted(set(months)):  # "6, 1 and 3 years" has lost a unit.
        raise ValidationError(f"Give each time point once, the earliest first. {_WAY_OUT}")
    if months[0] < 1 or months[-1] > 12 * MOST_YEARS:
        raise ValidationError(f"A time point must be from 1 month to {MOST_YEARS} years.")
    if len(months) > MOST_POINTS:
        raise ValidationError(f"Give at most {MOST_POINTS} time points.")
    return months


def in_words(months: Sequence[int]) -> str:
    """As `parse` reads it. Neighbours in one unit share its name."""
    counted = [_counted(each) for each in months]
    words = []
    for place, (number, unit) in enumerate(counted, 1):
        if place < len(counted) and counted[place][1] == unit:
            words.append(str(number))
        else:
            words.append(f"{number} {unit}" if number == 1 else f"{number} {unit}s")
    return listed(words)


def _counted(months: int) -> tuple[int, str]:
    years, rest = divmod(months, 12)
    return (months, "month") if rest or not years else (years, "year")
