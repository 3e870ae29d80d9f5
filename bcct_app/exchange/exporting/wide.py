"""A row for each patient, with a group of columns for each visit."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count
from statistics import fmean

from django.core.exceptions import ValidationError

from bcct_app.exchange.exporting.columns import CONVENTIONS, NUMBER, is_of_patient
from bcct_app.patients.fields import FlatRecord, Values
from bcct_app.tables.labelled import Column
from bcct_app.tables.limits import MOST_COLUMNS

# A visit's label where that tells it from her others, and otherwise its number among them.
Group = str | int
_LONGEST_STEM = len("predicted_grade")  # Only an own variable's name is ever cut short.


def widen(
    columns: Sequence[Column],
    patients: Iterable[Sequence[Values]],
    *,
    label_in: str,
    longest_name: int,
) -> tuple[list[Column], Iterator[FlatRecord]]:
    """Each patient comes as a row for each visit, whose label is in the column `label_in`.

    `patients` is read twice: now for the columns, and again as the rows are asked for.
    """
    filled = {"patient_id", *CONVENTIONS}
    numbers: dict[Group, list[int]] = defaultdict(list)  # Which of her visits each member is.
    held: dict[Group, set[str]] = defaultdict(set)
    for visits in patients:
        filled.update(visits[0])
        for group, row in _by_group(visits, label_in).items():
            numbers[group].append(row[NUMBER])
            held[group].update(row)

    hers = [each for each in columns if is_of_patient(each.name) and each.name in filled]
    repeated = [each for each in columns if not is_of_patient(each.name)]
    held = {group: held[group] for group in _in_order(numbers)}
    cells = [(group, each) for group in held for each in repeated if each.name in held[group]]
    _check_width(len(hers) + len(cells))
    suffixes = _suffixes(numbers, held, longest_name - _LONGEST_STEM - 1)
    names = _names(cells, suffixes, {each.name for each in hers}, longest_name)

    def rows() -> Iterator[FlatRecord]:
        for visits in patients:
            wide = {each.name: visits[0].get(each.name) for each in hers}
            for group, row in _by_group(visits, label_in).items():
                for name, value in row.items():
                    if (group, name) in names:
                        wide[names[group, name]] = value
            yield wide

    groups = [
        replace(each, name=names[group, each.name], label=f"{each.label}, {_title(group)}")
        for group, each in cells
    ]
    return [*hers, *groups], rows()


def _by_group(rows: Sequence[Values], label_in: str) -> dict[Group, Values]:
    visits = [row for row in rows if NUMBER in row]
    uses = Counter(row.get(label_in) for row in visits)
    by_group = {}
    for row in visits:
        label = row.get(label_in)
        by_group[label if label and uses[label] == 1 else row[NUMBER]] = row
    return by_group


def _in_order(numbers: Mapping[Group, Sequence[int]]) -> list[Group]:
    """Labels in the order in which they tend to come, and then numbers."""

    def place(group: Group) -> tuple[bool, float, str]:
        padded = re.sub(r"\d+", lambda digits: digits[0].zfill(6), str(group))  # 2 before 10.
        return isinstance(group, int), fmean(numbers[group]), padded

    return sorted(numbers, key=place)


def _check_width(width: int) -> None:
    """Within this limit, every edition of Stata opens the file, and so does our importer."""
    if width > MOST_COLUMNS:
        fault = (
            f"A row for each patient would need {width:,} columns, and the limit is "
            f"{MOST_COLUMNS:,}. Choose a row for each visit, or merge visit labels that mean "
            "the same."
        )
        raise ValidationError({"rows": fault})


def _suffixes(
    numbers: Mapping[Group, Sequence[int]], groups: Collection[Group], longest: int
) -> dict[Group, str]:
    """A label that gives no name of its own becomes `label_1`, `label_2` and so on."""
    labels = [group for group in groups if isinstance(group, str)]
    suffixes: dict[Group, str] = {}
    # Where two labels give one name, the commoner has it.
    for label in sorted(labels, key=lambda label: -len(numbers[label])):
        slug = _slug(label)
        is_reserved = re.fullmatch(r"(label|other)_\d+", slug)
        if 0 < len(slug) <= longest and not is_reserved and slug not in suffixes.values():
            suffixes[label] = slug
    # Her second visit must not pass for the one that the unit labels "Visit 2".
    labels_are_numbers = any(re.fullmatch(r"visit_\d+", each) for each in suffixes.values())
    word = "other" if labels_are_numbers else "visit"
    spare = count(1)
    for group in groups:
        if isinstance(group, int):
            suffixes[group] = f"{word}_{group}"
        elif group not in suffixes:
            suffixes[group] = f"label_{next(spare)}"
    return suffixes


def _slug(label: str) -> str:
    """Empty if the label has letters or digits with no plain form."""
    parts = unicodedata.normalize("NFKD", label.casefold())
    plain = "".join(each for each in parts if not unicodedata.combining(each))
    slug = re.sub(r"[\W_]+", "_", plain).strip("_")
    return slug if slug.isascii() else ""


def _names(
    cells: Sequence[tuple[Group, Column]],
    suffixes: Mapping[Group, str],
    taken: set[str],
    longest: int,
) -> dict[tuple[Group, str], str]:
    """A column has one stem in all its groups: its name, unless that is too long or clashes."""
    groups_of = defaultdict(list)
    for group, column in cells:
        groups_of[column.name].append(group)
    names: dict[tuple[Group, str], str] = {}
    for name, groups in groups_of.items():
        room = longest - 1 - max(len(suffixes[group]) for group in groups)
        for stem in _stems(name, room):
            tried = {(group, name): f"{stem}_{suffixes[group]}" for group in groups}
            if taken.isdisjoint(tried.values()):
                break
        names |= tried
        taken.update(tried.values())
    return names


def _stems(name: str, room: int) -> Iterator[str]:
    yield name[:room].rstrip("_")
    for number in count(2):
        yield f"{name[: room - len(str(number))]}{number}"


def _title(group: Group) -> str:
    return f"her visit {group}" if isinstance(group, int) else group
