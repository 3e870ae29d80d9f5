"""When a panel's answers amount to a consensus."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from bcct_app.clinical.change import Change
from bcct_app.clinical.harris import GRADES, Grade

CANNOT_ASSESS = "cannot_assess"

Level = Grade | Change  # A step of either scale that a panel can be asked to use.


class Majority(StrEnum):
    """Either can be met by only one grade at a time."""

    MORE_THAN_HALF = "more_than_half"
    TWO_THIRDS = "two_thirds"

    @property
    def label(self) -> str:
        return "More than half" if self is Majority.MORE_THAN_HALF else "At least two thirds"

    def is_met(self, votes: int, total: int) -> bool:
        return 2 * votes > total if self is Majority.MORE_THAN_HALF else 3 * votes >= 2 * total


@dataclass(frozen=True)
class Spread:
    """The answers to one question about one case in one round."""

    votes: tuple[int, ...] = (0,) * len(GRADES)  # For each of the levels.
    cannot_assess: int = 0
    levels: tuple[Level, ...] = GRADES

    @classmethod
    def of(cls, answers: Iterable[str], levels: tuple[Level, ...] = GRADES) -> "Spread":
        counts = Counter(answers)
        return cls(tuple(counts[level] for level in levels), counts[CANNOT_ASSESS], levels)

    @property
    def total(self) -> int:
        """The denominator: those who gave a grade."""
        return sum(self.votes)

    @property
    def by_grade(self) -> list[tuple[Level, int]]:
        return list(zip(self.levels, self.votes, strict=True))

    @property
    def most_votes(self) -> int:
        return max(self.votes)

    @property
    def leaders(self) -> list[Level]:
        """The most chosen grade, or several if they tie."""
        return [grade for grade, votes in self.by_grade if votes and votes == self.most_votes]

    @property
    def mean(self) -> float | None:
        """From 0 (excellent) to 3 (poor)."""
        ranks = sum(grade.rank * votes for grade, votes in self.by_grade)
        return ranks / self.total if self.total else None

    @property
    def discord(self) -> float:
        """The mean number of grades between two of its raters."""
        steps = sum(
            abs(one.rank - other.rank) * ours * theirs
            for one, ours in self.by_grade
            for other, theirs in self.by_grade
        )
        return steps / max(self.total * (self.total - 1), 1)

    def consensus(self, majority: Majority, fewest: int) -> Level | None:
        enough = self.total >= max(fewest, 1)
        return self.leaders[0] if enough and majority.is_met(self.most_votes, self.total) else None
