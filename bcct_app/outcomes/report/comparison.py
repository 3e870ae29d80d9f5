"""Two groups compared, as a trial reports them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from statistics import fmean, median, stdev

from bcct_app.clinical import intervals
from bcct_app.grading.presenters import Scale
from bcct_app.outcomes.charts import bars
from bcct_app.outcomes.charts.shapes import Chart
from bcct_app.outcomes.counting import Result
from bcct_app.outcomes.reading import Person
from bcct_app.outcomes.report import groups
from bcct_app.outcomes.report.base import ALWAYS, Parts, Report, pooled_arms
from bcct_app.outcomes.report.groups import (
    SMALL_GROUP,
    Group,
    percent,
    points,
    signed,
    with_interval,
)
from bcct_app.outcomes.report.headline import Headline, against_chance
from bcct_app.patients.models import Term
from bcct_app.reports.blocks import Block, Cell, Table, Text


@dataclass(frozen=True)
class TwoGroups(Report):
    first: Term
    second: Term  # From the same list, so that no patient is in both.
    _sides: dict[str, tuple[Group, Group]] = field(default_factory=dict, init=False)

    @cached_property
    def people(self) -> list[Person]:
        kind, pair = self.first.kind, (self.first.id, self.second.id)
        return [her for her in super().people if (term := her.listed[kind]) and term.id in pair]

    def sides(self, section: str) -> tuple[Group, Group]:
        if section not in self._sides:
            self._sides[section] = (
                self.group(f"{section}.first", self.first.name, self._members[self.first.id]),
                self.group(f"{section}.second", self.second.name, self._members[self.second.id]),
            )
        return self._sides[section]

    @cached_property
    def _members(self) -> dict[int, list[Result]]:
        """By each group's key."""
        kind, members = self.first.kind, defaultdict(list)
        for result in self.results:
            if term := result.patient.listed[kind]:
                members[term.id].append(result)
        return members

    @cached_property
    def pooling(self) -> list[Text]:
        if self.first.kind != Term.Kind.ARM:
            return []
        return list(pooled_arms([each.patient for each in self.results]))

    @property
    def shown(self) -> list[str]:
        return [name for name in (*self.findings(), *ALWAYS) if name in self.parts]

    def flags_of_selection(self, group: Group) -> list[str]:
        flags = super().flags_of_selection(group)
        if self.question.window.is_open:
            flags.append("Follow-up may differ")
        if self.pooling:
            flags.append("Arms of several studies")
        return flags


@dataclass(frozen=True)
class Comparison(TwoGroups):
    name = "compare_groups"
    title = "Two groups compared"

    def findings(self) -> Parts:
        return {
            "effects": (f"{self.first} against {self.second}", self._effects),
            "grades": ("Each group's results", self._grades),
            "flow": ("Enrolled, assessed and missing", self._flow),
        }

    @cached_property
    def _both(self) -> Group:
        return self.group("flow", "Both groups", self.results)

    def answer(self) -> Headline:
        sides = self.sides("grades")
        flags = self.flags(self._both)
        for side in sides:
            if not side.graded:
                words = f"Nobody in {side.name} has a grade that counts. See why below."
                return Headline("", words, flags=flags)
        one, other = (side.acceptable.share_of(side.graded) for side in sides)
        difference = intervals.difference(one, other)
        in_points = with_interval(difference, points, " points")
        if any(side.is_small for side in sides):
            flags.append(f"A group has fewer than {SMALL_GROUP} graded")
        lines = [f"Difference, with its 95% interval: {in_points}.", against_chance(difference)]
        if any(side.reoperated for side in sides):
            again = " against ".join(f"{len(side.reoperated):,} of {len(side):,}" for side in sides)
            lines.append(f"Revision or mastectomy: {again}.")
        return Headline(
            f"{percent(one.value)} against {percent(other.value)}",
            f"Excellent or Good, {self.first} against {self.second}",
            lines,
            flags,
        )

    def chart(self, part: str) -> Chart | None:
        if part != "effects" or not any(each.grade for each in self.results):
            return None
        rows = [(side.name, side) for side in self.sides("grades")]
        return bars.of_groups(self.first.get_kind_display().lower(), rows)

    def cautions(self) -> Iterator[Block]:
        yield from super().cautions()
        if self.question.window.is_open:
            text = "No window is chosen, so the groups may be graded at different times."
            yield Text(text, "warning")
        yield from self.pooling

    def method(self) -> Iterator[Block]:
        yield from super().method()
        yield Text(
            "Enrolled means recorded in the group, whatever happened afterwards. Differences in "
            "share have Newcombe's interval, and the difference in score has Welch's. The chance "
            "of a better grade is the Mann–Whitney effect, where a tie counts half, with Brunner "
            "and Munzel's interval on the logit scale. Where a group has one patient, or nothing "
            "varies, the last two have no interval. None allows for looking at several outcomes, "
            "windows or groups."
        )

    def _effects(self) -> Iterator[Block]:
        sides = one, other = self.sides("effects")
        chance = intervals.superiority(*([*map(len, side.by_grade)] for side in sides))
        rows: list[list[Cell]] = [
            _shares("Excellent or Good", [(side.acceptable, side.graded) for side in sides]),
            [
                "Chance of the better grade (0.50 is no difference)",
                *(side.graded.shown_as(f"{len(side.graded):,} graded") for side in sides),
                with_interval(chance, partial(signed, decimals=2)),
            ],
            self._scores(sides),
            _shares("Revision or mastectomy", [(side.reoperated, side) for side in sides]),
        ]
        if one.graded and other.graded:
            untroubled = [(side.untroubled, side.known) for side in sides]
            rows.append(_shares("Excellent or Good with neither", untroubled))
        header = ["Outcome", one.name, other.name, "First against second (95% interval)"]
        yield Table("Effects", header, rows, widths=(5, 4, 4, 5))
        yield Text(
            "Differences are the first group less the second, and points are percentage points. "
            "An interval that includes no difference does not show that the groups are alike.",
            "hint",
        )
        for side in sides:
            if len(side.graded) < SMALL_GROUP:
                text = f"{side.name} has fewer than {SMALL_GROUP} graded patients."
                yield Text(f"{text} The intervals are wide, and only approximate.", "warning")
        if one and other and (one.missing or other.missing):
            low, high = _least(one) - _most(other), _most(one) - _least(other)
            yield Text(
                "Had every missing patient been graded, the observed difference in Excellent or "
                f"Good could have been anything from {points(low)} to {points(high)} points. That "
                "range makes no allowance for chance, and is not a 95% interval."
            )

    def _scores(self, sides: tuple[Group, Group]) -> list[Cell]:
        model = self.question.model
        assert model
        show = partial(signed, decimals=Scale(model.rule).decimals)
        scored = [side.part("scored", "with a score", _is_scored) for side in sides]
        scores = [_scores_of(side) for side in scored]
        cells: list[Cell] = []
        for side, own in zip(scored, scores, strict=True):
            spread = f" (SD {show(stdev(own))})" if len(own) > 1 else ""
            cells.append(
                side.shown_as(f"{show(fmean(own))}{spread} in {len(own):,}" if own else "–")
            )
        effect = with_interval(intervals.mean_difference(*scores), show)
        caveat = f". {model.caveat}" if model.caveat else ""
        return [f"Mean score by {model.name} (lower is better){caveat}", *cells, effect]

    def _grades(self) -> Iterator[Block]:
        rows = [(side.name, side) for side in self.sides("grades")]
        return groups.tables(self.first.get_kind_display(), rows)

    def _flow(self) -> Iterator[Block]:
        sides = self.sides("flow")
        rows: list[list[Cell]] = [
            ["Enrolled", *(side.figure for side in sides)],
            ["Assessed, with a grade that counts", *(side.graded.figure for side in sides)],
            ["Missing", *(side.missing.figure for side in sides)],
            ["Months from surgery to that visit: median (range)", *map(timing, sides)],
        ]
        yield Table("Patients", ["", *(side.name for side in sides)], rows, widths=(4, 1, 1))
        yield from groups.reasons([(side.name, side) for side in sides])
        yield from self.gaps(self._both)


def _shares(name: str, sides: list[tuple[Group, Group]]) -> list[Cell]:
    shares = [part.share_of(whole) for part, whole in sides]
    cells = [part.out_of(whole) for part, whole in sides]
    effect = with_interval(intervals.difference(shares[0], shares[1]), points, " points")
    return [name, *cells, effect]


def _is_scored(result: Result) -> bool:
    return result.visit is not None and result.visit.score is not None


def _scores_of(side: Group) -> list[float]:
    visits = (each.visit for each in side.results if each.visit)
    return [visit.score for visit in visits if visit.score is not None]


def timing(side: Group) -> str:
    visits = (each.visit for each in side.results if each.visit)
    months = [visit.months for visit in visits if visit.months is not None]
    return f"{median(months):g} ({min(months)} to {max(months)})" if months else "–"


def _least(side: Group) -> float:
    return len(side.acceptable) / len(side)


def _most(side: Group) -> float:
    return (len(side.acceptable) + len(side.missing)) / len(side)
