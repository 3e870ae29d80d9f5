"""Proposing a marking for a person to confirm."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from bcct_app.clinical.asymmetry import Point
from bcct_app.clinical.landmarks import ANCHORS, SIDES, Marking
from bcct_app.imaging.chest import Chest
from bcct_app.imaging.doubts import PICTURE, Cause, Doubt
from bcct_app.imaging.locating import Located, locate
from bcct_app.imaging.outlines import trace
from bcct_app.imaging.patch import is_in_picture
from bcct_app.imaging.pixels import Pixels

UNUSUAL = 8  # In `prior.oddness`.


class Proposal(NamedTuple):
    landmarks: dict[str, Any]
    doubts: list[Doubt]


def propose(
    pixels: Pixels,
    known: Marking | None = None,
    through: Mapping[str, Sequence[Point]] | None = None,
) -> Proposal:
    """Whichever landmarks can be found, leaving out the rest and what depends on them.

    `known` landmarks are kept as given. `through` holds, by contour, points that it must contain.
    """
    known = known or {}
    present = {name for name, value in known.items() if value is not None}
    given = {name: np.array(known[name], float) for name in present & {*ANCHORS, "scale_mark"}}
    located = _locate(pixels, given, has_scale=bool(present & {"scale_mark", "ruler"}))

    found = {name: point.tolist() for name, point in located.points.items()}
    doubts = _about_the_chest(pixels, located.points) + located.doubts
    for side in SIDES:
        name = f"{side}_contour"
        is_marked = present & {name, f"{side}_lowest"}
        if is_marked or not found.keys() >= {"notch", f"{side}_nipple"}:
            continue
        pins = np.array((through or {}).get(name, []), float).reshape(-1, 2)
        outline = located.outlines.get(side)
        if outline is None or len(pins):
            outline = trace(pixels, Chest.completing(located.points), side, pins)
        found[name] = outline.knots.tolist()
        if outline.doubt:
            doubts.append(Doubt(name, outline.doubt))
    return Proposal({**known, **found} | {name: known[name] for name in present}, doubts)


def _locate(pixels: Pixels, given: dict[str, np.ndarray], *, has_scale: bool) -> Located:
    if has_scale and given.keys() >= {*ANCHORS}:
        return Located(given, [], {})
    located = locate(pixels, given)
    if has_scale and "scale_mark" not in given:
        # The mark still helped to find the notch, but a marking has only one scale.
        located.points.pop("scale_mark", None)
        return located._replace(doubts=[d for d in located.doubts if d.part != "scale_mark"])
    return located


def _about_the_chest(pixels: Pixels, points: Mapping[str, np.ndarray]) -> list[Doubt]:
    missing = [name for name in ANCHORS if name not in points]
    if len(missing) == len(ANCHORS):
        return [Doubt(PICTURE, Cause.NOT_FOUND)]
    doubts = [Doubt(name, Cause.NOT_FOUND) for name in missing]
    for name in ANCHORS:
        if name in points and not is_in_picture(pixels, points[name]):
            doubts.append(Doubt(name, Cause.CUT_OFF))
    if len(missing) < 2 and Chest.completing(points).oddness() > UNUSUAL:
        doubts.append(Doubt(PICTURE, Cause.ODD_LAYOUT))
    return doubts
