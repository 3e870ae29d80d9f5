"""Correcting a visit's date or label. It may have photographs, but no assessment to move it."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction

from bcct_app.audit import trail
from bcct_app.core.models import Conflict
from bcct_app.patients import fields, terms
from bcct_app.patients.actions import records, visits
from bcct_app.patients.models import Visit
from bcct_app.patients.predictions import record_changed


def occasion(visit: Visit) -> dict[str, Any]:
    return {"assessed_on": visit.date, "visit": visit.label}


@transaction.atomic
def redate_visit(
    *, actor: trail.Actor, visit: Visit, revision: int, values: Mapping[str, Any], reason: str
) -> Visit:
    """All that it holds goes along. If she has a visit there already, the two become one."""
    values = terms.respell(fields.clean(values, allowed=occasion(visit)))
    reason = fields.clean_reason(reason)
    patient = records.lock(visit.patient)
    current = patient.visits.filter(pk=visit.pk).first()
    if current is None:
        raise Conflict("This visit has just been moved or removed. Find it on her page again.")
    current.require_revision(revision)
    before = occasion(current)
    changes = fields.differing(values, before)
    if not changes:
        return current

    after = before | changes
    moved = visits.relocate(
        current, patient=patient, day=after["assessed_on"], label=after["visit"]
    )
    record_changed(patient, moved.assessments.all())
    trail.record(
        actor=actor,
        action="visit.corrected",
        subject=moved,
        patient=patient,
        before=fields.pick(before, changes),
        after=changes,
        reason=reason,
    )
    return moved
