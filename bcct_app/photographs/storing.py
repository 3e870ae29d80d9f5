"""Adding, deleting and erasing photographs, with their files."""

from collections.abc import Collection, Mapping
from datetime import date
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from bcct_app.audit import trail
from bcct_app.patients import centres, fields, terms
from bcct_app.patients.actions import records, visits
from bcct_app.patients.actions.locks import lock_patient
from bcct_app.patients.models import Patient, Visit
from bcct_app.photographs import consent, files, proposals, unowned
from bcct_app.photographs.models import Photograph, Purpose, View
from bcct_app.photographs.pictures import Picture


def add_photographs(
    *,
    actor: trail.Actor,
    values: Mapping[str, Any],
    pictures: Mapping[View, Picture],
    consents: Collection[Purpose] = (),
    withdrawals: Collection[Purpose] = (),
    centre: str = "",
) -> Visit:
    """Store pictures from `pictures.prepare`, all or none, with her decisions on consent.

    `values` names the patient and the visit, which are created if they are new. `centre` is hers
    only if she is new.
    """
    if not pictures:
        raise ValidationError("Choose at least one photograph.")
    with files.atomic() as write:
        named = terms.respell(
            fields.clean({**dict.fromkeys(fields.OCCASION), **values}, fields.OCCASION)
        )
        patient, _ = records.lock_or_create(
            actor=actor, identifier=named["patient_id"], centre=centre
        )
        for purpose in (*consents, *withdrawals):
            given = purpose not in withdrawals
            consent.record_consent(actor=actor, patient=patient, purpose=purpose, given=given)
        _require_consent(patient)
        day, label = named["assessed_on"], named["visit"]
        visit = visits.open_visit(actor=actor, patient=patient, day=day, label=label)
        for view, picture in pictures.items():
            if not copies(visit, view, picture).exists():
                proposals.ask_worker(actor, add(actor, visit, view, picture, write))
    return visit


def add_marked(
    *,
    actor: trail.Actor,
    patient: Patient,
    day: date | None,
    label: str,
    picture: Picture,
    write: files.Writer,
) -> Photograph:
    """A front view, in the `files.atomic` that also saves its marking. It needs no proposal."""
    patient = lock_patient(patient)
    centres.require_still_within(actor, [patient.pk])
    _require_consent(patient)
    label = terms.respell({"visit": label})["visit"]
    visit = visits.open_visit(actor=actor, patient=patient, day=day, label=label)
    stored = copies(visit, View.FRONT, picture).first()
    return stored or add(actor, visit, View.FRONT, picture, write)


def _require_consent(patient: Patient) -> None:
    if not consent.is_given(patient, Purpose.CARE):
        fault = "Photographs can be stored only with her consent to their use in her care."
        raise ValidationError({"care": fault})


@transaction.atomic
def delete_photograph(*, actor: trail.Actor, photograph: Photograph, reason: str) -> None:
    """For good. Landmarks that were marked on it, and their measures, stay."""
    reason = fields.clean_reason(reason)
    visit = photograph.visit
    centres.require_still_within(actor, [lock_patient(visit.patient).pk])
    if not visit.photographs.filter(pk=photograph.pk).exists():
        return
    audit(actor, "photograph.deleted", photograph, reason=reason)  # While it is one of the takes.
    visit.photographs.filter(pk=photograph.pk).delete()
    files.delete_on_commit([str(photograph.file)])
    visits.remove_if_empty(visit)


def erase_photographs(patient: Patient) -> None:
    photographs = Photograph.objects.unscoped().filter(visit__patient=patient)
    trail.forget([each.public_id for each in photographs])
    files.delete_on_commit(str(each.file) for each in photographs)
    for sweep in (files.sweep, unowned.sweep):  # A file that never had a row may be hers.
        transaction.on_commit(sweep, robust=True)


def audit(actor: trail.Actor, action: str, photograph: Photograph, reason: str = "") -> None:
    trail.record(
        actor=actor,
        action=action,
        subject=photograph,
        patient=photograph.visit.patient,
        after={"visit": photograph.visit.title, "view": photograph.title},
        reason=reason,
    )


def copies(visit: Visit, view: View, picture: Picture) -> QuerySet[Photograph]:
    return visit.photographs.filter(view=view, sha256=picture.sha256)


def add(
    actor: trail.Actor, visit: Visit, view: View, picture: Picture, write: files.Writer
) -> Photograph:
    """The caller holds her lock, and has checked her consent."""
    width, height = picture.size
    photograph = Photograph.objects.create(
        visit=visit,
        view=view,
        file=write(picture),
        sha256=picture.sha256,
        original_sha256=picture.original_sha256,
        width=width,
        height=height,
    )
    audit(actor, "photograph.added", photograph)
    return photograph
