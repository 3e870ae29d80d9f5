"""Whom a list or a file held, at one bit for each patient.

An event for each patient would add some 20 MB with every export of 50,000. This adds 800 short
rows, and finding her events reads only the rows of her own block.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TypeVar
from uuid import UUID

from django.db.models import F, Q, QuerySet
from django.db.models.lookups import GreaterThan

from bcct_app.audit.models import Event, Inclusion, Number

BLOCK = 63  # The bits of a database's integer, less its sign. Stored rows depend on it.
_AT_ONCE = 900

Item = TypeVar("Item")


def number(ids: Iterable[UUID]) -> list[int]:
    """Their numbers, in no order. An id that has none is given the next."""
    numbers: list[int] = []
    for some in _chunks(list(dict.fromkeys(ids))):
        theirs = Number.objects.filter(public_id__in=some)
        found = list(theirs.values_list("pk", flat=True))
        if len(found) < len(some):
            # Sorted, so that two readers who number the same patients cannot deadlock.
            new = sorted(set(some).difference(theirs.values_list("public_id", flat=True)))
            rows = [Number(public_id=each) for each in new]
            Number.objects.bulk_create(rows, ignore_conflicts=True)
            found = list(theirs.values_list("pk", flat=True))
        numbers += found
    return numbers


def store(event: Event, numbers: Iterable[int]) -> None:
    Inclusion.objects.bulk_create(
        Inclusion(event=event, block=block, bits=bits) for block, bits in _pack(numbers).items()
    )


def holding(ids: Collection[UUID]) -> QuerySet[Inclusion]:
    numbers = Number.objects.filter(public_id__in=ids).values_list("pk", flat=True)
    holds_one = Q(pk__in=[])
    for block, bits in _pack(numbers).items():
        holds_one |= Q(GreaterThan(F("bits").bitand(bits), 0), block=block)
    return Inclusion.objects.filter(holds_one)


def held_by(event: Event) -> Iterator[UUID]:
    numbers = []
    for block, bits in event.inclusions.order_by("block").values_list("block", "bits"):
        numbers += [block * BLOCK + place for place in range(BLOCK) if bits >> place & 1]
    for some in _chunks(numbers):
        yield from Number.objects.filter(pk__in=some).values_list("public_id", flat=True)


def _pack(numbers: Iterable[int]) -> dict[int, int]:
    blocks: dict[int, int] = defaultdict(int)
    for each in numbers:
        block, place = divmod(each, BLOCK)
        blocks[block] |= 1 << place
    return blocks


def _chunks(items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    for start in range(0, len(items), _AT_ONCE):
        yield items[start : start + _AT_ONCE]
