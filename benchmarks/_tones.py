"""Rows of a table that has a column for each skin tone, and one for all."""

from collections.abc import Callable, Iterable, Sequence
from typing import Protocol, TypeVar

from benchmarks._report import print_table
from benchmarks._torsos import TONES, Conditions


class Drawn(Protocol):
    @property
    def conditions(self) -> Conditions: ...


T = TypeVar("T", bound=Drawn)


def row(name: str, trials: Sequence[T], cell: Callable[[Sequence[T]], str]) -> list[str]:
    groups = [[trial for trial in trials if trial.conditions.tone == tone] for tone in TONES]
    return [name, *map(cell, [*groups, trials])]


def count(name: str, trials: Sequence[T], holds: Callable[[T], bool]) -> list[str]:
    return row(name, trials, lambda group: f"{sum(map(holds, group))}/{len(group)}")


def print_by_tone(title: str, rows: Iterable[Sequence[str]]) -> None:
    print_table(f"{title}, on synthetic torsos, by skin tone", ["", *TONES, "All"], rows)
