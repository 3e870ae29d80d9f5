"""How large a measure is in an Excellent result, and how far two operators differ on it.

Both come from the Porto cohort: 113 photographs, each marked by eight operators.
"""

from collections.abc import Mapping
from typing import NamedTuple

from bcct_app.clinical.measures import SCORES

SCORE_STEP = 1  # Two clinicians may well score one scar a step apart.


class Yardstick(NamedTuple):
    usual: float  # The median among the Excellent results.
    # Two markings of one photograph differ by less 19 times in 20: 1.96 √2 times the standard
    # deviation within a photograph.
    error: float


PORTO = {
    "bra": Yardstick(2.3, 0.76),
    "lbc": Yardstick(0.9, 0.34),
    "unr": Yardstick(1, 0.56),
    "bce": Yardstick(0.5, 0.58),
    "bcd": Yardstick(1.5, 2.1),
    "bad": Yardstick(16, 18),
    "bod": Yardstick(33, 24),
    "pbra": Yardstick(0.1, 0.031),
    "plbc": Yardstick(0.037, 0.015),
    "punr": Yardstick(0.049, 0.027),
    "pbce": Yardstick(0.11, 0.17),
    "pbcd": Yardstick(0.042, 0.061),
    "pbad": Yardstick(0.09, 0.1),
    "pbod": Yardstick(0.18, 0.13),
    "cx2l": Yardstick(0.058, 0.024),
    "cx2a": Yardstick(0.0096, 0.019),
    "cx2b": Yardstick(0.057, 0.028),
    "cx2lab": Yardstick(0.032, 0.02),
    "cemdl": Yardstick(0.71, 0.27),
    "cemda": Yardstick(0.058, 0.028),
    "cemdb": Yardstick(0.19, 0.043),
    "cemdlab": Yardstick(0.1, 0.035),
    "sx2l": Yardstick(0.35, 0.28),
    "sx2a": Yardstick(0.045, 0.096),
    "sx2b": Yardstick(0.21, 0.19),
    "sx2lab": Yardstick(0.2, 0.25),
    "semdl": Yardstick(1.6, 1),
    "semda": Yardstick(0.14, 0.11),
    "semdb": Yardstick(0.38, 0.18),
    "semdlab": Yardstick(0.31, 0.17),
}
_UNKNOWN = Yardstick(0, 0)  # The cohort has no scores of scar or colour, and no CIELAB colours.


def yardstick(name: str) -> Yardstick:
    return PORTO.get(name, _UNKNOWN)


def marking_error(weights: Mapping[str, float]) -> float:
    """How far marking alone can move a score.

    The measures' errors are added, not combined in squares: they come from the same points, and
    the sum holds however they are correlated.
    """
    return sum(abs(weight) * yardstick(name).error for name, weight in weights.items())


def unknown_error(weights: Mapping[str, float], changes: Mapping[str, float]) -> float:
    """How much of a score's change may be the scorer's or the lighting's, for all that is known."""
    doubtful = 0.0
    for name, weight in weights.items():
        if name in SCORES:
            doubtful += abs(weight) * min(abs(changes[name]), SCORE_STEP)
        elif name not in PORTO:
            doubtful += abs(weight * changes[name])
    return doubtful
