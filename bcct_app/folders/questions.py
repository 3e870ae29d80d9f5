"""What the names leave open. A file waits until each question about it has an answer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    SPLIT = "split"
    DATE_ORDER = "date_order"
    VIEW = "view"
    PATIENT = "patient"
    VISIT = "visit"
    FOLDERS = "folders"


SAME, SEPARATE, LEAVE_OUT = "same", "separate", "skip"


@dataclass(frozen=True)
class Question:
    kind: Kind
    subject: str  # With the kind, it tells one question from another.
    text: str
    options: Mapping[str, str]  # Each answer, and its words.


class Unanswered(Exception):
    def __init__(self, question: Question) -> None:
        self.question = question


class Questions:
    """Those asked so far, each in the words of the first file that raised it."""

    def __init__(self, answer: Callable[[Question], str]) -> None:
        self._answer = answer
        self._asked: dict[tuple[Kind, str], tuple[Question, str]] = {}

    def ask(self, question: Question) -> str:
        key = question.kind, question.subject
        if key not in self._asked:
            answer = self._answer(question)
            self._asked[key] = question, answer if answer in question.options else ""
        first, answer = self._asked[key]
        if not answer:
            raise Unanswered(first)
        return answer

    @property
    def asked(self) -> list[tuple[Question, str]]:
        """Each with its answer, or with "" if it has none."""
        return list(self._asked.values())
