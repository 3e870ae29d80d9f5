"""What the closed rounds say about each case. Nothing here can read an open round."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from django.db.models import Max

from bcct_app.clinical.change import Change
from bcct_app.clinical.consensus import Level, Spread
from bcct_app.clinical.harris import Grade
from bcct_app.panels.models import Case, Panel, Rating, Round
from bcct_app.panels.scales import CHANGE, HARRIS, Scale

Answers = dict[str, str]  # By question.


@dataclass(frozen=True)
class Score:
    """A mean from 0 to 3, and the ratings behind it."""

    mean: float
    round: int
    ratings: int


@dataclass
class CaseResult:
    case: Case
    last_round: int  # The number of its panel's last closed round, or 0.
    # By the round's number, in order, and then by the rater's key.
    answers: dict[int, dict[int, Answers]] = field(default_factory=dict)

    @property
    def scale(self) -> Scale:
        return self.case.panel.scale

    def spreads(self, question: str) -> dict[int, Spread]:
        """By the number of each round in which anyone rated the case, if it asked this question."""
        if question not in self.scale.questions:
            return {}
        return {
            number: Spread.of((each[question] for each in by_rater.values()), self.scale.levels)
            for number, by_rater in self.answers.items()
        }

    @cached_property
    def overall(self) -> dict[int, Spread]:
        return self.spreads(self.scale.main)

    @cached_property
    def agreed_in(self) -> int | None:
        consensus = self.case.panel.consensus
        return next((number for number, each in self.overall.items() if consensus(each)), None)

    @property
    def consensus(self) -> Level | None:
        return self.case.panel.consensus(self.overall[self.agreed_in]) if self.agreed_in else None

    @property
    def grade(self) -> Grade | None:
        return self.consensus if isinstance(self.consensus, Grade) else None

    @property
    def change(self) -> Change | None:
        return self.consensus if isinstance(self.consensus, Change) else None

    @property
    def is_divided(self) -> bool:
        """Enough raters judged it the last time that it was asked, and did not agree.

        A split in an earlier round does not count: with enough raters, the last might have agreed.
        """
        if self.case.written.get("grade") == "":
            return True  # The verdict of a finished panel stands.
        return not self.agreed_in and self.last_round in self._counting(self.scale.main)

    @property
    def verdict(self) -> str:
        if self.agreed_in:
            return f"Agreed in round {self.agreed_in}"
        return "No consensus" if self.is_divided else "Too few ratings"

    @cached_property
    def scar(self) -> Score | None:
        return self._score("scar")

    @cached_property
    def colour(self) -> Score | None:
        return self._score("colour")

    def _score(self, question: str) -> Score | None:
        """From the last round in which enough raters gave one."""
        for number, spread in reversed(self._counting(question).items()):
            if spread.mean is not None:
                return Score(spread.mean, number, spread.total)
        return None

    def _counting(self, question: str) -> dict[int, Spread]:
        fewest = self.case.panel.fewest_ratings
        return {n: each for n, each in self.spreads(question).items() if each.total >= fewest}


def of_panel(panel: Panel) -> list[CaseResult]:
    """Every case that has not been withdrawn, in order of number."""
    return of_cases(panel.cases.live().select_related("visit__patient", "baseline"))


def of_case(case: Case) -> CaseResult:
    return of_cases([case])[0]


def of_cases(cases: Iterable[Case]) -> list[CaseResult]:
    cases = list(cases)
    answers: dict[int, dict[int, dict[int, Answers]]] = defaultdict(dict)
    ratings = Rating.objects.revealed().filter(case__in=cases).order_by("round__number", "rater_id")
    asked = {case.pk: case.panel.scale.questions for case in cases}
    columns = ("case_id", "round__number", "rater_id", *HARRIS.questions, *CHANGE.questions)
    for row in ratings.values(*columns):
        case = row["case_id"]
        given = {question: row[question] for question in asked[case]}
        answers[case].setdefault(row["round__number"], {})[row["rater_id"]] = given
    closed = Round.objects.filter(panel__in={case.panel_id for case in cases})
    last = dict(closed.exclude(closed_at=None).values_list("panel").annotate(Max("number")))
    return [CaseResult(case, last.get(case.panel_id, 0), answers[case.pk]) for case in cases]
