"""What a proposal is unsure of, as codes to store and as sentences to show."""

from enum import StrEnum
from typing import NamedTuple

PICTURE = "picture"


class Cause(StrEnum):
    NOT_FOUND = "not_found"
    FAINT = "faint"
    AMBIGUOUS = "ambiguous"
    MAY_BE_MOLE = "may_be_mole"
    CUT_OFF = "cut_off"
    ODD_LAYOUT = "odd_layout"


class Doubt(NamedTuple):
    part: str  # A key of the landmarks, or "picture" for all of it.
    cause: Cause

    @property
    def sentence(self) -> str:
        if self == (PICTURE, Cause.NOT_FOUND):
            return _NO_TORSO
        return _SENTENCES[self.cause].format(part=_PARTS[self.part])


_PARTS = {
    PICTURE: "the picture",
    "notch": "the sternal notch",
    "scale_mark": "the scale mark",
    "image_left_nipple": "her right nipple (on the left of the picture)",
    "image_right_nipple": "her left nipple (on the right of the picture)",
    "image_left_contour": "the outline of her right breast (on the left of the picture)",
    "image_right_contour": "the outline of her left breast (on the right of the picture)",
}
_NO_TORSO = (
    "Could not find the notch and nipples. "
    "Check that the picture is upright and shows both breasts from the front."
)
_SENTENCES = {
    Cause.NOT_FOUND: "Could not find {part}. Place it yourself.",
    Cause.FAINT: "Check {part}: it is hard to see.",
    Cause.AMBIGUOUS: "Check {part}: another place fits almost as well.",
    Cause.MAY_BE_MOLE: "Check {part}: the spot found there may be a mole and not ink.",
    Cause.CUT_OFF: "Check {part}: it is not all in the picture.",
    Cause.ODD_LAYOUT: (
        "Check the notch and nipples: they do not lie as they usually do in an upright picture "
        "from the front."
    ),
}
