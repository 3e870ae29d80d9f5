"""Reasons to look again at a marking that can be measured, but is unlike a real one.

The limits are wide: they query one of the Porto cohort's 904 markings.
"""

import math
from collections.abc import Iterator

from bcct_app.clinical import asymmetry, landmarks
from bcct_app.clinical.landmarks import SIDES, Marking, lowest_point
from bcct_app.clinical.rounding import round_keeping

NOTCH_TO_NIPPLE_CM = (13, 42)
STEEPEST_LEAN_DEGREES = 8
# These three are shares of the distance across from one nipple to the other.
NOTCH_OFF_CENTRE = 0.2
LOWEST_ASIDE = 0.3
HEIGHTS_APART = 0.5
# Of a breast's depth below the notch.
MOST_BELOW_NIPPLE = 0.5


def queries(marking: Marking) -> Iterator[str]:
    """`marking` is one that `landmarks.measures` accepts."""
    marking = landmarks.levelled(marking)
    notch = marking["notch"]
    left, right = (marking[f"{side}_nipple"] for side in SIDES)
    width = right[0] - left[0]
    if abs(notch[0] - (left[0] + right[0]) / 2) > NOTCH_OFF_CENTRE * width:
        yield (
            "The sternal notch is far from midway between the nipples. Check those three points, "
            "and that she stands upright and faces the camera."
        )
    if abs(left[1] - right[1]) > HEIGHTS_APART * width:
        yield "One nipple is very much higher than the other. Check both points."
    yield from _about_the_scale(marking)
    for side in SIDES:
        yield from _about_a_breast(marking, side, width)


def _about_the_scale(marking: Marking) -> Iterator[str]:
    if abs(landmarks.lean_degrees(marking)) > STEEPEST_LEAN_DEGREES:
        yield (
            "The scale mark is not straight below the notch. Check both points: if the picture "
            "is tilted, every difference in height is wrong."
        )
    if cm := landmarks.cm_per_pixel(marking):
        notch = marking["notch"]
        reach = cm * sum(math.dist(notch, marking[f"{side}_nipple"]) for side in SIDES) / 2
        shortest, longest = NOTCH_TO_NIPPLE_CM
        if not shortest <= reach <= longest:
            shown = round_keeping(reach, 0, lambda cm: shortest <= cm <= longest)
            yield (
                f"By this scale her nipples are {shown:f} cm from the notch, where {shortest} to "
                f"{longest} cm is usual. Check the scale's points and its length."
            )


def _about_a_breast(marking: Marking, side: str, width: float) -> Iterator[str]:
    breast, top = SIDES[side], marking["notch"][1]
    nipple, lowest = marking[f"{side}_nipple"], lowest_point(marking, side)
    if nipple[1] > lowest[1]:
        yield f"On {breast}, the nipple is below the breast's lowest point."
    elif lowest[1] - nipple[1] > MOST_BELOW_NIPPLE * (lowest[1] - top):
        yield f"On {breast}, the lowest point is very far below the nipple."
    if abs(lowest[0] - nipple[0]) > LOWEST_ASIDE * width:
        yield f"On {breast}, the lowest point is far to one side of the nipple."
    if contour := marking.get(f"{side}_contour"):
        from shapely import LineString

        if not LineString(asymmetry.curve(contour)).is_simple:
            yield f"The outline of {breast} crosses itself."
        if max(contour[0][1], contour[-1][1]) > nipple[1]:
            yield f"The outline of {breast} stops below the nipple. Take both ends higher."
