"""How the command's options answer the questions that the page would ask."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.core.exceptions import ValidationError

from bcct_app.folders import words
from bcct_app.folders.patterns import Pattern
from bcct_app.folders.questions import LEAVE_OUT, Kind, Question, Questions
from bcct_app.photographs.models import View

_MOST_SHOWN = 20
_VIEWS = (*View.values, LEAVE_OUT)
_OPTIONS = {
    Kind.SPLIT: '--pattern "{answer}"',
    Kind.DATE_ORDER: "--date-order {answer}",
    Kind.VIEW: '--value "{subject}={answer}"',
    Kind.PATIENT: "--similar-patients {answer}",
    Kind.VISIT: "--similar-visits {answer}",
}
_FOR_FOLDERS = "If they are retakes, put {ignore}/ before the pattern."


class Answers:
    def __init__(self, patterns: Sequence[Pattern], options: Mapping[str, Any]) -> None:
        self._patterns = [pattern.text for pattern in patterns]
        self._views = dict(_word_and_view(text) for text in options["value"])
        self._by_kind = {
            Kind.DATE_ORDER: options["date_order"],
            Kind.PATIENT: options["similar_patients"],
            Kind.VISIT: options["similar_visits"],
        }

    def to(self, question: Question) -> str:
        if question.kind is Kind.SPLIT:
            return next((text for text in self._patterns if text in question.options), "")
        if question.kind is Kind.VIEW:
            return self._views.get(question.subject, "")
        return self._by_kind.get(question.kind) or ""

    def ways_out(self, questions: Questions) -> list[str]:
        """Lines that give each open question, with the option for each answer."""
        unanswered = [question for question, answer in questions.asked if not answer]
        lines = []
        for question in unanswered[:_MOST_SHOWN]:
            lines += ["", question.text, *(f"  {way}" for way in _ways_out(question))]
        if len(unanswered) > _MOST_SHOWN:
            lines += ["", f"More questions: {len(unanswered) - _MOST_SHOWN:,}."]
        return lines


def _ways_out(question: Question) -> list[str]:
    if question.kind is Kind.FOLDERS:
        return [_FOR_FOLDERS]
    ways = []
    for answer, meaning in question.options.items():
        option = _OPTIONS[question.kind].format(answer=answer, subject=question.subject)
        ways.append(f"{meaning}: add {option}")
    return ways


def _word_and_view(text: str) -> tuple[str, str]:
    word, _, view = text.rpartition("=")
    if not word or view not in _VIEWS:
        raise ValidationError(f"Write --value as WORD=VIEW, with one of: {', '.join(_VIEWS)}.")
    if words.view(word) not in (None, view):
        raise ValidationError(f"“{word}” always means {words.view(word)}. Rename those files.")
    return words.plain(word), view
