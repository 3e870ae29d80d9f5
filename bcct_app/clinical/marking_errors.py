"""How far one marking of a picture is from another, and how far real operators are apart."""

import math
from collections.abc import Iterator, Sequence
from typing import TypedDict

from bcct_app.clinical import asymmetry, landmarks
from bcct_app.clinical.landmarks import CONTOURS, SIDES, Marking


class Spread(TypedDict):
    """Of errors in cm."""

    count: int
    median: float
    high: float  # The 95th percentile.


# Every two of the Porto cohort's eight operators, on each of its 113 photographs. A proposal is
# set against one person's marking, so the fair yardstick is one operator against one other.
PORTO_OPERATORS = {
    "notch": Spread(count=3164, median=0.19, high=0.56),
    "nipple": Spread(count=6328, median=0.20, high=0.47),
    "outline_end": Spread(count=12656, median=0.60, high=2.08),
    "lbc": Spread(count=3164, median=0.03, high=0.23),
}


def point_errors(marking: Marking, reference: Marking) -> Iterator[tuple[str, float]]:
    """In cm, by the kind of point, for the points that both have. `reference` needs a scale."""
    cm = landmarks.cm_per_pixel(reference)
    assert cm
    kinds = {"notch": "notch"} | {f"{side}_nipple": "nipple" for side in SIDES}
    for name, kind in kinds.items():
        if name in marking:
            yield kind, cm * math.dist(marking[name], reference[name])
    for name in CONTOURS:
        if name in marking and name in reference:
            for ends in zip(_ends(marking[name]), _ends(reference[name]), strict=True):
                yield "outline_end", cm * math.dist(*ends)


def spread(errors: Sequence[float]) -> Spread:
    import numpy as np

    median, high = np.percentile(errors, [50, 95]).round(2).tolist()
    return Spread(count=len(errors), median=median, high=high)


def _ends(contour: Sequence[asymmetry.Point]) -> list[asymmetry.Point]:
    """From left to right, since a contour may be marked from either end."""
    return sorted([contour[0], contour[-1]], key=lambda point: point[0])
