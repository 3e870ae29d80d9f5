"""Her visits over time, read through one model. No stored prediction changes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple, Self

from bcct_app.clinical.measures import SCORES, labels
from bcct_app.grading.grader import Grader, Scoring
from bcct_app.grading.models import ModelVersion
from bcct_app.grading.presenters import Scale
from bcct_app.patients.models import Assessment, Visit


@dataclass(frozen=True)
class Reading:
    visit: Visit
    model: ModelVersion
    assessments: Sequence[Mapping[str, float]]
    grades_on_record: Sequence[str] = ()

    @cached_property
    def scoring(self) -> Scoring | None:
        """None if no assessment of the visit has the model's measures."""
        return Scoring.of(self.model.rule, self.assessments)

    @property
    def score(self) -> str:
        if self.scoring is None:
            return ""
        return Scale(self.model.rule, self.scoring.score).format(self.scoring.score)

    @property
    def is_borderline(self) -> bool:
        return self.scoring is not None and self.model.rule.is_borderline(self.scoring.score)

    @property
    def differs_from_record(self) -> bool:
        """Whether it gives a grade that none of the visit's assessments has."""
        if self.scoring is None or not self.grades_on_record:
            return False
        return self.scoring.grade not in self.grades_on_record


class DatedScore(NamedTuple):
    day: date
    score: float
    reading: Reading


@dataclass(frozen=True)
class Course:
    readings: Sequence[Reading]  # Empty if she has two graded visits, and no model fits two.

    @classmethod
    def of(cls, assessments: Iterable[Assessment], grader: Grader, fewest: int = 2) -> Self | None:
        """By the first model that fits the most visits. None unless the `fewest` have grades."""
        measured = defaultdict(list)
        graded = defaultdict(list)
        for each in assessments:
            if not each.withdrawn_at and each.visit.standing.is_graded:
                measured[each.visit].append(each.inputs)
            if each.prediction:
                graded[each.visit].append(each.prediction.grade)
        if len(graded) < fewest:
            return None
        by_model = [
            [Reading(visit, model, own, graded.get(visit, ())) for visit, own in measured.items()]
            for model in grader.models
        ]
        best = max(by_model, key=_fitted, default=[])
        if _fitted(best) >= min(len(graded), 2):
            return cls(best)
        return cls([]) if len(graded) > 1 else None

    @cached_property
    def dated(self) -> list[DatedScore]:
        """The readings that have a place in time and a score, oldest first."""
        dated = []
        for each in self.readings:
            if each.visit.date and each.scoring:
                dated.append(DatedScore(each.visit.date, each.scoring.score, each))
        return sorted(dated, key=lambda each: each.day)

    @property
    def differs_from_record(self) -> bool:
        return any(each.differs_from_record for each in self.readings)

    @property
    def model(self) -> ModelVersion | None:
        return self.readings[0].model if self.readings else None

    @property
    def scale(self) -> Scale | None:
        return Scale(self.model.rule) if self.model else None

    @property
    def explanation(self) -> str:
        if self.model is None:
            return (
                "No active model fits two of her visits, so their grades cannot be read as a "
                "change. Record the same measures at each visit."
            )
        sentences = [f"Read through one model: {self.model.title} ({self.model.name})."]
        if _fitted(self.readings) < len(self.readings):
            sentences.append("No active model fits every visit.")
        if any(each.scoring and each.scoring.assessments > 1 for each in self.readings):
            sentences.append("A visit counts as the mean of its assessments.")
        if any(each.visit.date is None for each in self.readings):
            sentences.append("Without dates, the order is unknown.")
        return " ".join(sentences)

    @property
    def warning(self) -> str:
        """A worse scar must not pass for no change."""
        if _fitted(self.readings) < 2:
            return ""
        recorded = {
            name for each in self.readings for inputs in each.assessments for name in inputs
        }
        used = self.model.features if self.model else ()
        if ignored := [name for name in SCORES if name in recorded and name not in used]:
            return f"This reading takes no account of {labels(ignored)}, so it may hide a change."
        return ""


def _fitted(readings: Sequence[Reading]) -> int:
    return sum(each.scoring is not None for each in readings)
