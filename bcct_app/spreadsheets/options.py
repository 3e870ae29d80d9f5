"""What a file may leave open, and the answers that a user can give."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple


class Wording(NamedTuple):
    subject: str
    text: str
    choices: Mapping[str, str]


QUESTIONS = {
    "date_order": Wording(
        "Dates",
        "Does the day or the month come first in dates?",
        {"dmy": "Day first (03/04 is 3 April)", "mdy": "Month first (03/04 is 4 March)"},
    ),
    "length_unit": Wording(
        "Lengths",
        "Are the lengths in centimetres or millimetres?",
        {"cm": "Centimetres", "mm": "Millimetres"},
    ),
    "score_scale": Wording(
        "Scar and colour",
        "Do scar and colour run from 0 to 3, or from 1 to 4?",
        {"0-3": "0 (Excellent) to 3 (Poor)", "1-4": "1 (Excellent) to 4 (Poor)"},
    ),
    "grade_coding": Wording(
        "Grades",
        "Which number is Excellent?",
        {
            "1=excellent": "1 is Excellent, 4 is Poor",
            "4=excellent": "4 is Excellent, 1 is Poor",
            "0=excellent": "0 is Excellent, 3 is Poor",
        },
    ),
}
TICKED = "ticked"
TWINS = {
    "correct": "They correct the stored ones",
    "add": "They are further assessments",
}


@dataclass(frozen=True)
class Options:
    answers: Mapping[str, str] = field(default_factory=dict)  # Keyed as QUESTIONS is.
    sheet: str = ""
    # From a header, or a position such as "#3", to "ignore", a field, or "field@visit".
    columns: Mapping[str, str] = field(default_factory=dict)
    # Pairs of the unit's own value and ours, such as "Bom" and "good". Ours may be "", for none.
    values: Sequence[Sequence[str]] = ()
    encoding: str = ""
    header_row: int | None = None
    # Answers that outrank what the file's headers state, which those in `answers` do not.
    overruled: Mapping[str, str] = field(default_factory=dict)
    id_prefix: str = ""  # For BCCT.core's database, whose rows have no identifiers.
    twins: str = ""  # A key of TWINS, or TICKED.
    ticked_twins: Sequence[int] = ()  # The keys of the assessments that are then corrected.

    def corrects(self, assessment: int) -> bool:
        """Whether the near twin of the assessment with this key is a correction of it."""
        return self.twins == "correct" or (self.twins == TICKED and assessment in self.ticked_twins)


def flag(question: str) -> str:
    """The command-line option that answers this question."""
    return f"--{question.replace('_', '-')}"


def column_choice(text: str) -> tuple[str, str]:
    """An entry of `Options.columns`, as the commands and the API take it."""
    header, equals, choice = text.rpartition("=")
    if not equals:
        raise ValueError('Write it like "Their header=lbc", or "Their header=lbc@year 3".')
    name, at, visit = choice.partition("@")
    return header, f"{name.strip().lower()}{at}{visit.strip()}"


def value_choice(text: str) -> tuple[str, str]:
    """An entry of `Options.values`, as the commands and the API take it."""
    theirs, _, ours = text.rpartition("=")
    if not theirs.strip() or not ours.strip():
        raise ValueError('Write it like "Bom=good", "Esq=left" or "-99=missing".')
    return theirs.strip(), ours.strip()
