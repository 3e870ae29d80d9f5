"""Reasons to doubt a grade, and which of them matters most."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum, auto

from bcct_app.clinical.harris import Grade
from bcct_app.clinical.measures import MEASURES, SCORES

LONGEST_BRIEF = 10  # In words.
LIMIT = "The grade supports clinical judgement and does not replace it."


class Doubt(IntEnum):
    """The kinds of caution, from the likeliest to mean that the grade is silently wrong."""

    # The grade means nothing, or rests on a number that is probably a slip.
    SYNTHETIC_MODEL = auto()
    UNUSUAL_VALUE = auto()
    ODD_MARKING = auto()
    TILT = auto()
    # Something in her record speaks against this grade.
    CONTRADICTION = auto()
    OUTDATED = auto()
    MAY_BE_TOO_LATE = auto()
    DISAGREEMENT = auto()
    # The model cannot see all of this case.
    OUT_OF_RANGE = auto()
    UNUSED_SCORES = auto()
    MISSING_GRADES = auto()
    # The grade is as right as any that this model gives.
    EARLY = auto()
    UNPROVEN_MODEL = auto()
    UNUSED_REFERENCE = auto()


@dataclass(frozen=True)
class Caution:
    doubt: Doubt
    text: str
    brief: str  # For a result's first screen, in at most LONGEST_BRIEF words.
    with_all_digits: str = ""  # Where `text` quotes a rounded measure.

    @property
    def unrounded(self) -> str:
        """For the API, which quotes a measure as it was sent."""
        return self.with_all_digits or self.text


def most_serious_first(cautions: Iterable[Caution]) -> list[Caution]:
    return sorted(cautions, key=lambda caution: caution.doubt)


def contradictions(grade: Grade, measures: Mapping[str, float]) -> Iterator[Caution]:
    """Findings that sit badly with Excellent or Good: a weighted sum can hide one bad part."""
    if not grade.is_acceptable:
        return
    too_kind = f"{grade.label} may be too kind."
    lbc = MEASURES["lbc"]
    if measures.get("lbc", 0) >= lbc.too_much_for_good:
        size = lbc.format(measures["lbc"])
        typical = f"is typical of a Fair or Poor result. {too_kind}"
        yield Caution(
            Doubt.CONTRADICTION,
            f"An LBC of {size} {typical}",
            f"{grade.label} may be too kind: lower outlines {size} apart.",
            f"An LBC of {lbc.unrounded(measures['lbc'])} {typical}",
        )
    for name in SCORES:
        if measures.get(name, 0) >= MEASURES[name].too_much_for_good:
            text = f"The {name} is scored Poor. {too_kind}"
            yield Caution(Doubt.CONTRADICTION, text, text)


def unusual_values(measures: Mapping[str, float]) -> Iterator[Caution]:
    for name, value in measures.items():
        measure = MEASURES[name]
        if query := measure.query(value):
            size = measure.format(value)
            text = query.replace(f" of {measure.unrounded(value)} ", f" of {size} ")
            brief = f"{measure.label} of {size} is unusually large. Check it."
            yield Caution(Doubt.UNUSUAL_VALUE, text, brief, query)
