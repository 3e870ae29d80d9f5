"""Surgeons or centres against the limits of chance. Nothing here is ordered by result."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from string import ascii_lowercase

from bcct_app.clinical.funnel import INNER, OUTER, limits
from bcct_app.clinical.measures import listed
from bcct_app.outcomes.bands import round_step
from bcct_app.outcomes.charts import labels
from bcct_app.outcomes.charts.shapes import Band, Chart, Plot, Point, height_of
from bcct_app.outcomes.report.groups import SMALL_GROUP, Group, Rows, percent
from bcct_app.reports.blocks import Block, Cell, Link, Table, Text

MOST_NAMED = 10  # Of more groups than these, only the ones outside the limits are named.
STEPS_IN_A_CURVE = 60
MEANING = (
    "This is not a ranking. Outside the limits is a reason to look closer, not proof of better or "
    "worse care: patients differ, and chance alone puts up to 1 in 20 outside the inner limits."
)
METHOD = (
    "The limits are exact binomial ones, interpolated, around the share of all the graded patients "
    "in this report. Chance alone puts up to 1 group in 20 outside the 95% limits, and 1 in 500 "
    "outside the 99.8% limits. Being within them does not show that a group is like the others. "
    f"A group of fewer than {SMALL_GROUP} graded patients is not judged."
)


class Place(StrEnum):
    FAR_ABOVE = "Above the 99.8% limit"
    ABOVE = "Above the 95% limit"
    BELOW = "Below the 95% limit"
    FAR_BELOW = "Below the 99.8% limit"
    WITHIN = "Within the limits"
    TOO_FEW = "Too few to judge"

    @property
    def is_outside(self) -> bool:
        return self not in (Place.WITHIN, Place.TOO_FEW)


def place_of(count: int, size: int, overall: float) -> Place:
    if size < SMALL_GROUP:
        return Place.TOO_FEW
    for level, below, above in (
        (OUTER, Place.FAR_BELOW, Place.FAR_ABOVE),
        (INNER, Place.BELOW, Place.ABOVE),
    ):
        low, high = limits(overall, size, level)
        if count / size < low:
            return below
        if count / size > high:
            return above
    return Place.WITHIN


@dataclass(frozen=True)
class Funnel:
    heading: str
    rows: Rows  # Two or more, each with someone graded.
    everyone: Group

    @cached_property
    def overall(self) -> float:
        return len(self.everyone.acceptable) / len(self.everyone.graded)

    @cached_property
    def places(self) -> list[Place]:
        return [
            place_of(len(group.acceptable), len(group.graded), self.overall)
            for _, group in self.rows
        ]

    def chart(self) -> Chart:
        largest = max(len(group.graded) for _, group in self.rows)
        widest = largest + 1 + largest // 8
        ticks = range(0, widest + 1, max(int(round_step(widest / 5)), 1))
        points, letters = self._labelled(list(self._points(widest)))
        plot = Plot(
            across="Graded patients",
            ticks=[(100 * size / widest, f"{size:,}") for size in ticks],
            points=points,
            small=f"Under {SMALL_GROUP} graded: not judged",
            bands=[
                Band("outer", "99.8% limits", self._corners(OUTER, widest)),
                Band("inner", "95% limits", self._corners(INNER, widest)),
            ],
            overall=(height_of(self.overall), f"All shown here: {percent(self.overall)}"),
            key=self._key(letters),
        )
        title = f"Excellent or Good, by {self.heading.lower()}"
        return Chart(title, plot, [Text(self._finding()), Text(MEANING, "hint")])

    def tables(self) -> Iterator[Block]:
        rows: list[list[Cell]] = []
        for (name, group), place in zip(self.rows, self.places, strict=True):
            rows.append([name, group.acceptable.out_of(group.graded), place.value])
        header = [self.heading, "Excellent or Good", "Against the limits"]
        yield Table("The funnel plot, in order of name", header, rows)
        yield Text(METHOD, "hint")

    def _finding(self) -> str:
        if set(self.places) == {Place.TOO_FEW}:
            return f"None has {SMALL_GROUP} graded patients, so none is judged."
        sentences = []
        for place in Place:
            pairs = zip(self.rows, self.places, strict=True)
            names = [name for (name, _), own in pairs if own is place]
            if names and place.is_outside:
                sentences.append(f"{place}: {listed(names)}.")
        within = f"All with {SMALL_GROUP} or more graded patients are within the limits."
        return " ".join(sentences) or within

    def _key(self, letters: dict[int, str]) -> list[Link]:
        """Counts and not shares, which would invite a ranking."""
        if len(self.rows) > MOST_NAMED:
            return []
        links = []
        for at, (name, group) in enumerate(self.rows):
            text = f"{name}: {len(group.acceptable):,} of {len(group.graded):,}"
            if at in letters:
                text = f"({letters[at]}) {text}"
            links.append(Link(text, group.graded.url))
        return links

    def _points(self, widest: int) -> Iterator[Point]:
        for (name, group), place in zip(self.rows, self.places, strict=True):
            size = len(group.graded)
            point = Point(
                x=100 * size / widest,
                y=height_of(len(group.acceptable) / size),
                description=f"{name}: {group.in_words}. {place}.",
                url=group.graded.url,
                style="outside" if place.is_outside else "plain",
            )
            yield point._replace(style="small") if place is Place.TOO_FEW else point

    def _labelled(self, points: list[Point]) -> tuple[list[Point], dict[int, str]]:
        """With the letters that stand for names, by position, where the names have no room.

        No small group is marked, and those within the limits all or none: one would stand out.
        """
        names = labels.short_names([name for name, _ in self.rows])
        outside = {at: names[at] for at, place in enumerate(self.places) if place.is_outside}
        within = {at: names[at] for at, place in enumerate(self.places) if place is Place.WITHIN}
        if len(self.rows) <= MOST_NAMED:
            judged = outside | within
            letters = dict(zip(sorted(judged), ascii_lowercase, strict=False))
            for in_use in ({}, letters):
                marked = labels.labelled(points, judged | in_use)
                if all(marked[at].label for at in judged):
                    return marked, in_use
        return labels.labelled(points, outside), {}

    def _corners(self, level: float, widest: int) -> list[tuple[float, float]]:
        """Each group's own size is among them, so that its point is drawn on the right side."""
        sizes = {*range(1, widest, 1 + widest // STEPS_IN_A_CURVE), widest}
        sizes.update(len(group.graded) for _, group in self.rows)
        upper, lower = [(0.0, 0.0)], [(0.0, 100.0)]
        for size in sorted(sizes):
            low, high = limits(self.overall, size, level)
            lower.append((100 * size / widest, height_of(low)))
            upper.append((100 * size / widest, height_of(high)))
        return upper + lower[::-1]
