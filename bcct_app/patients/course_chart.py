"""Where each part of the chart of her score over time goes, for a page or a PDF to draw.

Lengths are in pixels from the top left corner, for text that is 13 pixels high. A lower score is
better, so better is upward.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from django.utils import dateformat

from bcct_app.clinical.eligibility import Procedure, Standing
from bcct_app.clinical.harris import Grade
from bcct_app.grading.presenters import Scale
from bcct_app.grading.rule import Rule
from bcct_app.patients.course import Course, Reading

LINE_HEIGHT = 15
LETTER_WIDTH = 8  # Generous, since the font is the reader's own.
INSET = 14  # Between the plot's edge and the centre of a mark, so that the whole mark fits.
SHORTEST_DAYS = 365  # Or a few weeks would look like a long course.
# In grades' widths beyond the outer thresholds: what is always shown, and the most that is.
LEAST_ROOM, MOST_ROOM = 1.1, 2.5
MONTHS_BETWEEN_TICKS = (3, 6, 12, 24, 60, 120, 240, 600)

SHORT_NAMES: dict[str, str] = {
    Procedure.REVISION: "Revision",
    Procedure.OTHER_BREAST: "Other breast",
    Procedure.MASTECTOMY: "Mastectomy",
}


class Band(NamedTuple):
    grade: Grade
    top: float
    height: float
    name_y: float  # Its middle, unless its name had to make way for another.

    @property
    def middle(self) -> float:
        return self.top + self.height / 2


class Tick(NamedTuple):
    position: float
    text: str


class Point(NamedTuple):
    reading: Reading
    x: float
    y: float
    beyond: str  # "above" or "below" if the score is off the chart, and is drawn at its edge.

    @property
    def is_early(self) -> bool:
        return self.reading.visit.standing is Standing.EARLY


class Opinion(NamedTuple):
    """It has no score, so it sits in the middle of its grade's band."""

    grade: Grade
    x: float
    y: float


class Flag(NamedTuple):
    """An operation. `text` is its name, or its number where the names would not fit."""

    name: str
    day: date
    x: float
    text: str
    text_x: float


@dataclass(frozen=True)
class CourseChart:
    """For a course that has `dated` readings. Prefetch her `operations`."""

    course: Course
    width: int
    height: int

    left = 78  # Room for the grades' names,
    top = 28  # and for the operations'.

    @property
    def right(self) -> int:
        return self.width - 1

    @property
    def bottom(self) -> int:
        return self.height - 24

    @property
    def plot_width(self) -> int:
        return self.right - self.left

    @cached_property
    def bands(self) -> list[Band]:
        """Best first, without a grade that the thresholds leave no room."""
        rule = self._rule
        edges = pairwise([self.top, *map(self._y, rule.thresholds), self.bottom])
        bands = []
        for grade, (top, bottom) in zip(rule.grades, edges, strict=True):
            if bottom > top:
                bands.append(Band(grade, top, bottom - top, name_y=(top + bottom) / 2))
        heights = [LINE_HEIGHT] * len(bands)
        places = spread([band.name_y for band in bands], heights, self.top, self.bottom)
        return [band._replace(name_y=y) for band, y in zip(bands, places, strict=True)]

    @cached_property
    def thresholds(self) -> list[Tick]:
        """Those whose figure has room between the grades' names."""
        taken = [band.name_y for band in self.bands]
        ticks = []
        for threshold in self._rule.thresholds:
            y = self._y(threshold)
            if all(abs(y - other) >= LINE_HEIGHT - 2 for other in taken):
                ticks.append(Tick(y, Scale(self._rule).format(threshold)))
                taken.append(y)
        return ticks

    @cached_property
    def points(self) -> list[Point]:
        """Oldest first."""
        best, worst = self._scores_shown
        points = []
        for day, score, reading in self.course.dated:
            x = self._x(day)
            if score < best:
                points.append(Point(reading, x, self.top + INSET / 2, "above"))
            elif score > worst:
                points.append(Point(reading, x, self.bottom - INSET / 2, "below"))
            else:
                points.append(Point(reading, x, self._y(score), ""))
        return points

    @property
    def has_early_points(self) -> bool:
        return any(point.is_early for point in self.points)

    @property
    def has_points_beyond(self) -> bool:
        return any(point.beyond for point in self.points)

    @cached_property
    def opinions(self) -> list[Opinion]:
        opinions = []
        for point in self.points:
            for band in self.bands:
                if band.grade == point.reading.visit.patient_opinion:
                    opinions.append(Opinion(band.grade, point.x, band.middle))
        return opinions

    @cached_property
    def flags(self) -> list[Flag]:
        texts = [name for _, name in self._operations]
        if sum(map(_text_width, texts)) > self.plot_width:
            texts = [str(number) for number in range(1, len(texts) + 1)]
        lines = [self._x(day) for day, _ in self._operations]
        # The first name may reach into the empty corner above the grades' names.
        places = spread(lines, [_text_width(text) for text in texts], 0, self.width)
        columns = zip(self._operations, lines, texts, places, strict=True)
        return [Flag(name, day, x, text, text_x) for (day, name), x, text, text_x in columns]

    @property
    def has_numbered_flags(self) -> bool:
        return any(flag.text != flag.name for flag in self.flags)

    @cached_property
    def dates(self) -> list[Tick]:
        """The first days of months or of years, as many as have room."""
        for months in MONTHS_BETWEEN_TICKS:
            ticks = list(self._dates_every(months))
            if all(b.position - a.position >= _text_width(a.text) for a, b in pairwise(ticks)):
                return ticks
        return []

    def _dates_every(self, months: int) -> Iterator[Tick]:
        first, last = self._days[0].year - 1, min(self._days[-1].year + 1, date.max.year)
        for count in range(12 * max(first, date.min.year), 12 * (last + 1)):
            if count % months:
                continue
            day = date(count // 12, count % 12 + 1, 1)
            x, text = self._x(day), dateformat.format(day, "M Y" if months < 12 else "Y")
            if self.left <= x <= self.width - _text_width(text) / 2 + 4:
                yield Tick(x, text)

    @property
    def _rule(self) -> Rule:
        return self.course.readings[0].model.rule

    @cached_property
    def _operations(self) -> list[tuple[date, str]]:
        patient = self.course.readings[0].visit.patient
        found = [(each.date, SHORT_NAMES[each.procedure]) for each in patient.operations.all()]
        if patient.surgery_date:
            found.insert(0, (patient.surgery_date, "Surgery"))
        return found

    @cached_property
    def _days(self) -> list[date]:
        visits = [each.day for each in self.course.dated]
        return sorted([*visits, *(day for day, _ in self._operations)])

    @cached_property
    def _scores_shown(self) -> tuple[float, float]:
        """One extreme score must not squeeze the grades into stripes."""
        rule, scores = self._rule, [each.score for each in self.course.dated]
        first, last, width = rule.thresholds[0], rule.thresholds[-1], rule.grade_width
        near = [s for s in scores if first - MOST_ROOM * width <= s <= last + MOST_ROOM * width]
        clear = width / 4
        best = min([first - LEAST_ROOM * width, *(score - clear for score in near)])
        worst = max([last + LEAST_ROOM * width, *(score + clear for score in near)])
        return best, worst

    def _x(self, day: date) -> float:
        first, last = self._days[0].toordinal(), self._days[-1].toordinal()
        share = 0.5 + (day.toordinal() - (first + last) / 2) / max(last - first, SHORTEST_DAYS)
        return self.left + INSET + share * (self.plot_width - 2 * INSET)

    def _y(self, score: float) -> float:
        best, worst = self._scores_shown
        return self.top + (score - best) / (worst - best) * (self.bottom - self.top)


def spread(wanted: Sequence[float], sizes: Sequence[float], low: float, high: float) -> list[float]:
    """The centres of labels in a row, moved apart where they would overlap or pass either end."""
    centres = []
    for centre, size in zip(wanted, sizes, strict=True):
        centres.append(max(centre, low + size / 2))
        low = centres[-1] + size / 2
    for place in reversed(range(len(centres))):
        centres[place] = min(centres[place], high - sizes[place] / 2)
        high = centres[place] - sizes[place] / 2
    return centres


def _text_width(text: str) -> float:
    """With a letter's space, to part it from the next."""
    return LETTER_WIDTH * (len(text) + 1)
