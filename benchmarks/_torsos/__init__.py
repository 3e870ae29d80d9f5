"""Synthetic pictures of a shaded mannequin, whose landmarks and colours are known exactly.

    picture = draw(INVENTED, Conditions())      # A plain picture, from no reference data.
    picture.jpeg, picture.marking               # The file, and the truth in its pixels.

    for seed, marking in enumerate(held_out_markings()):    # Real outlines.
        conditions = replace(hard_conditions(seed), ink=None)
        picture = draw(marking, conditions)
        conditions.tone                                     # One of TONES, to report by.

`Conditions(view=View.SIDE)`, `View.WALL` and `View.HALF` give pictures that must be refused.
The same arguments always give the same picture. These are far easier than photographs.
"""

from benchmarks._torsos.camera import Picture, draw
from benchmarks._torsos.conditions import (
    INKS,
    TONES,
    Conditions,
    Ink,
    Scar,
    Shift,
    View,
    hard_conditions,
)
from benchmarks._torsos.markings import INVENTED, held_out_markings

__all__ = [
    "INKS",
    "INVENTED",
    "TONES",
    "Conditions",
    "Ink",
    "Picture",
    "Scar",
    "Shift",
    "View",
    "draw",
    "hard_conditions",
    "held_out_markings",
]
