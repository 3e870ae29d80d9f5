"""The table of measures. Columns, forms, files, the API and the feature picker derive from it."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import StrEnum

from bcct_app.clinical.rounding import round_keeping

# The median LBC of the Porto cohort's fair results.
TYPICAL_FAIR_LBC = 3.0
# A panel's mean from here up is nearer to Poor than to Fair.
POOR_SCORE = 2.5


class Family(StrEnum):
    ASYMMETRY = "Asymmetry"
    RATIO = "Asymmetry ratios"
    SCORE = "Scar and colour"
    HISTOGRAM = "BCCT.core's colour and scar distances"
    COLOUR = "Measured colour"


@dataclass(frozen=True)
class Measure:
    """One quantity. Each runs from 0, no difference between the breasts, to `maximum`."""

    name: str
    label: str
    title: str
    family: Family
    unit: str
    maximum: float
    help: str
    unusual_above: float = math.inf
    other_spellings: tuple[str, ...] = ()
    levels: tuple[str, ...] = ()  # What each grade of a score looks like, best first.
    too_much_for_good: float = math.inf  # From here up, Excellent or Good is doubted.

    @property
    def spellings(self) -> tuple[str, ...]:
        """Column headers that mean this measure."""
        return (self.name, self.title, *self.other_spellings)

    @property
    def decimals(self) -> int:
        """As a clinician rounds: a length to a millimetre, an area to a square centimetre."""
        if self.family in (Family.RATIO, Family.HISTOGRAM):
            return 2
        return 0 if self.unit == "cm²" else 1

    def rounded(
        self, value: float, *, finer: int = 0, keeping: Callable[[float], object] = lambda _: None
    ) -> Decimal:
        """With more digits only where fewer would cross a limit, or change what `keeping` says."""
        if self.family is Family.SCORE and float(value).is_integer():
            return Decimal(int(value))

        def judge(number: float) -> object:
            return number > self.unusual_above, number >= self.too_much_for_good, keeping(number)

        return round_keeping(value, self.decimals + finer, judge)

    def format(self, value: float) -> str:
        """For a person to read: "3.3 cm"."""
        return self.with_unit(self.rounded(value))

    def with_unit(self, number: Decimal) -> str:
        return f"{number:f} {self.unit}".strip()

    def unrounded(self, value: float) -> str:
        """For a limit, or a message that quotes what was sent."""
        return f"{value:.5g} {self.unit}".strip()

    def fault(self, value: float) -> str | None:
        """Why `value` is impossible, or None."""
        if 0 <= value <= self.maximum:
            return None
        fault = f"{self.label} must be between 0 and {self.unrounded(self.maximum)}."
        if self.family is Family.SCORE:
            return f"{fault} 0 is Excellent and 3 is Poor."
        if value < 0:
            return f"{fault} Give the size of the difference, without a sign."
        if self.unit == "cm" and value <= 10 * self.maximum:
            # It may have been converted from millimetres already, so no division is advised.
            check = "Check the number, and whether it is in centimetres or millimetres."
            return f"{fault} This is read as {self.unrounded(value)}. {check}"
        return fault

    def query(self, value: float) -> str | None:
        """Why `value`, though possible, deserves a second look, or None."""
        if value <= self.unusual_above:
            return None
        query = f"{self.label} of {self.unrounded(value)} is unusually large."
        return f"{query} Check that it is not in millimetres." if self.unit == "cm" else query


def _length(name: str, title: str, help: str, unusual_above: float = 12) -> Measure:
    return Measure(name, name.upper(), title, Family.ASYMMETRY, "cm", 25, help, unusual_above)


def _area(name: str, title: str, help: str) -> Measure:
    return Measure(name, name.upper(), title, Family.ASYMMETRY, "cm²", 1000, help, 300)


def _ratio(measure: Measure) -> Measure:
    # A difference is at most twice the mean of two positive sizes. BCE's sizes can be negative,
    # where a nipple hangs below the contour, so its ratio has no such bound.
    return Measure(
        name=f"p{measure.name}",
        label=f"p{measure.label}",
        title=f"Relative {measure.title.lower()}",
        family=Family.RATIO,
        unit="",
        maximum=20 if measure.name == "bce" else 2,
        help=f"{measure.label} divided by its mean size on the two sides.",
        unusual_above=2,
    )


def _score(
    name: str, title: str, help: str, *, spellings: tuple[str, ...], levels: tuple[str, ...]
) -> Measure:
    score = Measure(name, name.capitalize(), title, Family.SCORE, "", 3, help)
    return replace(score, other_spellings=spellings, levels=levels, too_much_for_good=POOR_SCORE)


def _colour(name: str, label: str, title: str, help: str, unusual_above: float = 30) -> Measure:
    return Measure(name, label, title, Family.COLOUR, "", 100, help, unusual_above)


def _histogram_distances() -> Iterator[Measure]:
    for prefix, subject in (("c", "Colour"), ("s", "Scar")):
        for code, distance in (("X2", "chi-square"), ("EMD", "earth mover's")):
            for channel in ("L", "a", "b", "Lab"):
                label = f"{prefix}{code}{channel}"
                title = f"{subject} {distance} distance in {channel}"
                help = "As BCCT.core reports it."
                yield Measure(label.lower(), label, title, Family.HISTOGRAM, "", 100, help)


_ASYMMETRY = (
    replace(
        _length(
            "lbc", "Lower breast contour", "How far apart in height the two lowest points are."
        ),
        too_much_for_good=TYPICAL_FAIR_LBC,
    ),
    _length(
        "bra",
        "Breast retraction assessment",
        "How far apart the nipples would be with one side mirrored on to the other.",
    ),
    _length("unr", "Upward nipple retraction", "How far apart in height the two nipples are."),
    _length(
        "bce",
        "Breast compliance evaluation",
        "The difference in height from each nipple to its breast's lowest point.",
    ),
    # Contours are long: differences near 14 cm occur in real patients.
    _length("bcd", "Breast contour difference", "The difference in contour length.", 18),
    _area("bad", "Breast area difference", "The difference in area."),
    _area("bod", "Breast overlap difference", "The area not shared when one side is mirrored."),
)
_SCORES = (
    _score(
        "scar",
        "Scar visibility",
        "How visible the scar is.",
        spellings=("scar score",),
        levels=("Hard to see", "Fine and flat", "Wide, raised or dark", "Disfiguring"),
    ),
    _score(
        "colour",
        "Colour difference",
        "How much the skin's colour differs between the breasts.",
        spellings=("color", "colour score", "skin colour change"),
        levels=("The same", "Slight", "Clear at a glance", "Severe"),
    ),
)
_COLOURS = (
    _colour("skin_l", "Skin ΔL*", "Skin lightness difference", "Between the breasts, in CIELAB."),
    _colour("skin_a", "Skin Δa*", "Skin redness difference", "Between the breasts, in CIELAB."),
    _colour("skin_b", "Skin Δb*", "Skin yellowness difference", "Between the breasts, in CIELAB."),
    _colour("skin_de", "Skin ΔE", "Skin CIELAB distance", "ΔE*ab between the breasts' skin."),
    _colour(
        "scar_de",
        "Scar ΔE",
        "Scar CIELAB distance",
        "ΔE*ab between the scar and the skin beside it.",
        unusual_above=60,
    ),
)

MEASURES = {
    measure.name: measure
    for family in (_ASYMMETRY, map(_ratio, _ASYMMETRY), _SCORES, _histogram_distances(), _COLOURS)
    for measure in family
}
RATIOS = {measure.name: _ratio(measure).name for measure in _ASYMMETRY}  # By their lengths.
SCORES = tuple(measure.name for measure in _SCORES)
COLOURS = tuple(measure.name for measure in _COLOURS)


def labels(names: Iterable[str]) -> str:
    """The measures as a sentence lists them: "LBC, Scar and Colour"."""
    return listed(MEASURES[name].label for name in names)


def listed(words: Iterable[str], joint: str = "and") -> str:
    *first, last = words
    return f"{', '.join(first)} {joint} {last}" if first else last
