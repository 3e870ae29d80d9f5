"""Listing the layouts that a picture could hold, given the points that are known."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import islice, product

import numpy as np

from bcct_app.imaging.areolae import Areola, find_areolae
from bcct_app.imaging.chest import LEFT, RIGHT, Chest
from bcct_app.imaging.layouts import ODDEST, Layout
from bcct_app.imaging.marks import Mark, find_marks
from bcct_app.imaging.patch import RED, Patch, could_be_skin
from bcct_app.imaging.pixels import Pixels

OVERVIEW_SIDE = 480  # Pixels: enough to see an areola,
CLOSE_SIDE = 720  # and to see most marks before the torso's size is known.
MARK_STEP_CM = 0.1
MIDLINE_CM = np.array([(-7.5, -33), (7.5, 20)])  # A box about the middle of the nipples.
MOST_TRIED = 3
HOPELESS_LAG = 4  # Marks seldom make up for nipples that score so much less than the best.
GIVEN_EVIDENCE = 5.0
LEAST_SKIN = 0.8
WIDEST_HUE_GAP = 0.4  # Wide enough for skin that radiotherapy has reddened.
WIDEST_VIEW_CM = 130  # Across the shorter side. Beyond this, a "chest" is three moles.
# Points spread over a triangle, as weights of its corners. They keep off the neck.
_TRIANGLE = np.array([(a, b, 8 - a - b) for a in range(7) for b in range(9 - a)]) / 8


class Search:
    def __init__(self, pixels: Pixels, given: Mapping[str, np.ndarray]) -> None:
        self.pixels, self.given = pixels, given

    def with_both_nipples(self) -> list[Layout]:
        """The best first."""
        notch = self._given_mark("notch", [])
        pairs = [Layout(a, b, notch) for a, b in product(self._nipples(LEFT), self._nipples(RIGHT))]
        if not self.given.keys() >= {LEFT, RIGHT}:
            pairs = best_first(pair for pair in pairs if pair.oddness < ODDEST)
            pairs = list(islice(filter(self._could_be_a_chest, pairs), MOST_TRIED))
        layouts = []
        for pair in pairs:
            if pair.score > pairs[0].score - HOPELESS_LAG:
                layouts += [pair, *self._marked(pair, self._marks_on_midline(pair.chest))]
        return best_first(layouts)

    def with_one_nipple(self) -> list[Layout]:
        """Only the notch can then say where the other breast is. The best first."""
        singles = []
        if RIGHT not in self.given:
            singles += [Layout(areola, None) for areola in self._nipples(LEFT)[:MOST_TRIED]]
        if LEFT not in self.given:
            singles += [Layout(None, areola) for areola in self._nipples(RIGHT)[:MOST_TRIED]]
        layouts: list[Layout] = []
        for single in singles:
            layouts += self._marked(single, self._marks_anywhere)
        if not self.given:
            # Almost any two spots could be a nipple and a notch.
            layouts = [layout for layout in layouts if layout.scale_mark]
        return best_first(filter(self._could_be_a_chest, layouts))

    def _marked(self, bare: Layout, marks: list[Mark]) -> Iterator[Layout]:
        """The layout with each plausible notch, and with each plausible scale mark below that."""
        given_notch, given_mark = (
            self._given_mark("notch", marks),
            self._given_mark("scale_mark", marks),
        )
        for notch in [given_notch] if given_notch else marks:
            layout = replace(bare, notch=notch)
            if layout.oddness > ODDEST and not given_notch:
                continue
            if not given_mark:
                yield layout
            for mark in [given_mark] if given_mark else marks:
                full = replace(layout, scale_mark=mark)
                if full.oddness < layout.oddness + ODDEST:
                    yield full

    def _nipples(self, name: str) -> list[Areola]:
        if name in self.given:
            return [Areola(self.given[name], 0, np.zeros(3), GIVEN_EVIDENCE)]
        return self._areolae

    def _given_mark(self, name: str, marks: list[Mark]) -> Mark | None:
        """With the look of any ink that is there, which helps to find the other mark."""
        if name not in self.given:
            return None
        point = self.given[name]
        for mark in marks:
            if math.dist(mark.centre, point) < 3 * mark.radius:
                return mark._replace(centre=point, evidence=GIVEN_EVIDENCE)
        return Mark(point, 0, np.zeros(3), GIVEN_EVIDENCE)

    @cached_property
    def _overview(self) -> Patch:
        return Patch.whole(self.pixels, OVERVIEW_SIDE)

    @cached_property
    def _areolae(self) -> list[Areola]:
        return find_areolae(self._overview)

    @cached_property
    def _marks_anywhere(self) -> list[Mark]:
        return find_marks(Patch.whole(self.pixels, CLOSE_SIDE))

    def _marks_on_midline(self, chest: Chest) -> list[Mark]:
        if chest.oddness() == np.inf or self.given.keys() >= {"notch", "scale_mark"}:
            return []
        cm = chest.pixels_per_cm
        box = (chest.left + chest.right) / 2 + cm * MIDLINE_CM
        return find_marks(Patch.around(self.pixels, box, MARK_STEP_CM * cm))

    def _could_be_a_chest(self, layout: Layout) -> bool:
        """Whether its triangle is of a fair size, in the picture, and all of one skin."""
        chest, overview = layout.chest, self._overview
        if min(self.pixels.size) > WIDEST_VIEW_CM * chest.pixels_per_cm:
            return False
        if not overview.holds(np.array([chest.left, chest.right])).all():
            return False
        points = _TRIANGLE @ np.array(chest)
        colours = overview.at(points)
        hues = colours[RED:].T
        is_alike = np.linalg.norm(hues - np.median(hues, axis=0), axis=1) < WIDEST_HUE_GAP
        return bool(
            np.mean(could_be_skin(colours) & is_alike & overview.holds(points)) > LEAST_SKIN
        )


def best_first(layouts: Iterable[Layout]) -> list[Layout]:
    return sorted(layouts, key=lambda layout: -layout.score)
