"""Opening a visit for what is not an assessment, moving one, and removing one that is empty."""

from datetime import date

from django.db import transaction
from django.db.models import Model

from bcct_app.audit.trail import Actor
from bcct_app.core.models import Conflict
from bcct_app.core.references import declaration, keys_to
from bcct_app.patients import clashes, fields, terms
from bcct_app.patients.actions import judgements, steps
from bcct_app.patients.actions.locks import lock_patient
from bcct_app.patients.actions.write import Write
from bcct_app.patients.fields import Values
from bcct_app.patients.models import Patient, Visit


@transaction.atomic
def open_visit(*, actor: Actor, patient: Patient, day: date | None, label: str) -> Visit:
    """Her visit on this occasion, created if it is new. Her record counts as changed."""
    patient = lock_patient(patient)
    write = Write(actor)
    write.concern(patient)
    visit = patient.visits.filter(date=day, label=label).first()
    if visit is None:
        visit = steps.create_visit(write, patient, day, label)
    write.save()
    return visit


@transaction.atomic
def redate_visit(
    *, actor: Actor, visit: Visit, revision: int, values: Values, reason: str
) -> Visit:
    """All that it holds goes along. If she has a visit there already, the two become one."""
    values = terms.respell(fields.clean(values, allowed=("assessed_on", "visit")))
    reason = fields.clean_reason(reason)
    patient = lock_patient(visit.patient)
    current = patient.visits.filter(pk=visit.pk).first()
    if current is None:
        raise Conflict("This visit has just been moved or removed. Find it on her page again.")
    current.require_revision(revision)
    before = fields.visit_values(current)
    changes = fields.differing(values, before)
    if not changes:
        return current

    write, after = Write(actor, reason), before | changes
    day, label = after["assessed_on"], after["visit"]
    moved = relocate(write, current, patient=patient, day=day, label=label)
    write.audit(
        "visit.corrected", moved, patient, before=fields.pick(before, changes), after=changes
    )
    write.save()
    moved.refresh_from_db()
    return moved


@transaction.atomic
def remove_if_empty(visit: Visit) -> None:
    """Or a mistyped date would stay on her page for ever. The caller holds her lock."""
    visit.refresh_from_db()
    if visit.grade or visit.patient_opinion or visit.panel_scores or visit.variables:
        return
    for key in keys_to(Visit):
        if key.model._base_manager.filter(**{key.name: visit}).exists():
            return
    visit.delete()


def relocate(
    write: Write, visit: Visit, *, patient: Patient, day: date | None, label: str
) -> Visit:
    """Move a visit with all that it holds. If one is already there, the two become one."""
    target = patient.visits.filter(date=day, label=label).exclude(pk=visit.pk).first()
    if target is None:
        visit.patient, visit.date, visit.label = patient, day, label
        target = visit
    else:
        clashes.refuse(clashes.between_visits(visit, target))
        hand_over(visit, target)
        judgements.pool(visit, target)
        target.variables = (visit.variables or {}) | (target.variables or {}) or None
        write.delete(visit)
    target.save()  # At once, since the next visit to move has to find this one where it now is.
    write.change(target)
    return target


def hand_over(old: Model, new: Model) -> None:
    """Point the rows that refer to `old` at `new`, whichever app they belong to."""
    for key in keys_to(type(old)):
        if declaration(key).merging == "moved":
            key.model._base_manager.filter(**{key.name: old}).update(**{key.name: new})
