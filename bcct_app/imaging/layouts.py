"""One way to read a picture's discs and spots as landmarks, and how likely it is.

Scores are rough log odds, so the evidence for each point adds to the prior's for their layout.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bcct_app.imaging.areolae import Areola
from bcct_app.imaging.chest import LEFT, RIGHT, Chest
from bcct_app.imaging.marks import Mark, likeness

USUAL_AREOLA_CM, AREOLA_SPREAD = 1.9, 0.45  # Its radius, and the deviation of the log of that.
LARGEST_MARK_CM = 0.9  # Its radius.
SAME_PEN = 2.5  # Won by two marks that are alike, and lost by two that are not.
LONE_SPOT = 2.0  # Lost by a spot that has no fellow and is the colour of a mole.
MISSING_NIPPLE = 3.0
# What a mark must be worth, after its place is paid for, to be better than no mark.
LEAST_MARK = 0.5
ODDEST = 12  # No real layout is as odd as this.


@dataclass(frozen=True)
class Layout:
    """It has at least two of the notch and nipples. A given point may have a radius of 0."""

    left: Areola | None
    right: Areola | None
    notch: Mark | None = None
    scale_mark: Mark | None = None

    @property
    def parts(self) -> dict[str, Areola | Mark]:
        names = (LEFT, RIGHT, "notch", "scale_mark")
        parts = zip(names, (self.left, self.right, self.notch, self.scale_mark), strict=True)
        return {name: part for name, part in parts if part}

    @cached_property
    def chest(self) -> Chest:
        return Chest.completing({name: part.centre for name, part in self.parts.items()})

    @cached_property
    def oddness(self) -> float:
        return self.chest.oddness(self.scale_mark.centre if self.scale_mark else None)

    @cached_property
    def score(self) -> float:
        # Points that were given may be as odd as they like, and still need the rest to be found.
        return float(self._of_nipples() + self._of_marks() - min(self.oddness, 2 * ODDEST))

    def _of_nipples(self) -> float:
        areolae = [areola for areola in (self.left, self.right) if areola]
        score = sum(areola.evidence for areola in areolae)
        found = [areola for areola in areolae if areola.radius]
        for areola in found:
            size = np.log(areola.radius / self.chest.pixels_per_cm / USUAL_AREOLA_CM)
            score -= _misfit(size / AREOLA_SPREAD)
        if len(areolae) == 1:
            score -= MISSING_NIPPLE
        if len(found) == 2:
            a, b = found
            boldness = np.linalg.norm(a.contrast) + np.linalg.norm(b.contrast) + 1e-9
            score -= 3 * float(np.linalg.norm(a.contrast - b.contrast) / boldness)
            score -= _misfit(np.log(a.radius / b.radius) / 0.3) / 2
        return score

    def _of_marks(self) -> float:
        score = 0.0
        for mark in (self.notch, self.scale_mark):
            if mark:
                excess = max(mark.radius / self.chest.pixels_per_cm - LARGEST_MARK_CM, 0)
                score += mark.evidence - LEAST_MARK - 6 * excess
        if self.notch and self.scale_mark and self.notch.radius and self.scale_mark.radius:
            return score + SAME_PEN * (2 * likeness(self.notch, self.scale_mark) - 1)
        for mark in (self.notch, self.scale_mark):
            if mark and mark.radius:
                score -= LONE_SPOT * (1 - mark.foreignness)
        return score


def _misfit(deviations: float) -> float:
    """Half their square at first, but with long tails."""
    return float(3 * np.log1p(deviations**2 / 6))
