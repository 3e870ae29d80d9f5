"""A rater's work in the open round."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from django.core.exceptions import ValidationError
from django.db import transaction

from bcct_app.audit import trail
from bcct_app.core.models import Conflict
from bcct_app.panels.locks import lock_panel
from bcct_app.panels.models import (
    Case,
    Rater,
    Rating,
    Round,
    State,
)
from bcct_app.panels.showing import shown
from bcct_app.patients.actions.locks import lock_patients_where

GONE = "This case is no longer in the round, so this answer was not saved."


@dataclass(frozen=True)
class Sitting:
    """One rater's cases in an open round."""

    rater: Rater
    round: Round

    @cached_property
    def cases(self) -> list[Case]:
        """In an order of this rater's own, which holds when other cases come or go."""

        def lot(case: Case) -> bytes:
            ids = (self.rater.public_id, self.round.public_id, case.public_id)
            return hashlib.sha256(b"".join(each.bytes for each in ids)).digest()

        return sorted(shown(self.rater.panel), key=lot)

    @cached_property
    def remaining(self) -> list[Case]:
        own = self.round.ratings.filter(rater=self.rater)
        done = set(own.complete().values_list("case_id", flat=True))
        return [case for case in self.cases if case.pk not in done]

    @property
    def done(self) -> int:
        return len(self.cases) - len(self.remaining)

    @property
    def checklist(self) -> list[tuple[Case, bool]]:
        remaining = set(self.remaining)
        return [(case, case not in remaining) for case in self.cases]

    def answers(self, case: Case) -> dict[str, str]:
        rating = self.round.ratings.filter(rater=self.rater, case=case).first()
        return rating.answers if rating else {}

    def before(self, case: Case) -> Case | None:
        place = self.cases.index(case)
        return self.cases[place - 1] if place else None

    def after(self, case: Case) -> Case | None:
        """The next that still needs an answer."""
        later = self.cases[self.cases.index(case) + 1 :]
        remaining = set(self.remaining)
        return next((each for each in later if each in remaining), None)


@transaction.atomic
def save_rating(
    *, actor: trail.Actor, rater: Rater, round: Round, case: Case, answers: Mapping[str, str]
) -> None:
    """Set the answers that are given, and leave the others as they are."""
    given = {question: answer for question, answer in answers.items() if answer}
    scale = rater.panel.scale
    if not (given.keys() <= scale.questions.keys() and {*given.values()} <= scale.answers.keys()):
        raise ValidationError(scale.instruction)
    panel = lock_panel(rater.panel, *State)
    if panel.open_round != round:
        raise Conflict(f"{round} has closed, so this answer was not saved.")
    if not panel.raters.filter(pk=rater.pk, left_at=None).exists():
        raise Conflict("You are no longer on this panel, so this answer was not saved.")
    lock_patients_where(visits__panel_cases=case.pk)
    if not shown(panel).filter(pk=case.pk).exists():
        raise Conflict(GONE)

    stored = round.ratings.filter(rater=rater, case=case)
    if not given or stored.filter(**given).exists():
        return
    if not stored.update(**given, is_imported=False):
        Rating.objects.create(round=round, rater=rater, case=case, **given)
    # Not the answers: an administrator can read the trail while the round is open.
    trail.record(actor=actor, action="rating.saved", subject=case)
