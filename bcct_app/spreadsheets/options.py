"""What a file may leave open, and the answers that a user can give."""

from collections.abc import Mapping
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


@dataclass(frozen=True)
class Options:
    answers: Mapping[str, str] = field(default_factory=dict)  # Keyed as QUESTIONS is.
    sheet: str = ""
    # From a header, or a position such as "#3", to a field's name or "ignore".
    columns: Mapping[str, str] = field(default_factory=dict)


def flag(question: str) -> str:
    """The command-line option that answers this question."""
    return f"--{question.replace('_', '-')}"


def column_choice(text: str) -> tuple[str, str]:
    """An entry of `Options.columns`, as the commands and the API take it."""
    header, equals, name = text.rpartition("=")
    if not equals:
        raise ValueError('Write it like "Their header=lbc".')
    return header, name.strip().lower()
