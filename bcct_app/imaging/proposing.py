"""Proposing a marking for a person to confirm."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from bcct_app.clinical.asymmetry import Point
from bcct_app.clinical.landmarks import SIDES, Marking
from bcct_app.imaging import layouts
from bcct_app.imaging.areolae import nipple_in
from bcct_app.imaging.chest import Chest
from bcct_app.imaging.doubts import PICTURE, Cause, Doubt
from bcct_app.imaging.layouts import LEFT, RIGHT
from bcct_app.imaging.outlines import trace
from bcct_app.imaging.pixels import Pixels

NEEDED = ("notch", LEFT, RIGHT)


class Proposal(NamedTuple):
    landmarks: dict[str, Any]
    doubts: list[Doubt]


def propose(
    pixels: Pixels,
    known: Marking | None = None,
    through: Mapping[str, Sequence[Point]] | None = None,
) -> Proposal:
    """`known` landmarks are kept as given. `through` holds, by contour, points that it must keep."""
    landmarks = dict(known or {})
    given = {n: np.array(landmarks[n], float) for n in (*NEEDED, "scale_mark") if landmarks.get(n)}
    search = layouts.Search(pixels, given)
    found = search.with_both_nipples()
    if not found or found[0].score < 3:
        found = search.with_one_nipple()
    if not found or found[0].score < 3:
        if len(given.keys() & NEEDED) < 3:
            return Proposal(landmarks, [Doubt(PICTURE, Cause.NOT_FOUND)])
        layout, chest = None, Chest(*(given[n] for n in NEEDED))
    else:
        layout = found[0]
        for name, areola in ((LEFT, layout.left), (RIGHT, layout.right)):
            if areola and name not in given:
                landmarks[name] = nipple_in(pixels, areola).round(1).tolist()
        for name, mark in (("notch", layout.notch), ("scale_mark", layout.scale_mark)):
            if mark and name not in given and not (name == "scale_mark" and "ruler" in landmarks):
                landmarks[name] = mark.centre.round(1).tolist()
        chest = Chest(
            *(np.array(landmarks.get(n, p)) for n, p in zip(NEEDED, layout.chest, strict=True))
        )
    doubts = [Doubt(name, Cause.NOT_FOUND) for name in NEEDED if name not in landmarks]
    for side in SIDES:
        name = f"{side}_contour"
        if name in landmarks or f"{side}_lowest" in landmarks:
            continue
        if "notch" in landmarks and f"{side}_nipple" in landmarks:
            pins = np.array((through or {}).get(name, []), float).reshape(-1, 2)
            outline = trace(pixels, chest, side, pins)
            landmarks[name] = outline.knots.tolist()
            if outline.seen_at_bottom < 0.5:
                doubts.append(Doubt(name, Cause.FAINT))
            elif outline.lead < 1.5:
                doubts.append(Doubt(name, Cause.AMBIGUOUS))
    return Proposal(landmarks, doubts)
