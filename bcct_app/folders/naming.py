"""Reading one file's name as a patient, a visit and a view. Nothing stored is looked at."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.utils import formats

from bcct_app.folders import words
from bcct_app.folders.patterns import TOO_MANY_WAYS, Fit, Pattern
from bcct_app.folders.questions import LEAVE_OUT, Kind, Question, Questions
from bcct_app.patients import fields
from bcct_app.photographs.models import View

MOST_READINGS = 10
ORDERS = {"dmy": "Day first", "mdy": "Month first", "ymd": "Year first"}
_PARTS = {"patient_id": "patient", "visit": "visit", "assessed_on": "date", "view": "view"}


class Place(NamedTuple):
    """Where a photograph belongs."""

    patient_id: str
    day: date | None
    label: str
    view: View

    @classmethod
    def checked(cls, patient_id: str, day: date | None, label: str, view: View) -> "Place":
        named = fields.clean({"patient_id": patient_id, "assessed_on": day, "visit": label})
        return cls(named["patient_id"], named["assessed_on"], named["visit"], view)


class LeftOut(Exception):
    """By the user's own choice."""


def read_name(path: str, patterns: Sequence[Pattern], questions: Questions) -> tuple[Place, str]:
    """By the first pattern that fits. Also returns the folders that it does not read."""
    for pattern in patterns:
        if fits := pattern.fits(path):
            return _place(_choose(fits, questions).values, questions), pattern.unread_folder(path)
    raise ValidationError("Its name does not fit the pattern.")


def _choose(fits: list[Fit], questions: Questions) -> Fit:
    if len(fits) == 1:
        return fits[0]
    by_pattern = {fit.spelt_out: fit for fit in fits}
    if len(fits) > MOST_READINGS or len(by_pattern) < len(fits):
        raise ValidationError(TOO_MANY_WAYS)
    options = {text: _in_words(fit) for text, fit in by_pattern.items()}
    text = "Some names can be split in several ways. Which is right for this one, and its like?"
    return by_pattern[questions.ask(Question(Kind.SPLIT, " ".join(options), text, options))]


def _in_words(fit: Fit) -> str:
    return ", ".join(f"{_PARTS[field]} “{value}”" for field, value in fit.values.items())


def _place(values: dict[str, str], questions: Questions) -> Place:
    patient_id, label = values["patient_id"], values.get("visit", "")
    if words.is_cameras(patient_id.rstrip("0123456789_-")):
        raise ValidationError("This is a camera's name for a file, and says nothing of a patient.")
    if "view" not in values and any(map(words.ends_in_another_view, (patient_id, label))):
        raise ValidationError("Its name seems to hold a view. Add {view} to the pattern.")
    view = _view(values["view"], questions) if "view" in values else View.FRONT
    return Place.checked(patient_id, _day(values.get("assessed_on", ""), questions), label, view)


def _view(word: str, questions: Questions) -> View:
    if known := words.view(word):
        return known
    options = {**dict(View.choices), LEAVE_OUT: "Leave these out"}
    question = Question(Kind.VIEW, words.plain(word), f"Which view is “{word}”?", options)
    answer = questions.ask(question)
    if answer == LEAVE_OUT:
        raise LeftOut
    return View(answer)


def _day(text: str, questions: Questions) -> date | None:
    """Other names never settle the order, since each centre may write dates in its own way."""
    if not text:
        return None
    days = words.days(text)
    if not days:
        raise ValidationError("The date in its name is no real day. Write it like 2025-03-14.")
    if len(set(days.values())) == 1:
        return next(iter(days.values()))
    options = {order: f"{ORDERS[order]}: {formats.date_format(day)}" for order, day in days.items()}
    asked = f"What date is {text}? Others like it are read in the same order."
    return days[questions.ask(Question(Kind.DATE_ORDER, " ".join(days), asked, options))]
