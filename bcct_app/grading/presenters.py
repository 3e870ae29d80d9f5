"""What pages show of a rule and of one result."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, partial
from typing import Self

from bcct_app.clinical import findings
from bcct_app.clinical.cautions import Caution, contradictions, unusual_values
from bcct_app.clinical.harris import GRADES, Grade
from bcct_app.clinical.measures import MEASURES, SCORES, labels
from bcct_app.clinical.rounding import MOST_DECIMALS
from bcct_app.grading import evidence
from bcct_app.grading.arithmetic import Arithmetic
from bcct_app.grading.chances import Chance, chances
from bcct_app.grading.grader import Result, Scoring
from bcct_app.grading.models import ModelVersion
from bcct_app.grading.rule import Rule


@dataclass(frozen=True)
class Band:
    """One grade's stretch of the scale. Positions are percentages of the drawing's width."""

    grade: Grade
    start: float
    width: float
    threshold: str  # Its upper end; empty for the last grade.
    scores: str

    @property
    def middle(self) -> float:
        return self.start + self.width / 2

    @property
    def end(self) -> float:
        return self.start + self.width


@dataclass(frozen=True)
class Scale:
    """A rule with ordered thresholds, drawn as a line with a score marked on it."""

    rule: Rule
    score: float | None = None

    @cached_property
    def decimals(self) -> int:
        """Enough for a fiftieth of a grade, and to tell a score from a threshold just passed."""
        decimals = max(2, math.ceil(math.log10(50 / self.rule.grade_width)))
        if self.score is not None:
            passed = self.rule.thresholds[: self.rule.grades.index(self.rule.grade(self.score))]
            while any(round(cut, decimals) == round(self.score, decimals) for cut in passed):
                decimals += 1
        return decimals

    @property
    def bands(self) -> list[Band]:
        edges = [0, *map(self._position, self.rule.thresholds), 100]
        cuts = ["", *map(self.format, self.rule.thresholds), ""]
        possible = self.rule.possible_grades
        return [
            Band(
                grade=grade,
                start=edges[i],
                width=max(edges[i + 1] - edges[i], 0),
                threshold=cuts[i + 1],
                scores=_range(cuts[i], cuts[i + 1]) if grade in possible else "Never given",
            )
            for i, grade in enumerate(self.rule.grades)
        ]

    @property
    def marker(self) -> dict[str, object] | None:
        if self.score is None:
            return None
        position = min(max(self._position(self.score), 1), 99)
        anchor = "start" if position < 12 else "end" if position > 88 else "middle"
        return {"position": position, "anchor": anchor, "score": self.format(self.score)}

    def format(self, score: float) -> str:
        return f"{score:z.{self.decimals}f}".replace("-", "−")

    def gap(self, low: float, high: float) -> str:
        """Between the two as they are printed, so that a reader's subtraction agrees."""
        return self.format(max(round(high, self.decimals) - round(low, self.decimals), 0))

    def _position(self, score: float) -> float:
        room = 1.1 * self.rule.grade_width  # For the first and last grades, which have no end.
        low, high = self.rule.thresholds[0] - room, self.rule.thresholds[-1] + room
        return 100 * (score - low) / (high - low)


def _range(low: str, high: str) -> str:
    return ", ".join(filter(None, (low and f"over {low}", high and f"up to {high}"))).capitalize()


@dataclass(frozen=True)
class Explanation:
    """A grade and the reason for it. `measures` is all that is known, used or not."""

    result: Result
    measures: Mapping[str, float]
    from_panel: Sequence[str] = ()

    @classmethod
    def of_visit(cls, model: ModelVersion, scoring: Scoring) -> Self:
        return cls(Result(model, scoring.inputs, scoring.score, scoring.grade), scoring.inputs)

    @cached_property
    def scale(self) -> Scale:
        return Scale(self.result.model.rule, self.result.score)

    @property
    def score(self) -> str:
        return self.scale.format(self.result.score)

    @property
    def is_borderline(self) -> bool:
        return self.scale.rule.is_borderline(self.result.score)

    @cached_property
    def rounded(self) -> dict[str, Decimal]:
        """Each measure as it is shown. The grade and the cautions follow from these numbers too."""
        model = self.result.model
        for finer in range(MOST_DECIMALS):
            used = {
                name: MEASURES[name].rounded(
                    value, finer=finer, keeping=partial(evidence.is_in_range, model, name)
                )
                for name, value in self.result.inputs.items()
            }
            score = model.rule.score({name: float(value) for name, value in used.items()})
            if model.rule.grade(score) is self.result.grade:
                break
        return {name: MEASURES[name].rounded(value) for name, value in self.measures.items()} | used

    @cached_property
    def arithmetic(self) -> Arithmetic:
        score = Decimal(self.score.replace("−", "-"))
        return Arithmetic(self.scale.rule, self.result.inputs, score)

    @property
    def heaviest(self) -> str:
        """What weighs most against the result, in plain words."""
        name = findings.heaviest(self.scale.rule.weights, self.result.inputs, self.result.grade)
        return findings.in_words(name, self.rounded) if name else "No measure weighs much"

    @property
    def distances(self) -> Iterator[str]:
        """How far the score is from the grade on either side, if any measures could reach it."""
        rule, score = self.scale.rule, self.result.score
        place = rule.grades.index(self.result.grade)
        least, greatest = rule.score_range
        if place > 0 and (lower := rule.thresholds[place - 1]) >= least:
            yield f"{self.scale.gap(lower, score)} less would be {rule.grade(lower).label}."
        if place < len(rule.thresholds) and (upper := rule.thresholds[place]) < greatest:
            worse = rule.grade(upper + 1e-3 * rule.margin).label
            gap = self.scale.gap(score, upper)
            yield (
                f"Over {gap} more would be {worse}."
                if float(gap)
                else f"Any more would be {worse}."
            )

    @property
    def cautions(self) -> Iterator[Caution]:
        yield from contradictions(self.result.grade, self.measures)
        yield from unusual_values(self.result.inputs)
        yield from evidence.out_of_range(self.result.model, self.result.inputs)
        yield from evidence.standing_cautions(self.result.model)

    @property
    def warnings(self) -> list[str]:
        return [caution.unrounded for caution in self.cautions]

    @property
    def chances(self) -> list[Chance]:
        model = self.result.model
        return chances(model.rule, model.summary, self.result.score)

    @cached_property
    def span(self) -> list[Grade]:
        """The grade given, or the ends of a range that takes in each grade at least as likely."""
        given = self.result.grade
        shown = {each.grade: each.percent for each in self.chances if each.percent is not None}
        own = shown.get(given, 100 - sum(shown.values()))  # At most, if its chance is withheld.
        likelier = [grade for grade, percent in shown.items() if percent >= own and percent]
        ranks = [grade.rank for grade in (given, *likelier)]
        return [GRADES[rank] for rank in sorted({min(ranks), max(ranks)})]

    @property
    def headline(self) -> str:
        return " to ".join(grade.label for grade in self.span)

    @property
    def span_note(self) -> str:
        if len(self.span) == 1:
            return ""
        given = self.result.grade
        others = evidence.either(grade for grade in self.span if grade is not given)
        return (
            f"The score falls in {given.label}, which is the grade on record, but {others} is "
            "about as likely, or more so."
        )

    @property
    def track_record(self) -> str:
        return evidence.track_record(self.result.model)

    @property
    def single_rater_note(self) -> str:
        """A whole number that no panel here supplied is taken for one person's score."""
        inputs = self.result.inputs
        own = [name for name in SCORES if name in inputs and name not in self.from_panel]
        if whole := [name for name in own if float(inputs[name]).is_integer()]:
            return (
                f"{labels(whole)}: one clinician's score is noisier than a panel's mean, "
                "and one step either way can change the grade."
            )
        return ""
