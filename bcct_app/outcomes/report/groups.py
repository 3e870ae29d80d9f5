"""Groups of patients. A number in a table is always the size of a group, and links to it."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from bcct_app.clinical import intervals
from bcct_app.clinical.agreement import Estimate
from bcct_app.clinical.harris import GRADES, Grade
from bcct_app.outcomes.counting import REASONS, Result
from bcct_app.reports.blocks import Block, Cell, Link, Spread, Table, Text

SMALL_GROUP = 30  # Below this, the interval of a share near a half is over 33 points wide.
SMALL_NOTE = f"† Fewer than {SMALL_GROUP} graded patients: this share may be largely chance."


@dataclass(frozen=True)
class Group:
    address: str  # Of the list of patients, up to the key.
    key: str  # It starts with its section's name.
    name: str
    results: Sequence[Result]

    def __len__(self) -> int:
        return len(self.results)

    def part(self, key: str, name: str, holds: Callable[[Result], object]) -> "Group":
        return self._part(key, name, list(filter(holds, self.results)))

    def _part(self, key: str, name: str, chosen: Sequence[Result]) -> "Group":
        return Group(self.address, f"{self.key}.{key}", f"{self.name}: {name}", chosen)

    @property
    def figure(self) -> Cell:
        return self.shown_as(f"{len(self):,}")

    @property
    def url(self) -> str:
        """Of the list of its patients, if it has any."""
        return self.address + self.key if self.results else ""

    def shown_as(self, text: str) -> Cell:
        return Figure(text, self.url, self) if self.results else text

    def out_of(self, whole: "Group") -> Cell:
        if not whole:
            return "–"
        return self.shown_as(f"{len(self):,} of {len(whole):,} ({percent(len(self) / len(whole))})")

    @property
    def in_words(self) -> str:
        share = share_text(self.acceptable.share_of(self.graded))
        return f"{len(self.acceptable):,} of {len(self.graded):,} Excellent or Good, {share}"

    @property
    def is_small(self) -> bool:
        return 0 < len(self.graded) < SMALL_GROUP

    def share_of(self, whole: "Group") -> Estimate:
        return intervals.share(len(self), len(whole))

    @cached_property
    def undated(self) -> int:
        """How many are counted at a visit whose time since surgery is not known."""
        return sum(1 for each in self.results if each.visit and each.visit.months is None)

    @cached_property
    def graded(self) -> "Group":
        return self._part("graded", "graded", [each for each in self.results if each.grade])

    @cached_property
    def missing(self) -> "Group":
        return self._part("missing", "missing", [each for each in self.results if each.missing])

    @cached_property
    def by_grade(self) -> list["Group"]:
        members = defaultdict(list)
        for result in self.results:
            members[result.grade].append(result)
        return [self._part(grade, grade.label, members[grade]) for grade in GRADES]

    def with_grade(self, grade: Grade) -> "Group":
        return self.by_grade[grade.rank]

    def missing_for(self, reason: str) -> "Group":
        return self.part(reason, f"with {REASONS[reason]}", lambda each: each.missing == reason)

    @cached_property
    def acceptable(self) -> "Group":
        chosen = [each for each in self.results if each.is_acceptable]
        return self._part("acceptable", "Excellent or Good", chosen)

    @cached_property
    def opined(self) -> "Group":
        return self.part("opined", "gave her opinion", lambda each: each.opinion)

    @cached_property
    def content(self) -> "Group":
        name = "Excellent or Good in her own opinion"
        return self.part("content", name, lambda each: each.opinion and each.opinion.is_acceptable)

    @cached_property
    def reoperated(self) -> "Group":
        chosen = [each for each in self.results if each.was_reoperated]
        return self._part("reoperated", "revision or mastectomy", chosen)

    @property
    def revised(self) -> "Group":
        chosen = [each for each in self.reoperated.results if each.was_revised]
        return self._part("revised", "revision", chosen)

    @property
    def removed(self) -> "Group":
        chosen = [each for each in self.reoperated.results if each.had_mastectomy]
        return self._part("removed", "mastectomy", chosen)

    @cached_property
    def known(self) -> "Group":
        """Those whose result is known if a revision or a mastectomy is taken for a bad one."""
        chosen = [each for each in self.results if each.is_known]
        return self._part("known", "graded, or operated on again", chosen)

    @property
    def untroubled_share(self) -> Estimate:
        """With nobody graded, only bad results could be known."""
        return self.untroubled.share_of(self.known) if self.graded else Estimate()

    @cached_property
    def untroubled(self) -> "Group":
        chosen = [each for each in self.acceptable.results if not each.was_reoperated]
        return self.acceptable._part("untroubled", "no revision or mastectomy", chosen)


@dataclass(frozen=True)
class Figure(Link):
    group: Group


Rows = Sequence[tuple[str, Group]]  # Each under a short name.


def tables(heading: str, groups: Rows) -> Iterator[Block]:
    """The grades never stand without the later operations, which hold the worst results."""
    yield _grades(heading, groups)
    if any(group.is_small for _, group in groups):
        yield Text(SMALL_NOTE, "warning")
    yield _operations(heading, groups)


def _grades(heading: str, groups: Rows) -> Table:
    header = [heading, "Patients", "Missing", "Graded", *GRADES, ""]
    header.append("Excellent or Good (95% interval)")
    rows: list[list[Cell]] = [[name, *_grade_cells(group)] for name, group in groups]
    if not any(group.opined for _, group in groups):
        return Table("Grades", header, rows, widths=(66, 45, 41, 40, 49, 35, 35, 31, 47, 92))
    header.append("Her own opinion: Excellent or Good")
    for row, (_, group) in zip(rows, groups, strict=True):
        row.append(group.content.out_of(group.opined))
    return Table("Grades", header, rows, widths=(60, 45, 41, 40, 49, 32, 26, 29, 38, 67, 54))


def _operations(heading: str, groups: Rows) -> Table:
    header = [heading, "Revision", "Mastectomy", "Either", "Share of patients (95% interval)"]
    header += [
        "Graded, or due and had either",
        "Excellent or Good with neither",
        "Share of those (95% interval)",
    ]
    rows: list[list[Cell]] = [
        [
            name,
            group.revised.figure,
            group.removed.figure,
            group.reoperated.figure,
            share_text(group.reoperated.share_of(group)),
            group.known.figure,
            group.untroubled.figure,
            share_text(group.untroubled_share),
        ]
        for name, group in groups
    ]
    return Table("Later operations", header, rows, widths=(66, 46, 62, 36, 88, 46, 50, 92))


def reasons(groups: Rows) -> Iterator[Table]:
    met = {each.missing for _, group in groups for each in group.missing.results}
    rows: list[list[Cell]] = [
        [f"With {text}", *(group.missing.missing_for(reason).figure for _, group in groups)]
        for reason, text in REASONS.items()
        if reason in met
    ]
    if rows:
        header, widths = ["Reason", *(name for name, _ in groups)], [4, *[1] * len(groups)]
        yield Table("Why patients are missing", header, rows, widths=widths)


def shares(caption: str, rows: dict[str, tuple[Group, Group]]) -> Table:
    """Each row is a part and its whole."""
    cells: list[list[Cell]] = [
        [name, part.figure, whole.figure, share_text(part.share_of(whole))]
        for name, (part, whole) in rows.items()
    ]
    return Table(
        caption, ["", "Patients", "Out of", "Share (95% interval)"], cells, widths=(6, 1.2, 1, 3)
    )


def share_text(estimate: Estimate) -> str:
    return with_interval(estimate, percent)


def with_interval(estimate: Estimate, show: Callable[[float], str], unit: str = "") -> str:
    if math.isnan(estimate.value):
        return "–"
    if math.isnan(estimate.low):
        return f"{show(estimate.value)}{unit} (no interval)"
    return f"{show(estimate.value)}{unit} ({show(estimate.low)} to {show(estimate.high)})"


def percent(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    if 0 < share < 0.01:
        return "<1%"
    return ">99%" if 0.99 < share < 1 else f"{math.floor(100 * share + 0.5 + 1e-9)}%"


def points(difference: float) -> str:
    return signed(100 * difference, 1)


def signed(value: float, decimals: int) -> str:
    return f"{value:z.{decimals}f}".replace("-", "−")


def _grade_cells(group: Group) -> Iterator[Cell]:
    counts, share = group.by_grade, group.acceptable.share_of(group.graded)
    yield from (each.figure for each in (group, group.missing, group.graded, *counts))
    yield Spread([*map(len, counts)], 100 * share.low, 100 * share.high)
    text = share_text(share)
    if group.is_small:
        text += " †"
    yield group.acceptable.shown_as(text)
