"""Steps on visits, for write functions that hold the patient's lock."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import Model

from bcct_app.core.models import Conflict
from bcct_app.core.references import declaration, keys_to
from bcct_app.patients import fields
from bcct_app.patients.models import Assessment, Patient, Source, Visit

_HELD = {
    "grade": "reference grade",
    "patient_opinion": "patient's opinion",
    "panel_scar": "panel's scar score",
    "panel_colour": "panel's colour score",
}


def judge(visit: Visit, changes: Mapping[str, Any], *, source: Source) -> None:
    """Save a changed reference grade or patient's opinion."""
    set_judgements(visit, changes, source=source)
    if fields.pick(changes, fields.OF_VISIT):
        visit.save_revision()


def set_judgements(visit: Visit, changes: Mapping[str, Any], *, source: Source) -> None:
    if changes.get("grade", visit.grade) != visit.grade:
        if visit.grade_source == Source.PANEL and source != Source.PANEL:
            raise Conflict(
                {"grade": "A panel gave this visit's grade. Only a panel can change it."}
            )
        visit.grade = changes["grade"]
        visit.grade_source = source if visit.grade else ""
    elif "grade_source" in changes or visit.is_confirmed_by(changes.get("grade"), source):
        visit.grade_source = source
    if "patient_opinion" in changes:
        visit.patient_opinion = changes["patient_opinion"]


def takes_visit_along(assessment: Assessment, identifier: str) -> bool:
    """Whether moving it to another visit, of this patient, would move all that its visit holds."""
    others = assessment.visit.assessments.exclude(pk=assessment.pk)
    # Withdrawn assessments may follow a corrected date, but never to another patient.
    stays_hers = identifier == assessment.visit.patient.identifier
    return not (others.live() if stays_hers else others).exists()


def relocate(visit: Visit, *, patient: Patient, day: date | None, label: str) -> Visit:
    """Move a visit with all that it holds. If one is already there, the two become one."""
    target = patient.visits.filter(date=day, label=label).exclude(pk=visit.pk).first()
    if target is None:
        visit.patient, visit.date, visit.label = patient, day, label
        visit.save_revision()
        return visit

    for name, description in _HELD.items():
        ours, theirs = getattr(visit, name), getattr(target, name)
        if fields.is_empty(theirs):
            setattr(target, name, ours)
        elif not fields.is_empty(ours) and ours != theirs:
            raise Conflict(
                f"Two visits ({target.title}) would become one, but they differ in the "
                f"{description}. Correct one of them first."
            )
    sources = (visit.grade_source, target.grade_source)
    target.grade_source = next((source for source in Source.values if source in sources), "")
    target.save_revision()
    try:
        with transaction.atomic():
            hand_over(visit, target)
    except IntegrityError:
        raise Conflict(
            f"Two visits ({target.title}) would become one, but they hold the same thing twice, "
            "such as an assessment by one operator or a case before one panel. Withdraw or "
            "correct one of the two first."
        ) from None
    visit.delete()
    return target


def hand_over(old: Model, new: Model) -> None:
    """Point the rows that refer to `old` at `new`, whichever app they belong to."""
    for key in keys_to(type(old)):
        if declaration(key).merging == "moved":
            key.model._base_manager.filter(**{key.name: old}).update(**{key.name: new})
