"""What a data manager sees of a panel, and what a rater sees of a case."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from bcct_app.clinical.harris import GRADES
from bcct_app.clinical.measures import MEASURES, SCORES
from bcct_app.panels import quorum, rounds, showing
from bcct_app.panels.models import (
    Panel,
    Rater,
    Rating,
    RatingQuerySet,
    Round,
    State,
)
from bcct_app.panels.results import CaseResult


class Seat(NamedTuple):
    rater: Rater
    standing: str
    done: set[int]  # The keys of the cases that they have finished in the open round.


@dataclass(frozen=True)
class Overview:
    """Of an open round it tells how many have answered, and never what."""

    panel: Panel

    @cached_property
    def current(self) -> Round | None:
        return self.panel.open_round

    @cached_property
    def closed(self) -> int:
        return self.panel.rounds.exclude(closed_at=None).count()

    @property
    def following(self) -> int:
        return self.closed + 1

    @property
    def has_ended(self) -> bool:
        return self.panel.state in (State.FINISHED, State.ABANDONED)

    @cached_property
    def obstacle(self) -> str:
        return rounds.why_no_next_round(self.panel)

    @cached_property
    def cases(self) -> int:
        return self.panel.cases.live().count()

    @cached_property
    def undecided(self) -> int:
        return self.panel.cases.undecided().count()

    @property
    def agreed(self) -> int:
        return self.cases - self.undecided

    @cached_property
    def shown(self) -> set[int]:
        return set(showing.shown(self.panel).values_list("pk", flat=True))

    @property
    def hidden(self) -> int:
        return self.undecided - len(self.shown)

    @cached_property
    def seats(self) -> list[Seat]:
        done = defaultdict(set)
        # A file need not give scar and colour, but a rater here is asked all three questions.
        finished = self._graded.complete() | self._graded.filter(is_imported=True)
        for seat, case in finished.values_list("rater_id", "case_id"):
            done[seat].add(case)
        absent = quorum.absences(self.panel)

        def standing(rater: Rater) -> str:
            if rater in absent:
                return absent[rater].label
            return f"Signs in as {rater.user}" if rater.user else "No account"

        raters = self.panel.raters.select_related("user")
        return [Seat(rater, standing(rater), done[rater.pk]) for rater in raters]

    @property
    def unfinished(self) -> int:
        active = [seat for seat in self.seats if not seat.rater.left_at]
        return sum(not self.shown <= seat.done for seat in active)

    @property
    def thinly_rated(self) -> int:
        return quorum.thinly_rated(self.current) if self.current else 0

    @cached_property
    def shortfall(self) -> quorum.Shortfall | None:
        return quorum.shortfall(self.panel)

    @property
    def _graded(self) -> RatingQuerySet:
        return Rating.objects.filter(round=self.current, case__withdrawn_at=None).answered()


class Choice(NamedTuple):
    key: int
    value: str
    label: str
    description: str
    is_chosen: bool
    # In the last round in which the case was rated.
    votes: int
    was_chosen: bool


def choices(
    rater: Rater, answers: Mapping[str, str], earlier: CaseResult
) -> Iterator[tuple[str, str, list[Choice]]]:
    """Each question's name, label and choices. Of other raters it gives only counts."""
    scale = earlier.scale
    last = earlier.answers[max(earlier.answers)] if earlier.answers else {}
    for question, label in scale.questions.items():
        votes = Counter(each[question] for each in last.values())
        now, then = answers.get(question), last.get(rater.pk, {}).get(question)
        levels = _levels(question)
        offered = [
            Choice(
                scale.key_for(value),
                value,
                text,
                levels[value],
                value == now,
                votes[value],
                value == then,
            )
            for value, text in scale.answers.items()
        ]
        yield question, label, offered


def _levels(question: str) -> dict[str, str]:
    """What each answer looks like, where the question is a score."""
    described = zip(GRADES, MEASURES[question].levels, strict=True) if question in SCORES else ()
    return defaultdict(str, described)
