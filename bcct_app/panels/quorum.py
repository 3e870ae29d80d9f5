"""Whether a panel has enough raters for its rule, and what to do if it has not."""

from collections import Counter
from dataclasses import dataclass
from enum import Enum

from django.db.models import QuerySet

from bcct_app.accounts.models import Invitation
from bcct_app.panels import rounds
from bcct_app.panels.models import Panel, Rater, Rating, Round


class Absence(Enum):
    """Why a rater can give no rating: in a word, and with the way out."""

    DROPPED = "Dropped out", "{rater} has dropped out: bring them back."
    SWITCHED_OFF = (
        "Account closed",
        "The account of {rater} is switched off: an administrator can switch it on.",
    )
    INVITED = "Invited", "{rater} has not used their link yet: remind them."
    EXPIRED = "Needs a new link", "The link for {rater} no longer works: give them a new one."

    def __init__(self, label: str, remedy: str) -> None:
        self.label, self.remedy = label, remedy


@dataclass(frozen=True)
class Shortfall:
    able: int  # How many can rate. One without an account can, by a file.
    remedies: list[str]
    is_next_round: bool  # The open round has enough, from those who have since gone.


def absences(panel: Panel) -> dict[Rater, Absence]:
    unexpired = Invitation.objects.working()
    links = set(unexpired.values_list("public_id", flat=True))
    absent = {}
    for rater in panel.raters.select_related("user"):
        if rater.left_at:
            absent[rater] = Absence.DROPPED
        elif rater.user and not rater.user.is_active:
            absent[rater] = Absence.SWITCHED_OFF
        elif rater.invitation:
            absent[rater] = Absence.INVITED if rater.invitation in links else Absence.EXPIRED
    return absent


def shortfall(panel: Panel) -> Shortfall | None:
    """None if there are enough, or if it is too late for more to matter."""
    current = panel.open_round
    if panel.ended_at or (not current and rounds.why_no_next_round(panel)):
        return None
    absent = absences(panel)
    able = panel.raters.count() - len(absent)
    if able >= panel.fewest_ratings:
        return None
    is_next_round = False
    if current:
        given = current.ratings.answered().filter(rater__in=absent)
        is_next_round = not _cases_with_fewer(current, given, panel.fewest_ratings - able)
        if is_next_round and current.number == panel.most_rounds:
            return None
    remedies = [absence.remedy.format(rater=rater) for rater, absence in absent.items()]
    return Shortfall(able, remedies, is_next_round)


def thinly_rated(round: Round) -> int:
    """How many of an open round's cases have fewer answers so far than a consensus needs."""
    return _cases_with_fewer(round, round.ratings.answered(), round.panel.fewest_ratings)


def _cases_with_fewer(round: Round, ratings: QuerySet[Rating], needed: int) -> int:
    # "Cannot assess" counts here like any answer, or the figure would tell what was answered.
    counts = Counter(ratings.values_list("case_id", flat=True))
    asked = round.panel.cases.undecided().values_list("pk", flat=True)
    return sum(counts[case] < needed for case in asked)
