"""A report's answer, in a few words."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bcct_app.clinical.agreement import Estimate
from bcct_app.reports.blocks import Cell, Text


@dataclass(frozen=True)
class Headline:
    figure: str  # Empty where there is no answer, and then the words say why.
    words: str
    lines: Sequence[Cell] = ()  # Each is a sentence, which may lead to its patients.
    flags: Sequence[str] = ()  # Cautions that change how the figure reads.

    def blocks(self) -> Iterator[Text]:
        yield Text(f"{self.figure} {self.words}".strip(), "lead")
        if self.lines:
            yield Text(" ".join(map(str, self.lines)))


def against_chance(difference: Estimate) -> str:
    if math.isnan(difference.low):
        return "There are too few patients to rule out chance."
    if difference.low <= 0 <= difference.high:
        return "That could be chance, but does not show that the groups are alike."
    return "That is more than chance usually gives."
