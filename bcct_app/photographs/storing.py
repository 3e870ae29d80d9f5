"""Adding, deleting and erasing photographs, with their files."""

import hashlib
from collections.abc import Collection, Iterable, Mapping
from functools import partial
from typing import Any
from uuid import uuid4

from django.core.exceptions import ValidationError
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet

from bcct_app.audit import trail
from bcct_app.patients import fields, terms
from bcct_app.patients.actions import records, visits
from bcct_app.patients.actions.locks import lock_patient
from bcct_app.patients.models import Patient, Visit
from bcct_app.photographs import consent, proposals
from bcct_app.photographs.models import Photograph, Purpose, View
from bcct_app.photographs.pictures import Picture


def add_photographs(
    *,
    actor: trail.Actor,
    values: Mapping[str, Any],
    pictures: Mapping[View, Picture],
    consents: Collection[Purpose] = (),
    withdrawals: Collection[Purpose] = (),
) -> Visit:
    """Store pictures from `pictures.prepare`, all or none, with her decisions on consent.

    `values` names the patient and the visit, which are created if they are new.
    """
    if not pictures:
        raise ValidationError("Choose at least one photograph.")
    written: list[str] = []
    try:
        with transaction.atomic():
            named = terms.respell(
                fields.clean({**dict.fromkeys(fields.OCCASION), **values}, fields.OCCASION)
            )
            patient, _ = records.lock_or_create(actor=actor, identifier=named["patient_id"])
            for purpose in (*consents, *withdrawals):
                given = purpose not in withdrawals
                consent.record_consent(actor=actor, patient=patient, purpose=purpose, given=given)
            if not consent.is_given(patient, Purpose.CARE):
                fault = "Photographs can be stored only with her consent to their use in her care."
                raise ValidationError({"care": fault})
            day, label = named["assessed_on"], named["visit"]
            visit = visits.open_visit(actor=actor, patient=patient, day=day, label=label)
            for view, picture in pictures.items():
                _add(actor, visit, view, picture, written)
    except BaseException:
        _delete_files(written)
        raise
    return visit


@transaction.atomic
def delete_photograph(*, actor: trail.Actor, photograph: Photograph, reason: str) -> None:
    """For good. Landmarks that were marked on it, and their measures, stay."""
    reason = fields.clean_reason(reason)
    visit = photograph.visit
    lock_patient(visit.patient)
    if not visit.photographs.filter(pk=photograph.pk).exists():
        return
    audit(actor, "photograph.deleted", photograph, reason=reason)  # While it is one of the takes.
    visit.photographs.filter(pk=photograph.pk).delete()
    transaction.on_commit(partial(_delete_files, [str(photograph.file)]))
    visits.remove_if_empty(visit)


def erase_photographs(patient: Patient) -> None:
    photographs = Photograph.objects.unscoped().filter(visit__patient=patient)
    trail.forget([each.public_id for each in photographs])
    transaction.on_commit(partial(_delete_files, [str(each.file) for each in photographs]))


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
    return visit.photographs.filter(view=view, sha256=_digest(picture))


def _digest(picture: Picture) -> str:
    return hashlib.sha256(picture.content).hexdigest()


def _add(
    actor: trail.Actor, visit: Visit, view: View, picture: Picture, written: list[str]
) -> None:
    if copies(visit, view, picture).exists():
        return
    sha256, (width, height) = _digest(picture), picture.size
    photograph = Photograph(visit=visit, view=view, sha256=sha256, width=width, height=height)
    name = f"{uuid4().hex}.{picture.extension}"
    photograph.file.save(name, ContentFile(picture.content), save=False)
    written.append(str(photograph.file))
    photograph.save()
    audit(actor, "photograph.added", photograph)
    proposals.ask_worker(actor, photograph)


def _delete_files(names: Iterable[str]) -> None:
    for name in names:
        default_storage.delete(name)
