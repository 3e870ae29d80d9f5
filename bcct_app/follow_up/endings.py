"""Ending a patient's follow-up, and resuming it."""

from collections.abc import Iterable
from datetime import date
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Max
from django.utils import formats

from bcct_app.audit import trail
from bcct_app.core.models import Conflict
from bcct_app.follow_up import register
from bcct_app.follow_up.models import Ending, Reason
from bcct_app.patients import centres, cleaners, fields
from bcct_app.patients.actions.locks import lock_patient
from bcct_app.patients.models import Patient


def ending_of(actor: trail.Actor, patient: Patient) -> Ending | None:
    return Ending.objects.visible_to(actor).filter(patient=patient).first()


@transaction.atomic
def end_follow_up(
    *, actor: trail.Actor, patient: Patient, reason: str, date: date, note: str = ""
) -> None:
    """The note goes only in her history."""
    patient = _lock(actor, patient)
    if ending_of(actor, patient):
        raise Conflict("Her follow-up has been ended already. To change why, resume it first.")
    ending = Ending(patient=patient, reason=Reason(reason), date=date)
    _check_date(actor, ending)
    if reason == Reason.OTHER and not note.strip():
        raise ValidationError({"note": "Say in the note what the other reason is."})
    note = _clean_note(note)
    ending.save()
    _audit(actor, "follow_up.ended", patient, after=_values(ending), reason=note)


@transaction.atomic
def resume_follow_up(*, actor: trail.Actor, patient: Patient, note: str = "") -> None:
    patient = _lock(actor, patient)
    ending = ending_of(actor, patient)
    if ending is None:
        return
    _audit(actor, "follow_up.resumed", patient, before=_values(ending), reason=_clean_note(note))
    ending.delete()


def prevailing(endings: Iterable[Ending]) -> Ending | None:
    """Of two records' endings, a death, or else the later."""
    return max(
        endings, key=lambda each: (each.reason == Reason.DIED, each.date, each.pk), default=None
    )


def of_records(actor: trail.Actor, *merging: Patient) -> list[Ending]:
    return list(Ending.objects.visible_to(actor).filter(patient__in=merging))


def keep_one(actor: trail.Actor, duplicate: Patient, into: Patient) -> None:
    """Before a merge. An ending on either record stands, so that nobody is called in by mistake."""
    both = of_records(actor, duplicate, into)
    kept = prevailing(both)
    for ending in both:
        if kept and ending != kept:
            before, after = _values(ending), _values(kept)
            _audit(actor, "follow_up.endings_merged", into, before=before, after=after)
            ending.delete()


def _lock(actor: trail.Actor, patient: Patient) -> Patient:
    patient = lock_patient(patient)
    centres.require_still_within(actor, [patient.pk])
    return patient


def _check_date(actor: trail.Actor, ending: Ending) -> None:
    try:
        cleaners.clean_date("The date", ending.date)
    except ValidationError as fault:
        raise ValidationError({"date": fault.message}) from fault
    surgery = ending.patient.surgery_date
    if surgery and ending.date < surgery:
        raise ValidationError({"date": "That is before her first surgery. Check both dates."})
    visits = register.attended(actor).filter(patient=ending.patient)
    last_seen = visits.aggregate(last=Max("date"))["last"]
    if last_seen and ending.date < last_seen:
        day = formats.date_format(last_seen)
        raise ValidationError({"date": f"She was seen after that, on {day}. Check both dates."})


def _clean_note(note: str) -> str:
    try:
        return cleaners.clean_text("The note", note, length=fields.NOTES_LENGTH, lines=True)
    except ValidationError as fault:
        raise ValidationError({"note": fault.message}) from fault


def _audit(actor: trail.Actor, action: str, patient: Patient, **detail: Any) -> None:
    trail.record(actor=actor, action=action, subject=patient, patient=patient, **detail)


def _values(ending: Ending) -> dict[str, Any]:
    return {"ended_because": ending.get_reason_display(), "date": ending.date}
