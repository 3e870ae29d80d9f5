"""The measures as things that a surgeon can see, and which of them weighs most on a score."""

from collections import defaultdict
from collections.abc import Mapping
from decimal import Decimal

from bcct_app.clinical.harris import Grade
from bcct_app.clinical.measures import MEASURES, RATIOS, SCORES, Family
from bcct_app.clinical.rounding import round_half_up
from bcct_app.clinical.yardsticks import yardstick

_SIZES = {
    "lbc": ("Lower breast outline", "{} apart"),
    "bra": ("Nipple position", "{} apart"),
    "unr": ("Nipple height", "{} apart"),
    "bce": ("Depth below nipple", "{} difference"),
    "bcd": ("Outline length", "{} difference"),
    "bad": ("Breast area", "{} difference"),
    "bod": ("Breast shape", "{} not overlapping"),
}
_LOOKS = {  # What each step of a score means, best first.
    "scar": ("hard to see", "slightly visible", "clearly visible", "disfiguring"),
    "colour": ("much the same", "slightly different", "clearly different", "very different"),
}
_SIZE_OF_RATIO = {ratio: size for size, ratio in RATIOS.items()}


def finding(name: str) -> str:
    """What a measure is of. A length and its ratio are of one thing, as are all the scar's."""
    size = _SIZE_OF_RATIO.get(name, name)
    if size in _SIZES:
        return _SIZES[size][0]
    return "Scar" if MEASURES[name].title.startswith("Scar") else "Skin colour"


def heaviest(weights: Mapping[str, float], inputs: Mapping[str, float], grade: Grade) -> str | None:
    """The chief measure of the finding that adds most beyond what an Excellent result has.

    No two breasts overlap exactly, so the largest term of a score may be as large in everyone.
    """
    beyond_usual = {}
    for name, value in inputs.items():
        usual, error = yardstick(name)
        if value > usual + error:
            beyond_usual[name] = weights[name] * (value - usual)
    chief = _chief(beyond_usual)
    if chief or grade is Grade.EXCELLENT:
        return chief
    # Nothing stands out, yet the sum has passed a threshold.
    return _chief({name: weights[name] * value for name, value in inputs.items()})


def in_words(name: str, shown: Mapping[str, Decimal]) -> str:
    """Such as "Lower breast outline: 3.3 cm apart". A ratio is told by its size, if known."""
    size = _SIZE_OF_RATIO.get(name, name)
    measure, value = MEASURES[name], shown[name]
    if size in _SIZES and size in shown:
        amount = _SIZES[size][1].format(MEASURES[size].with_unit(shown[size]))
    elif measure.family is Family.RATIO:
        amount = f"{value.scaleb(2):f}% difference"
    elif name not in SCORES:
        amount = f"{value:f} by {measure.label}"
    elif value == int(value):
        amount = _LOOKS[name][int(value)]
    else:
        nearest = int(round_half_up(float(value), 0))
        amount = f"{_LOOKS[name][nearest]} ({value:f} of {measure.maximum})"
    return f"{finding(name)}: {amount}"


def _chief(points: Mapping[str, float]) -> str | None:
    """A finding's measures count together, since a model may split or offset one weight."""
    totals: dict[str, float] = defaultdict(float)
    for name, added in points.items():
        totals[finding(name)] += added
    adding = [name for name in points if totals[finding(name)] > 0]
    return max(adding, key=lambda name: (totals[finding(name)], points[name]), default=None)
