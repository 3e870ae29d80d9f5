"""An event in words."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from bcct_app.audit.models import Event
from bcct_app.audit.trail import TAKEN_BACK
from bcct_app.clinical.change import Change

# Significant digits: as many as a result shows of a measure, and all that a float has.
_PAGE_DIGITS, _ALL_DIGITS = 5, 17

Show = Callable[[str, Any, int], str]  # From a value's name, the value and its digits.

_ACTOR_KINDS = {
    "user": "{}",
    "key": "API key {}",
    "command": "Command {}",
    "anonymous": "Not signed in",
    "sign_on": "Hospital sign-on",
}
# Any other action reads well enough as it is named: "patient.merged" is "Patient merged".
_ACTIONS = {
    "consent.refusal_kept": "Refusal of consent kept for any later restore",
    "file.downloaded": "File fetched after it was made",
    "files.unowned_deleted": "Files with no record deleted",
    "follow_up.ended": "Follow-up ended",
    "follow_up.endings_merged": "One of two records' endings of follow-up kept",
    "follow_up.exported": "Follow-up list exported",
    "follow_up.listed": "Follow-up list viewed",
    "follow_up.resumed": "Follow-up resumed",
    "group_rule.added": "Sign-on group added",
    "group_rule.changed": "Sign-on group changed",
    "group_rule.kept": "Sign-on group kept as it was before the restore",
    "group_rule.removed": "Sign-on group removed",
    "group_rule.removed_again": "Sign-on group removed again after a restore",
    "home.listed": "Home page viewed",
    "invitation.created": "One-time link made",
    "invitation.withdrawn": "One-time link withdrawn",
    "key.changed": "API key changed",
    "key.created": "API key created",
    "key.kept": "API key kept through the restore",
    "key.refusals_left_out": "More calls with this key refused, but not recorded this hour",
    "key.refused": "Call with a revoked or expired key refused",
    "key.revoked": "API key revoked",
    "model.active_list_changed": "Active models changed",
    "outcomes.listed": "Patients behind a figure listed",
    "patient.downloaded": "Everything about her downloaded",
    "patient.mentioned": "Patient named in a form or a message",
    "patient.read": "Patient read through the API",  # Release 1.0.0 wrote one for each patient.
    "patient.visits_compared": "Two visits viewed side by side",
    "retention.extended": "Record kept for longer",
    "retention.listed": "Records to review listed",
    "side_by_side.downloaded": "Two visits downloaded side by side",
    "term.merged": "Spellings merged",
    "unmarked.listed": "Photographs to mark listed",
    "user.kept": "Account kept as it was before the restore",
    "user.sign_in_failed": "Sign-in failed",
    "variable.value_removed": "Values removed with their variable",
    "visit.judgements_brought": "Grade or opinion added with its assessment",
    "visit.judgements_taken": "Grade or opinion removed with its assessment",
}
# What an event of many patients meant for one of them.
SHOWN = {
    "audit_trail.viewed": "Shown in the audit trail",
    "folder_plan.viewed": "Shown in the plan for a folder of photographs",
    "follow_up.listed": "Shown in the follow-up list",
    "home.listed": "Shown on the home page",
    "import_review.viewed": "Shown in the review of an import",
    "observer_agreement.viewed": "Shown in a report of observer agreement",
    "outcomes.listed": "Shown among the patients behind a figure",
    "panel_cases.listed": "Shown among a panel's cases",
    "patient.mentioned": "Named in a form or a message",
    "patients.listed": "Shown in the list of patients",
    "patients.searched": "Shown in a search",
    "queue_cases.listed": "Shown among a reading queue's cases",
    "report.viewed": "Shown in a model's report",
    "retention.listed": "Shown in the list of records to review",
    "unmarked.listed": "Shown among the photographs to mark",
    "visits.listed": "Shown among the visits to choose from",
}
_FOR_HER = SHOWN | {
    "assessments.exported": "Included in an export of assessments",
    "audit_trail.downloaded": "Included in a download of the audit trail",
    "file.downloaded": "Included in a file that was fetched",
    "follow_up.exported": "Included in an export of the follow-up list",
    "grade.previewed": "Record used to preview a grade",
    "observer_agreement.exported": "Included in an export of observers' readings",
    "outcomes.exported": "Included in an export of outcomes",
    "panel.exported": "Included in an export of a panel's results",
    "report.downloaded": "Included in a download of a model's report",
    "rows_to_correct.downloaded": "Included in a download of an import's rows to correct",
}
# The codes of values whose own apps stand above the pages that show them. Release 1.0.0 stored
# the words, which are shown as they are.
_CODES = {
    "photographs_for": {
        "care": "Her care in this unit",
        "review": "Review by people outside the unit",
    },
    "change": {
        **{each.value: each.label for each in Change},
        "no_consensus": "No consensus",
        "too_few_ratings": "Too few ratings",
    },
}


def actor_in_words(actor: str) -> str:
    kind, _, name = actor.partition(":")
    return _ACTOR_KINDS[kind].format(name) if kind in _ACTOR_KINDS else actor


def action_in_words(action: str) -> str:
    if action.endswith(TAKEN_BACK):
        return f"{action_in_words(action.removesuffix(TAKEN_BACK))} (taken back by a restore)"
    if action.startswith("api."):
        method, _, route = action.removeprefix("api.").partition(".")
        return f"API call: {method.upper()} {_in_words(route).lower().replace('fhir', 'FHIR')}"
    return _ACTIONS.get(action) or _in_words(action)


def action_for_her(action: str) -> str:
    """For one patient's trail, of an event that held her among others."""
    if action.startswith("api."):
        return action_in_words(action).replace("API call", "Given out by an API call", 1)
    return _FOR_HER.get(action) or action_in_words(action)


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
        return decoded(name, value) or as_stored(name, value, digits)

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


def decoded(name: str, value: Any) -> str:
    """The words for a stored code, or nothing if it is none."""
    if not isinstance(value, str):
        return ""
    if name == "call":
        return action_in_words(value).removeprefix("API call: ")
    if name == "cause":
        return value.replace("_", " ")
    return _CODES.get(name, {}).get(value, "")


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
