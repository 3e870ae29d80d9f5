"""Writing a panel's results to its visits, and taking one case's back."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from bcct_app.accounts.seats import revoke_links
from bcct_app.audit import trail
from bcct_app.core.models import Conflict
from bcct_app.grading.grader import Grader, Result
from bcct_app.panels import provenance, results
from bcct_app.panels.locks import lock_panel
from bcct_app.panels.models import Case, Panel, State
from bcct_app.panels.results import CaseResult
from bcct_app.panels.setup import audit_case
from bcct_app.patients import fields
from bcct_app.patients.actions.locks import lock_patients_where
from bcct_app.patients.actions.panel_results import set_panel_results, take_back_panel_results
from bcct_app.patients.models import Assessment, Source, Visit
from bcct_app.patients.predictions import result_for

Values = dict[str, Any]  # By the visit's field names.

_NO_GRADE = {"grade": "", "grade_source": ""}
_BLANK = {**_NO_GRADE, "panel_scar": None, "panel_colour": None}


@dataclass(frozen=True)
class Change:
    """What finishing will set on one case's visit, and what the visit holds there now."""

    result: CaseResult
    before: Values
    after: Values

    @property
    def removes_grade(self) -> bool:
        return self.after.get("grade") == "" and bool(self.before["grade"])

    @property
    def replaces_grade(self) -> bool:
        old, new = self.before.get("grade"), self.after.get("grade")
        return bool(old and new and old != new)


def changes(panel: Panel, *, keep_earlier_grades: bool = False) -> list[Change]:
    """A case that divided the panel has no reference grade, unless its earlier one is to be kept.

    Where too few raters answered, the panel has said nothing and the visit keeps what it has.
    A change panel says nothing of any grade: its results stay with its cases.
    """
    if panel.is_change:
        return []
    planned = []
    for result in results.of_panel(panel):
        after: Values = {}
        if result.grade:
            after |= {"grade": result.grade.value, "grade_source": Source.PANEL.value}
        elif result.is_divided and not keep_earlier_grades:
            after |= _NO_GRADE
        scores = {"panel_scar": result.scar, "panel_colour": result.colour}
        after |= {name: score.mean for name, score in scores.items() if score}
        planned.append(Change(result, _held(result.case.visit, after), after))
    return planned


def regraded(actor: trail.Actor, planned: list[Change]) -> list[tuple[Assessment, Result | None]]:
    """The assessments whose predicted grade would change, each with its new result."""
    after = {change.result.case.visit_id: change.after for change in planned if change.after}
    grader, moved = Grader.active(), []
    for assessment in (
        Assessment.objects.visible_to(actor).live().filter(visit__in=after).for_grading()
    ):
        vars(assessment.visit).update(after[assessment.visit_id])
        old, new = assessment.prediction, result_for(assessment, grader)
        if (old and old.grade) != (new and new.grade):
            moved.append((assessment, new))
    return moved


def fingerprint(planned: list[Change]) -> str:
    facts = [(each.result.case.visit_id, each.before, each.after) for each in planned]
    return hashlib.sha256(repr(facts).encode()).hexdigest()


@transaction.atomic
def finish_panel(
    *, actor: trail.Actor, panel: Panel, previewed: str, keep_earlier_grades: bool = False
) -> None:
    """`previewed` is `fingerprint(changes(panel))` as the actor saw it."""
    panel = lock_panel(panel, State.RUNNING)
    if current := panel.open_round:
        raise Conflict(f"{current} is still open. Close it first.")
    lock_patients_where(visits__panel_cases__panel=panel)
    planned = changes(panel)
    if previewed != fingerprint(planned):
        raise Conflict("A record has changed since the preview. Check it again, then finish.")
    if keep_earlier_grades:
        planned = changes(panel, keep_earlier_grades=True)

    for change in planned:
        case = change.result.case
        case.written, case.replaced = change.after, change.before
        case.save()
        if change.after:
            audit_case(
                actor, "visit.graded_by_panel", case, before=change.before, after=change.after
            )
    written = {change.result.case.visit: change.after for change in planned if change.after}
    set_panel_results(actor=actor, results=written)
    if panel.is_change:
        for result in results.of_panel(panel):
            undecided = "no_consensus" if result.is_divided else "too_few_ratings"
            after = {"change": result.change.value if result.change else undecided}
            audit_case(actor, "visit.compared_with_baseline", result.case, after=after)
    revoke_links(actor, panel.raters.all())
    panel.state, panel.ended_at = State.FINISHED, timezone.now()
    panel.save()
    trail.record(actor=actor, action="panel.finished", subject=panel)


@transaction.atomic
def withdraw_case(*, actor: trail.Actor, case: Case, reason: str = "") -> None:
    """Keep its ratings, but out of every round and figure, and take back what it wrote.

    Before the panel starts there is nothing to keep, and no reason is needed.
    """
    panel = lock_panel(case.panel, *State)
    lock_patients_where(visits__panel_cases=case.pk)
    try:
        case = panel.cases.live().select_related("visit__patient").get(pk=case.pk)
    except Case.DoesNotExist:
        raise Conflict("This case has already been withdrawn or erased.") from None
    if panel.state == State.DRAFT:
        audit_case(actor, "visit.withdrawn_from_panel", case)
        case.delete()
        return

    reason = fields.clean_reason(reason)
    standing = [name for name, source in provenance.sources(case.visit).items() if source == case]
    case.withdrawn_at = timezone.now()
    case.save()
    if panel.is_change:
        audit_case(actor, "visit.withdrawn_from_panel", case, reason=reason)
        return
    in_force, last_verdict_at = _results_in_force(case.visit)
    remaining = _pick(in_force, standing)
    before = _held(case.visit, remaining)
    take_back_panel_results(
        actor=actor,
        visit=case.visit,
        remaining=remaining,
        last_verdict_at=last_verdict_at,
        replaced=case.replaced.get("grade", ""),
    )
    after = _held(case.visit, remaining)
    audit_case(actor, "visit.withdrawn_from_panel", case, before=before, after=after, reason=reason)


def _results_in_force(visit: Visit) -> tuple[Values, datetime | None]:
    """What its live cases wrote, the later prevailing, and when the last verdict was reached."""
    values, last_verdict_at = dict(_BLANK), None
    for case in provenance.finished_cases(visit).live():
        values |= case.written
        if "grade" in case.written:
            last_verdict_at = case.panel.ended_at
    return values, last_verdict_at


def _pick(values: Values, names: Collection[str]) -> Values:
    """A grade never travels without its source."""
    return fields.pick(values, [*names, "grade_source"] if "grade" in names else names)


def _held(visit: Visit, names: Collection[str]) -> Values:
    return {name: getattr(visit, name) for name in names}
