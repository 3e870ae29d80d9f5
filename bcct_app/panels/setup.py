"""Setting a panel up: its rule and its cases."""

import random
from collections.abc import Collection
from typing import Any

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import Max
from django.utils import timezone

from bcct_app.accounts.seats import revoke_links
from bcct_app.audit import trail
from bcct_app.core.models import Conflict
from bcct_app.core.staleness import require_unchanged
from bcct_app.panels import pairs, rounds
from bcct_app.panels.locks import UNENDED, lock_panel
from bcct_app.panels.models import MOST_CASES, Case, Panel, State
from bcct_app.patients import fields
from bcct_app.patients.actions.locks import lock_patients_where
from bcct_app.patients.cleaners import clean_name
from bcct_app.patients.models import Visit

SETTINGS = ("name", "majority", "fewest_ratings", "most_rounds")


@transaction.atomic
def create_panel(
    *, actor: trail.Actor, visits: Collection[Visit] = (), baseline_label: str = "", **settings: Any
) -> Panel:
    """It takes any of SETTINGS, and needs the name. A baseline label makes it a change panel."""
    panel = Panel(baseline_label=baseline_label)
    _save(panel, settings)
    after = settings_of(panel) | fields.filled({"baseline_label": baseline_label})
    trail.record(actor=actor, action="panel.created", subject=panel, after=after)
    add_cases(actor=actor, panel=panel, visits=visits)
    return panel


@transaction.atomic
def change_panel(
    *, actor: trail.Actor, panel: Panel, seen: str | None = None, **settings: Any
) -> None:
    """`seen` is the fingerprint of the settings that the caller was shown."""
    panel = lock_panel(panel, State.DRAFT)
    before = settings_of(panel)
    require_unchanged(
        before,
        seen,
        "Someone else changed this panel after you opened it, so your change has not been saved.",
    )
    _save(panel, settings)
    after = settings_of(panel)
    trail.record(actor=actor, action="panel.changed", subject=panel, before=before, after=after)


@transaction.atomic
def add_cases(*, actor: trail.Actor, panel: Panel, visits: Collection[Visit]) -> list[Case]:
    """Visits that the panel already has are passed over."""
    panel = lock_panel(panel, *UNENDED)
    if not panel.takes_cases:
        raise Conflict("This panel has started, so its cases are fixed.")
    wanted = {visit.pk for visit in visits} - set(panel.cases.values_list("visit_id", flat=True))
    if panel.cases.count() + len(wanted) > MOST_CASES:
        raise ValidationError(f"A panel holds at most {MOST_CASES:,} cases. Split them up.")
    lock_patients_where(visits__in=wanted)
    found = Visit.objects.visible_to(actor).filter(pk__in=wanted).select_related("patient")
    new = list(found.prefetch_related("patient__operations"))
    if len(new) < len(wanted):
        raise Conflict("One of these visits has just been merged or erased. Choose them again.")
    baselines = _baselines(actor, panel, new) if panel.is_change else {}
    for visit in new:
        if not visit.standing.is_graded:
            raise ValidationError(_refusal(visit, visit.standing.explanation))

    # In any other order, a case's number would hint at whose it is.
    random.SystemRandom().shuffle(new)
    first = (panel.cases.aggregate(last=Max("number"))["last"] or 0) + 1
    cases = panel.cases.bulk_create(
        Case(panel=panel, visit=visit, baseline=baselines.get(visit), number=number)
        for number, visit in enumerate(new, first)
    )
    batch = trail.Batch()
    for case in cases:
        audit_case(actor, "visit.put_before_panel", case, batch=batch)
    batch.save()
    return cases


@transaction.atomic
def discard_panel(*, actor: trail.Actor, panel: Panel, seen: str | None = None) -> None:
    """End it and write nothing. One that never started is deleted; any other keeps its ratings.

    `seen` is the fingerprint of the progress that the caller was shown.
    """
    panel = lock_panel(panel, *UNENDED)
    require_unchanged(
        progress_of(panel),
        seen,
        "Someone else started this panel after you opened this page, so it has been left running.",
    )
    revoke_links(actor, panel.raters.all())
    if panel.state == State.DRAFT:
        trail.record(actor=actor, action="panel.deleted", subject=panel, before=settings_of(panel))
        panel.delete()
        return
    if current := panel.open_round:
        rounds.close_round(actor=actor, round=current)
    panel.state, panel.ended_at = State.ABANDONED, timezone.now()
    panel.save()
    trail.record(actor=actor, action="panel.abandoned", subject=panel)


def settings_of(panel: Panel) -> dict[str, Any]:
    return {name: getattr(panel, name) for name in SETTINGS}


def progress_of(panel: Panel) -> dict[str, str]:
    return {"state": panel.state}


def audit_case(actor: trail.Actor, action: str, case: Case, **detail: Any) -> None:
    """An event in the patient's history. It leaves out the case's number: a rater may read it."""
    visit = case.visit
    detail["after"] = {"panel": case.panel.name, "visit": visit.title, **detail.get("after", {})}
    trail.record(actor=actor, action=action, subject=visit, patient=visit.patient, **detail)


def _baselines(actor: trail.Actor, panel: Panel, visits: list[Visit]) -> dict[Visit, Visit | None]:
    pairings = pairs.pair(actor, panel, visits)
    refusals = [
        _refusal(visit, each.flaw.explanation) for visit, each in pairings.items() if each.flaw
    ]
    if refusals:
        raise ValidationError(sorted(refusals))
    return {visit: each.baseline for visit, each in pairings.items()}


def _refusal(visit: Visit, cause: str) -> str:
    return f"Patient {visit.patient.identifier}, {visit.title}: {cause} Leave it out."


def _save(panel: Panel, settings: dict[str, Any]) -> None:
    for name, value in settings.items():
        if name not in SETTINGS:
            raise ValidationError(f"{name} is not one of a panel's settings.")
        setattr(panel, name, value)
    panel.name = clean_name(panel.name)
    panel.full_clean(validate_constraints=False)
    try:
        with transaction.atomic():
            panel.save()
    except IntegrityError:
        raise Conflict({"name": panel.unique_error_message(Panel, ["name"])}) from None
