"""How a stored value is given twice: as data, and in words."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import reduce
from typing import Any, NamedTuple

from django.db.models import Model
from django.utils import timezone
from django.utils.formats import date_format

from bcct_app.audit.wording import as_stored
from bcct_app.clinical.measures import MEASURES
from bcct_app.patients import variables, wording
from bcct_app.rights.copy.holdings import Holdings

_DIGITS = 5


class Cell(NamedTuple):
    data: Any
    words: str = ""  # Without any, it is left off the page.


Reader = Callable[[Any, Holdings], Cell]


class Column(NamedTuple):
    name: str  # In the JSON.
    label: str  # On the page.
    read: Reader
    fields: tuple[str, ...] = ()  # The stored fields that it accounts for.


@dataclass(frozen=True)
class Part:
    """The rows of one table."""

    name: str
    title: str
    lead: str
    model: type[Model]
    rows: Callable[[Holdings], Iterable[Any]]
    columns: Sequence[Column]
    left_out: Mapping[str, str] = field(default_factory=dict)  # Each field, with the reason.
    is_table: bool = True  # Or else it has so many columns that each row is a list.

    def cells(self, hers: Holdings) -> Iterator[list[Cell]]:
        for row in self.rows(hers):
            yield [column.read(row, hers) for column in self.columns]


def cell(value: Any) -> Cell:
    if value is None or value == "":
        return Cell(None)
    if isinstance(value, datetime):
        moment = timezone.localtime(value)
        return Cell(moment.isoformat(timespec="seconds"), date_format(moment, "j M Y, H:i"))
    if isinstance(value, date):
        return Cell(value.isoformat(), date_format(value))
    if isinstance(value, bool):
        return Cell(value, "Yes" if value else "No")
    return Cell(value, as_stored("", value, _DIGITS))


def plain(path: str, label: str, *, name: str = "") -> Column:
    """A field, or a field of a related row: "panel.name". A choice is worded by its label."""
    *relations, last = steps = path.split(".")

    def read(row: Model, hers: Holdings) -> Cell:
        owner = reduce(getattr, relations, row)
        found = cell(getattr(owner, last, None))
        if found.words and hasattr(owner, f"get_{last}_display"):
            return Cell(found.data, getattr(owner, f"get_{last}_display")())
        return found

    return Column(name or steps[0], label, read, (steps[0],))


def link(path: str, label: str, *, name: str = "") -> Column:
    """To a visit, an assessment or a photograph, unless that has moved to another patient."""
    steps = path.split(".")

    def read(row: Model, hers: Holdings) -> Cell:
        key = getattr(reduce(getattr, steps, row), "public_id", None)
        return Cell(key, hers.titles[key]) if key in hers.titles else Cell(None)

    return Column(name or steps[-1], label, read, (steps[0],))


def measure(name: str, label: str = "") -> Column:
    def read(row: Model, hers: Holdings) -> Cell:
        value = getattr(row, name)
        return Cell(value, "" if value is None else wording.in_words(name, value))

    return Column(name, label or f"{MEASURES[name].title} ({MEASURES[name].label})", read, (name,))


def values(name: str, label: str) -> Column:
    """Measures or grades, kept together by their names."""
    return Column(name, label, lambda row, hers: named_values(getattr(row, name)), (name,))


def named_values(found: Mapping[str, Any] | None) -> Cell:
    lines = [
        f"{wording.LABELS.get(name, name)}: {wording.in_words(name, value)}"
        for name, value in (found or {}).items()
    ]
    return Cell(found or {}, "\n".join(lines))


def _own_variables(row: Any, hers: Holdings) -> Cell:
    pairs = variables.in_words(row.variables, hers.variables)
    return Cell(row.variables or {}, "\n".join(f"{label}: {value}" for label, value in pairs))


def _landmarks(row: Any, hers: Holdings) -> Cell:
    if not row.landmarks:
        return Cell(None)
    marking = dict(row.landmarks)
    if marking.get("photograph") not in {str(key) for key in hers.titles}:
        marking.pop("photograph", None)  # It may have stayed in another patient's record.
    return Cell(marking, "Their positions are in data.json")


ID = Column("id", "", lambda row, hers: Cell(row.public_id), ("public_id",))
ENTERED = plain("created_at", "Entered")
OWN_VARIABLES = Column("variables", "Other details", _own_variables, ("variables",))
LANDMARKS = Column("landmarks", "Points on the photograph", _landmarks, ("landmarks",))
