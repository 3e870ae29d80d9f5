"""Finding the notch, the nipples and the scale mark, or deciding that they are not there.

Spots can lie like landmarks by chance, so a layout must also have breasts' edges below it.
"""

from collections.abc import Container, Iterator, Mapping
from typing import NamedTuple

import numpy as np
from PIL import Image

from bcct_app.clinical.landmarks import SIDES
from bcct_app.imaging.areolae import Areola, nipple_in
from bcct_app.imaging.chest import LEFT, RIGHT, Chest
from bcct_app.imaging.doubts import Cause, Doubt
from bcct_app.imaging.layouts import Layout
from bcct_app.imaging.marks import Mark, likeness
from bcct_app.imaging.outlines import Outline, trace
from bcct_app.imaging.pixels import Pixels
from bcct_app.imaging.search import Search, best_first

# Scores, in the units of `Layout.score`.
LEAST_SCORE = 3.0  # Not worth tracing below this.
SURE_SCORE = 8.5  # Believed above this even if no edge is seen.
CLEAR_AREOLA = 2.5
CLEAR_LEAD = 1.5
SAME_PLACE_CM = 1.5
MOST_TRACED = 2
MOST_LOOKALIKES = 2
INKY = 0.3  # In foreignness, or in likeness to the other mark.


class Located(NamedTuple):
    points: dict[str, np.ndarray]
    doubts: list[Doubt]
    outlines: dict[str, Outline]  # By side: those that were traced on the way.


def locate(pixels: Pixels, given: Mapping[str, np.ndarray]) -> Located:
    """The points include those `given`, and are only those if no torso is found."""
    search = Search(pixels, given)
    layouts = search.with_both_nipples()
    if given.keys() >= {LEFT, RIGHT}:
        return Located(
            _points(pixels, layouts[0]) | dict(given), _doubts(layouts[0], layouts, given), {}
        )

    if not layouts or not _has_clear_nipples(layouts[0]):
        layouts = best_first(layouts + search.with_one_nipple())
    for layout in _worth_tracing(layouts):
        points = _points(pixels, layout) | dict(given)
        chest = Chest.completing(points)
        outlines = {side: trace(pixels, chest, side) for side in SIDES}
        if _is_a_torso(pixels, layout, chest, list(outlines.values())):
            return Located(points, _doubts(layout, layouts, given), outlines)
    return Located(dict(given), [], {})


def _has_clear_nipples(layout: Layout) -> bool:
    return all(areola and areola.evidence > CLEAR_AREOLA for areola in (layout.left, layout.right))


def _worth_tracing(layouts: list[Layout]) -> Iterator[Layout]:
    """The best few that differ in their nipples."""
    tried: list[Layout] = []
    for layout in layouts:
        if layout.score < LEAST_SCORE or len(tried) == MOST_TRACED:
            return
        if all(_differ(layout, other, LEFT) or _differ(layout, other, RIGHT) for other in tried):
            tried.append(layout)
            yield layout


def _points(pixels: Pixels, layout: Layout) -> dict[str, np.ndarray]:
    points = {}
    for name, part in layout.parts.items():
        if isinstance(part, Areola) and part.radius:
            points[name] = nipple_in(pixels, part).round(1)
        else:
            points[name] = part.centre.round(1)
    return points


def _is_a_torso(pixels: Pixels, layout: Layout, chest: Chest, outlines: list[Outline]) -> bool:
    """The weaker the points, the more of the breasts' lower edges must be seen."""
    seen = _seen(outlines)
    if layout.score < np.interp(seen, [0.2, 0.8], [SURE_SCORE, LEAST_SCORE]):
        return False
    return seen > 0.75 or _seen_upside_down(pixels, chest) < seen + 0.15


def _seen(outlines: list[Outline]) -> float:
    """Led by the fainter side, since one good breast is also found in half a torso."""
    fainter, bolder = sorted(outline.seen for outline in outlines)
    return (2 * fainter + bolder) / 3


def _seen_upside_down(pixels: Pixels, chest: Chest) -> float:
    turned = Pixels(pixels.image.transpose(Image.Transpose.ROTATE_180), pixels.size)
    nipples = {LEFT: pixels.size - chest.right, RIGHT: pixels.size - chest.left}
    return _seen([trace(turned, Chest.completing(nipples), side) for side in SIDES])


def _doubts(layout: Layout, layouts: list[Layout], given: Container[str]) -> list[Doubt]:
    rivals = [other for other in layouts if abs(layout.score - other.score) < CLEAR_LEAD]
    doubts = []
    for name, part in layout.parts.items():
        if name in given:
            continue
        if isinstance(part, Areola) and part.evidence < CLEAR_AREOLA:
            doubts.append(Doubt(name, Cause.FAINT))
        elif isinstance(part, Mark) and not _is_ink(part, layout):
            doubts.append(Doubt(name, Cause.MAY_BE_MOLE))
        elif any(_differ(layout, rival, name) for rival in rivals):
            doubts.append(Doubt(name, Cause.AMBIGUOUS))
    return doubts


def _is_ink(mark: Mark, layout: Layout) -> bool:
    """A small black dot is the colour of a mole, but moles do not come in just that one pair."""
    if mark.foreignness > INKY:
        return True
    other = layout.scale_mark if mark is layout.notch else layout.notch
    if not other or not other.radius or mark.lookalikes > MOST_LOOKALIKES:
        return False
    return likeness(mark, other) > INKY


def _differ(a: Layout, b: Layout, name: str) -> bool:
    first, second = a.parts.get(name), b.parts.get(name)
    if not first or not second:
        return first is not second
    distance = np.linalg.norm(first.centre - second.centre)
    return bool(distance > SAME_PLACE_CM * a.chest.pixels_per_cm)
