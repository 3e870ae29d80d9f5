"""The rules by which each patient counts once: which visit stands for her, or why none does."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date

from django.utils import timezone

from bcct_app.clinical.eligibility import Procedure
from bcct_app.clinical.harris import Grade
from bcct_app.cohorts.inclusion import OBSTACLES
from bcct_app.outcomes.question import Window
from bcct_app.outcomes.reading import Occasion, Person

# Of her visits in the window, the one that got furthest down this list gives her reason.
_HURDLES = ("not_gradable", "early", "no_grade", "source", "measures")
REASONS = {
    "not_due": "surgery too recent for the window",
    "mastectomy": "a mastectomy, and no grade in the window",
    "no_visit": "no visit, or only withdrawn assessments",
    "outside": "no visit in the window",
    "undated": "no date of surgery or of a visit to place in the window",
    **{name: OBSTACLES[name] for name in _HURDLES},
    "source": "only a clinician's own grade",  # Every other source always counts here.
    "unordered": "several graded visits and no dates to order them (choose a visit label)",
    "not_later": "no graded visit known to be later",
}


@dataclass(slots=True)
class Result:
    """One patient in one figure. She has a visit and its grade, or a reason to be missing."""

    patient: Person
    visit: Occasion | None
    grade: Grade | None
    missing: str
    was_revised: bool
    had_mastectomy: bool
    earlier: Occasion | None = None  # Where two visits are compared.

    @property
    def was_reoperated(self) -> bool:
        return self.was_revised or self.had_mastectomy

    @property
    def was_reoperated_later(self) -> bool:
        """Only after the window."""
        return self.patient.was_ever_reoperated and not self.was_reoperated

    @property
    def is_known(self) -> bool:
        """Of those who are not yet due, only the failures are known, so none of them counts."""
        return bool(self.grade) or (self.was_reoperated and self.missing != "not_due")

    @property
    def opinion(self) -> Grade | None:
        """Her own, at the visit that she is counted at."""
        return self.visit.opinion if self.visit else None

    @property
    def is_acceptable(self) -> bool:
        return self.grade is not None and self.grade.is_acceptable


def results(people: Iterable[Person], window: Window, *, earliest: bool = False) -> list[Result]:
    """Each patient at her latest graded visit in the window."""
    today = timezone.localdate()
    return [_result(her, window, earliest, today) for her in seen_in(people, window)]


def seen_in(people: Iterable[Person], window: Window) -> list[Person]:
    """Dates of visits choose patients too: one who was not seen then is not missing, but out.

    Without a date of surgery, a visit may have been in the window's months, so she stays.
    """
    if not window.days:
        return list(people)
    untimed = replace(window.untimed, days=window.days)
    return [her for her in people if her.was_seen(window) or her.was_seen(untimed)]


def changes(people: Sequence[Person], first: Window, second: Window) -> list[Result]:
    """Each patient graded at the first visit, with her result at the second if that is later.

    Left open, the first is her earliest graded visit and the second her latest.
    """
    are_labelled = bool(first.label and second.label)  # Then whoever asks has given their order.
    people = seen_in(people, second)
    befores = results(people, first, earliest=first == Window())
    followed = []
    for before, after in zip(befores, results(people, second), strict=True):
        if not before.visit:
            continue
        if after.visit:
            one, other = before.visit.date, after.visit.date
            if not (one < other if one and other else are_labelled):
                after = replace(after, visit=None, grade=None, missing="not_later")
        after.earlier = before.visit
        followed.append(after)
    return followed


def operations_by(her: Person, window: Window) -> tuple[bool, bool]:
    """Whether she had a revision, and a mastectomy, not known to have come after the window."""
    if not her.operations:
        return False, False
    done = []
    for what, day in her.operations:
        if not window.ends_before(her.months_until(day)) and not window.days.ends_before(day):
            done.append(what)
    return Procedure.REVISION in done, Procedure.MASTECTOMY in done


def is_not_due(her: Person, window: Window, today: date) -> bool:
    so_far = her.months_until(today)
    return bool(window.start and so_far is not None and so_far < window.start)


def _result(her: Person, window: Window, earliest: bool, today: date) -> Result:
    was_revised, had_mastectomy = operations_by(her, window)
    inside = []
    for visit in her.visits(window, backwards=not earliest):
        if visit.grade and visit.date:
            return Result(her, visit, visit.grade, "", was_revised, had_mastectomy)
        inside.append(visit)
    undated = [visit for visit in inside if visit.grade]
    if len(undated) == 1:
        return Result(her, undated[0], undated[0].grade, "", was_revised, had_mastectomy)
    if undated:
        reason = "unordered"
    elif not inside and is_not_due(her, window, today):
        reason = "not_due"
    elif had_mastectomy:
        reason = "mastectomy"
    elif inside:
        reason = max((str(visit.obstacle) for visit in inside), key=_HURDLES.index)
    else:
        reason = why_unseen(her, window)
    return Result(her, None, None, reason, was_revised, had_mastectomy)


def why_unseen(her: Person, window: Window) -> str:
    if not her.was_seen():
        return "no_visit"
    return "undated" if her.was_seen(window.untimed) else "outside"
