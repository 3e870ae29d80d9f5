"""Storing one file of a folder. Doing it again, or twice at once, stores it once."""

from enum import StrEnum
from typing import IO, NamedTuple
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import connection
from django.db.models import Q, QuerySet

from bcct_app.audit.trail import Actor
from bcct_app.core.models import Conflict
from bcct_app.folders import batches
from bcct_app.folders.models import Batch
from bcct_app.folders.naming import Place
from bcct_app.patients import terms
from bcct_app.patients.actions import records, visits
from bcct_app.patients.models import FormerIdentifier, Patient, Term, Visit
from bcct_app.photographs import backlog, consent, files, pictures, storing
from bcct_app.photographs.models import Photograph, Purpose, View
from bcct_app.photographs.pictures import Crop

REFUSED_CARE = "She has refused or withdrawn consent to photographs in her care."
CARE_ONLY = "For her care only: she has refused or withdrawn consent to outside review."
STORED_ELSEWHERE = (
    "This very picture is stored already, under another patient, visit or view. "
    "If that one is wrong, delete it first."
)
STORED_LARGER = (
    "This picture is stored already with less cut off, so a face may show. "
    "To crop it, delete that one first."
)


class Order(NamedTuple):
    """All that the plan settled about one file."""

    place: Place
    patient: UUID | None  # The public ids of these two, where the plan found them stored.
    visit: UUID | None
    purpose: Purpose
    formers: int = 0  # How many records had given up her identifier by then.
    study: str = ""  # These two are only for a patient who is new.
    centre: str = ""
    key: str = ""  # By which the batch will know that this file is stored.


class Outcome(StrEnum):
    STORED = "stored"
    STORED_BEFORE = "stored_before"


class Loaded(NamedTuple):
    outcome: Outcome
    note: str


def load(
    *, actor: Actor, batch: Batch, order: Order, file: IO[bytes], crop: Crop = pictures.WHOLE
) -> Loaded:
    """Raises ValidationError, and changes nothing, if the file cannot be used."""
    digest, picture = pictures.digest(file), None
    # Another centre's copy is not looked for, since a refusal would tell of it.
    known, same = Photograph.objects.visible_to(actor), Q(original_sha256=digest)
    if not known.filter(same).exists():
        picture = pictures.prepare(file, crop)  # Slow, so before any lock.
        same |= Q(sha256=picture.sha256)

    with files.atomic() as write:
        _lock_picture(digest)
        patient = _lock_patient(actor, batch, order)
        note = _record_consent(actor, patient, order.purpose)
        visit = _visit(actor, patient, order)
        photograph = _stored_copy(known.filter(same), visit, order.place.view)
        if photograph:
            _require_cropped(photograph, pictures.cropped_size(file, crop))
            outcome = Outcome.STORED_BEFORE
        else:
            picture = picture or pictures.prepare(file, crop)  # Its copy has just been deleted.
            photograph = storing.add(actor, visit, order.place.view, picture, write)
            outcome = Outcome.STORED
            backlog.add(actor, photograph)
        if order.key:
            batches.note_stored(batch, order.key, photograph, order.purpose)
    return Loaded(outcome, note)


def _lock_picture(digest: str) -> None:
    """Her lock is not enough, since it may come for two patients. SQLite has one writer anyway."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [int(digest[:15], 16)])


def _lock_patient(actor: Actor, batch: Batch, order: Order) -> Patient:
    identifier = order.place.patient_id
    patient, is_new = records.lock_or_create(
        actor=actor, identifier=identifier, centre=order.centre
    )
    # After her lock, which an erasure holds while it deletes the batches.
    batches.lock(batch)
    formers = FormerIdentifier.objects.visible_to(actor).filter(identifier=identifier)
    # The plan has no id for one whom an earlier file created.
    has_left_since = is_new and formers.count() > order.formers
    if has_left_since or order.patient not in (None, patient.public_id):
        raise Conflict("Her record has just been renamed, merged or erased. Read the names again.")
    if is_new and order.study:
        values = {"patient_id": identifier, "study": order.study}
        patient, _ = records.register_patient(actor=actor, values=values)
    return patient


def _record_consent(actor: Actor, patient: Patient, purpose: Purpose) -> str:
    """Never over a refusal. Returns a note if the picture cannot serve the whole purpose."""
    if consent.is_refused(patient, Purpose.CARE):
        raise ValidationError(REFUSED_CARE)
    consent.record_consent(actor=actor, patient=patient, purpose=Purpose.CARE, given=True)
    if purpose == Purpose.REVIEW:
        if consent.is_refused(patient, purpose):
            return CARE_ONLY
        consent.record_consent(actor=actor, patient=patient, purpose=purpose, given=True)
    return ""


def _visit(actor: Actor, patient: Patient, order: Order) -> Visit:
    day = order.place.day
    label = terms.Lists(adding=True).spell(Term.Kind.VISIT, order.place.label)
    if order.visit and not patient.visits.filter(date=day, label=label).exists():
        raise Conflict("Her visit has just been moved or removed. Read the names again.")
    return visits.open_visit(actor=actor, patient=patient, day=day, label=label)


def _stored_copy(copies: QuerySet[Photograph], visit: Visit, view: View) -> Photograph | None:
    copy = copies.filter(visit=visit, view=view).first()
    if copy is None and copies.exists():
        raise Conflict(STORED_ELSEWHERE)
    return copy


def _require_cropped(copy: Photograph, size: tuple[int, int]) -> None:
    """The contact sheet showed this crop, and not what is stored."""
    width, height = size
    if copy.width > width or copy.height > height:
        raise Conflict(STORED_LARGER)


def cannot_write(error: OSError) -> str:
    """No fault of the file's, so there is no use in going on to the next."""
    return f"The photograph could not be written ({error.strerror}). Check the server's disk."
