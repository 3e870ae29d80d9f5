"""Choosing, among all the discs and spots, those that lie as a woman's landmarks do.

Scores are rough log odds, so the evidence for each point adds to the prior's for their layout.
"""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import NamedTuple

import numpy as np

from bcct_app.imaging import prior
from bcct_app.imaging.areolae import Areola, find_areolae
from bcct_app.imaging.chest import Chest
from bcct_app.imaging.marks import Mark, find_marks, likeness
from bcct_app.imaging.patch import SHADE, Patch, could_be_skin
from bcct_app.imaging.pixels import Pixels

LEFT, RIGHT = "image_left_nipple", "image_right_nipple"
OVERVIEW_SIDE = 512
CLOSE_SIDE = 900
MARK_STEP_CM = 0.08
MOST_PAIRS = 3
USUAL_AREOLA_CM = 1.9  # Its radius.
KNOWN_EVIDENCE = 4.0
SAME_PEN = 2.5
# What a mark must be worth, after its place is paid for, to be better than no mark.
LEAST_NOTCH, LEAST_SCALE_MARK = 0.5, 1.0
LEAST_SKIN = 0.85
ODDEST = 12


class Layout(NamedTuple):
    score: float
    left: Areola | None
    right: Areola | None
    notch: Mark | None = None
    scale_mark: Mark | None = None

    @property
    def chest(self) -> Chest:
        """With a guess for the one point of the three that may be missing."""
        if self.left and self.right:
            left, right = self.left.centre, self.right.centre
            notch = self.notch.centre if self.notch else prior.usual_notch(left, right)
            return Chest(notch, left, right)
        areola = self.left or self.right
        assert areola
        assert self.notch
        notch, nipple = self.notch.centre, areola.centre
        mirrored = np.array([2 * notch[0] - nipple[0], nipple[1]])
        return Chest(notch, nipple, mirrored) if self.left else Chest(notch, mirrored, nipple)

    @property
    def oddness(self) -> float:
        notch, left, right = self.chest
        if not is_upright(self.chest):
            return np.inf
        if not self.scale_mark:
            return prior.oddness(prior.proportions(left, right, notch))
        if self.scale_mark.centre[1] <= notch[1]:
            return np.inf
        return prior.oddness(prior.proportions(left, right, notch, self.scale_mark.centre))


def is_upright(chest: Chest) -> bool:
    notch, left, right = chest
    return bool(right[0] - left[0] >= 1 and min(left[1], right[1]) - notch[1] >= 1)


class Search:
    """Layouts that agree with the points that are known."""

    def __init__(self, pixels: Pixels, known: Mapping[str, np.ndarray]) -> None:
        self.pixels, self.known = pixels, known
        self.overview = Patch.whole(pixels, OVERVIEW_SIDE)
        self.areolae = [] if LEFT in known and RIGHT in known else find_areolae(self.overview)

    def with_both_nipples(self) -> list[Layout]:
        """The best first."""
        pairs = sorted(self._pairs(), key=_rank)[:MOST_PAIRS]
        layouts = []
        for pair in pairs:
            if pair.score > pairs[0].score - 5:
                layouts += self._marked(pair, self._marks_on_midline(pair.chest))
        return sorted(layouts, key=_rank)

    def with_one_nipple(self) -> list[Layout]:
        """Only a notch can then say where the middle is. The best first."""
        if not self.areolae:
            return []
        marks = find_marks(Patch.whole(self.pixels, CLOSE_SIDE))
        singles = [Layout(0, areola, None) for areola in self._nipples(LEFT)[:3]]
        singles += [Layout(0, None, areola) for areola in self._nipples(RIGHT)[:3]]
        layouts = []
        for single in singles:
            if (LEFT in self.known and single.right) or (RIGHT in self.known and single.left):
                continue
            for layout in self._marked(single, marks):
                if self._is_on_skin(layout.chest):
                    layouts.append(layout._replace(score=layout.score + _as_nipples(layout)))
        return sorted(layouts, key=_rank)

    def _pairs(self) -> Iterator[Layout]:
        are_known = LEFT in self.known and RIGHT in self.known
        for left, right in product(self._nipples(LEFT), self._nipples(RIGHT)):
            width, drop = right.centre - left.centre
            if width < 1:
                continue
            pair = Layout(0, left, right, self._known_mark("notch"))
            if are_known:
                yield pair
            elif abs(drop) < width / 2 and pair.oddness < ODDEST and self._is_on_skin(pair.chest):
                yield pair._replace(score=_as_nipples(pair) - pair.oddness)

    def _marked(self, bare: Layout, marks: list[Mark]) -> Iterator[Layout]:
        """The layout with each choice of marks that is plausible."""
        paid = 0.0
        if bare.left and bare.right:
            paid = min(bare.oddness, ODDEST)
            if not bare.notch:
                yield bare
        known_notch, known_mark = self._known_mark("notch"), self._known_mark("scale_mark")
        for notch in [known_notch] if known_notch else marks:
            layout = bare._replace(notch=notch)
            if layout.oddness > ODDEST and not known_notch:
                continue
            worth = bare.score + paid + notch.evidence - LEAST_NOTCH - _size_cost(notch, layout)
            if not known_mark:
                yield layout._replace(score=worth - min(layout.oddness, ODDEST))
            for mark in [known_mark] if known_mark else marks:
                full = layout._replace(scale_mark=mark)
                if mark is notch or (full.oddness > ODDEST + 3 and not known_mark):
                    continue
                gain = mark.evidence - LEAST_SCALE_MARK - _size_cost(mark, layout)
                if mark.radius and notch.radius:
                    gain += SAME_PEN * (2 * likeness(notch, mark) - 1)
                yield full._replace(score=worth + gain - min(full.oddness, ODDEST + 3))

    def _nipples(self, name: str) -> list[Areola]:
        if name in self.known:
            return [Areola(self.known[name], 0, np.zeros(3), KNOWN_EVIDENCE)]
        return self.areolae

    def _known_mark(self, name: str) -> Mark | None:
        if name in self.known:
            return Mark(self.known[name], 0, np.zeros(3), KNOWN_EVIDENCE)
        return None

    def _marks_on_midline(self, chest: Chest) -> list[Mark]:
        if "notch" in self.known and "scale_mark" in self.known:
            return []
        cm, middle = chest.pixels_per_cm, (chest.left + chest.right) / 2
        corners = middle + cm * np.array([(-8, -34), (8, 20)])
        return find_marks(Patch.around(self.pixels, corners, MARK_STEP_CM * cm))

    def _is_on_skin(self, chest: Chest) -> bool:
        """Whether the triangle of these points is in the picture, and of one skin."""
        weights = np.array([(a, b, 8 - a - b) for a in range(7) for b in range(9 - a)]) / 8
        points = weights @ np.array(chest)
        colours = self.overview.at(points)
        hues = np.delete(colours, SHADE, axis=0)
        is_alike = np.linalg.norm(hues - np.median(hues, axis=1, keepdims=True), axis=0) < 0.25
        is_skin = could_be_skin(colours) & is_alike & self.overview.holds(points)
        return bool(is_skin.mean() > LEAST_SKIN and self.overview.holds(np.array(chest[1:])).all())


def _as_nipples(layout: Layout) -> float:
    """How well the discs would do as the areolae of a chest of this size."""
    cm = layout.chest.pixels_per_cm
    areolae = [areola for areola in (layout.left, layout.right) if areola]
    score = sum(areola.evidence for areola in areolae)
    seen = [areola for areola in areolae if areola.radius]
    for areola in seen:
        score -= (np.log(areola.radius / cm / USUAL_AREOLA_CM) / 0.45) ** 2 / 2
    if len(seen) == 2:
        a, b = seen
        score -= np.log1p((np.log(a.radius / b.radius) / 0.3) ** 2)
        sizes = np.linalg.norm(a.contrast) + np.linalg.norm(b.contrast)
        score -= 3 * np.linalg.norm(a.contrast - b.contrast) / sizes
    return float(score)


def _size_cost(mark: Mark, layout: Layout) -> float:
    return 6 * max(mark.radius / layout.chest.pixels_per_cm - 0.9, 0)


def _rank(layout: Layout) -> float:
    return -layout.score
