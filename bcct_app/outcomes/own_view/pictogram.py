"""A hundred figures, ten to a row. The page and the PDF draw them from the same outline."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from bcct_app.clinical.harris import GRADES, Grade

FIGURES, IN_A_ROW = 100, 10
# A figure stands in a square of this side, with y downwards.
SIDE = 20
HEAD = (10, 3.4, 2.3)  # Its centre and radius.
_RIGHT_HALF = [(2.5, 6.5), (5.6, 15), (2, 15), (2, 18.8)]
BODY = [(10 + x, y) for x, y in _RIGHT_HALF] + [(10 - x, y) for x, y in reversed(_RIGHT_HALF)]
# In grey, Excellent and Poor are both dark, and Good and Fair both light. Stripes tell them apart.
STRIPES: dict[Grade, Sequence[tuple[float, ...]]] = {
    Grade.FAIR: [(7, 9, 13, 9), (6.2, 11.1, 13.8, 11.1), (5.4, 13.2, 14.6, 13.2)],
    Grade.POOR: [(8.6, 7.5, 7, 14.2), (10, 7.5, 10, 14.2), (11.4, 7.5, 13, 14.2)],
}

MEANINGS = {
    Grade.EXCELLENT: "The treated breast looks almost the same as the other.",
    Grade.GOOD: "It looks slightly different.",
    Grade.FAIR: "It looks clearly different, but is not badly out of shape.",
    Grade.POOR: "It is badly out of shape.",
}


def out_of_a_hundred(counts: Sequence[int]) -> list[int]:
    """By largest remainders, so that they sum to 100. A tie goes to the later, and worse, grade."""
    parts = [divmod(FIGURES * count, sum(counts)) for count in counts]
    shares = [whole for whole, _ in parts]
    by_claim = sorted(range(len(parts)), key=lambda place: (parts[place][1], place), reverse=True)
    for place in by_claim[: FIGURES - sum(shares)]:
        shares[place] += 1
    return shares


@dataclass(frozen=True)
class Share:
    grade: Grade
    women: int
    figures: int

    @property
    def number(self) -> str:
        """A result that happened is never shown as none."""
        return "Under 1" if self.women and not self.figures else str(self.figures)

    @property
    def meaning(self) -> str:
        return MEANINGS[self.grade]

    @property
    def stripes(self) -> Sequence[tuple[float, ...]]:
        """Each from one x and y to another."""
        return STRIPES.get(self.grade, ())


@dataclass(frozen=True)
class Pictogram:
    counts: Sequence[int]  # Of women, by grade.

    side: ClassVar = SIDE
    width: ClassVar = SIDE * IN_A_ROW
    head: ClassVar = HEAD
    body: ClassVar = BODY

    @property
    def shares(self) -> list[Share]:
        return list(map(Share, GRADES, self.counts, out_of_a_hundred(self.counts)))

    @property
    def figures(self) -> list[tuple[Grade, int, int]]:
        """Each one's grade, and the left and top of its square."""
        grades = [share.grade for share in self.shares for _ in range(share.figures)]
        return [
            (grade, SIDE * (place % IN_A_ROW), SIDE * (place // IN_A_ROW))
            for place, grade in enumerate(grades)
        ]

    @property
    def description(self) -> str:
        shares = ", ".join(f"{each.number} {each.grade.label}" for each in self.shares)
        return f"Of {FIGURES} women: {shares}."
