"""An event in words."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from bcct_app.audit.models import Event

# Significant digits: as many as a result shows of a measure, and all that a float has.
_PAGE_DIGITS, _ALL_DIGITS = 5, 17

Show = Callable[[str, Any, int], str]  # From a value's name, the value and its digits.

_ACTOR_KINDS = {
    "user": "{}",
    "key": "API key {}",
    "command": "Command {}",
    "anonymous": "Not signed in",
}
# Any other action reads well enough as it is named: "patient.merged" is "Patient merged".
_ACTIONS = {
    "files.unowned_deleted": "Files with no record deleted",
    "follow_up.ended": "Follow-up ended",
    "follow_up.endings_merged": "One of two records' endings of follow-up kept",
    "follow_up.exported": "Follow-up list exported",
    "follow_up.resumed": "Follow-up resumed",
    "key.changed": "API key changed",
    "key.created": "API key created",
    "key.revoked": "API key revoked",
    "model.active_list_changed": "Active models changed",
    "patient.read": "Patient shown in a list or read through the API",
    "term.merged": "Spellings merged",
    "user.sign_in_failed": "Sign-in failed",
    "variable.value_removed": "Values removed with their variable",
    "visit.judgements_brought": "Grade or opinion added with its assessment",
    "visit.judgements_taken": "Grade or opinion removed with its assessment",
}


def actor_in_words(actor: str) -> str:
    kind, _, name = actor.partition(":")
    return _ACTOR_KINDS[kind].format(name) if kind in _ACTOR_KINDS else actor


def action_in_words(action: str) -> str:
    if action.startswith("api."):
        method, _, route = action.removeprefix("api.").partition(".")
        return f"API call: {method.upper()} {_in_words(route).lower()}"
    return _ACTIONS.get(action) or _in_words(action)


@dataclass(frozen=True)
class Entry:
    event: Event

    labels: ClassVar[Mapping[str, str]] = {}  # For the values that their own names do not explain.

    @property
    def actor(self) -> str:
        return actor_in_words(self.event.actor)

    @property
    def action(self) -> str:
        return action_in_words(self.event.action)

    @property
    def reason(self) -> str:
        return self.event.detail.reason if hasattr(self.event, "detail") else ""

    @property
    def changes(self) -> Iterator[str]:
        """As they are stored, with every digit, for a file."""
        return self._changes(as_stored, _ALL_DIGITS)

    @property
    def rounded_changes(self) -> Iterator[str]:
        return self._changes(self.in_words, _PAGE_DIGITS)

    def label_of(self, name: str) -> str:
        return self.labels.get(name) or _in_words(name)

    def in_words(self, name: str, value: Any, digits: int) -> str:
        """For a page. A subclass knows what its values mean."""
        return as_stored(name, value, digits)

    def summary_of_change(self, name: str, before: Any, after: Any) -> str:
        """For a value that is too large to show, if a subclass knows of one."""
        return ""

    def _changes(self, show: Show, digits: int) -> Iterator[str]:
        if not hasattr(self.event, "detail"):
            return
        before, after = self.event.detail.before, self.event.detail.after
        for name in before | after:
            label = self.label_of(name)
            if name not in before:
                yield f"{label}: {show(name, after[name], digits)}"
            elif name not in after:
                yield f"{label}: was {show(name, before[name], digits)}"
            elif before[name] != after[name]:
                change = self.summary_of_change(name, before[name], after[name])
                yield f"{label}: {change or _change(show, name, before[name], after[name], digits)}"


def as_stored(name: str, value: Any, digits: int) -> str:
    return _shown(value, digits)


def _in_words(name: str) -> str:
    return name.replace("two_factor", "two-factor").replace(".", " ").replace("_", " ").capitalize()


def _change(show: Show, name: str, before: Any, after: Any, digits: int) -> str:
    """With more digits if rounding would make the two look the same."""
    while digits < _ALL_DIGITS and show(name, before, digits) == show(name, after, digits):
        digits += 1
    return f"{show(name, before, digits)} → {show(name, after, digits)}"


def _shown(value: Any, digits: int) -> str:
    match value:
        case None | "":
            return "blank"
        case bool():
            return "yes" if value else "no"
        case float():
            return str(float(f"{value:.{digits}g}"))
        case list():
            return ", ".join(_shown(each, digits) for each in value) or "none"
        case dict() if not any(isinstance(each, list) for each in value.values()):
            return _shown(
                [f"{name} {_shown(each, digits)}" for name, each in value.items()], digits
            )
        case dict():
            return "marked"  # Landmarks are hundreds of numbers.
    return str(value)
