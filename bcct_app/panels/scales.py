"""What a panel asks its raters, and the answers that it takes."""

from collections.abc import Mapping
from dataclasses import dataclass

from bcct_app.clinical.change import CHANGES
from bcct_app.clinical.consensus import CANNOT_ASSESS, Level
from bcct_app.clinical.harris import GRADES


@dataclass(frozen=True)
class Scale:
    questions: Mapping[str, str]  # Each one's field on a rating, and its name on a page.
    levels: tuple[Level, ...]
    instruction: str  # For whoever sends another answer.

    @property
    def main(self) -> str:
        """The question that decides the consensus."""
        return next(iter(self.questions))

    @property
    def answers(self) -> dict[str, str]:
        """Each with its label."""
        labels = {level.value: level.label for level in self.levels}
        return labels | {CANNOT_ASSESS: "Cannot assess"}

    @property
    def ranks(self) -> dict[str, float]:
        return {level.value: float(level.rank) for level in self.levels}

    def key_for(self, answer: str) -> int:
        """The keyboard's."""
        return 0 if answer == CANNOT_ASSESS else self.levels.index(answer) + 1


HARRIS = Scale(
    {"grade": "Overall result", "scar": "Scar visibility", "colour": "Colour difference"},
    GRADES,
    "Choose one of the four grades, or “cannot assess”.",
)
CHANGE = Scale(
    {"change": "Change in appearance"},
    CHANGES,
    "Choose no change, mild change, marked change or “cannot assess”.",
)
