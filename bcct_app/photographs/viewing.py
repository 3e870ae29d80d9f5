"""The only way that a stored photograph is read: with consent, and on the record if it is shown."""

from pathlib import PurePath
from typing import IO

from django.core.exceptions import PermissionDenied
from django.http import FileResponse, Http404

from bcct_app.audit import trail
from bcct_app.photographs import consent
from bcct_app.photographs.models import Photograph, Purpose

_ACTIONS = {Purpose.CARE: "photograph.viewed", Purpose.REVIEW: "photograph.viewed_for_review"}


def open_unseen(photograph: Photograph, purpose: Purpose = Purpose.CARE) -> IO[bytes]:
    """For analysis, which shows the picture to no one."""
    if not consent.viewable(purpose).filter(pk=photograph.pk).exists():
        raise PermissionDenied
    try:
        return photograph.file.storage.open(str(photograph.file))
    except FileNotFoundError:
        raise Http404 from None


def open_photograph(*, actor: trail.Actor, photograph: Photograph, purpose: Purpose) -> IO[bytes]:
    """The caller has checked that this actor has business with this visit."""
    file = open_unseen(photograph, purpose)
    patient = photograph.visit.patient
    trail.record_read(actor=actor, action=_ACTIONS[purpose], subject=photograph, patient=patient)
    return file


def respond(*, actor: trail.Actor, photograph: Photograph, purpose: Purpose) -> FileResponse:
    file = open_photograph(actor=actor, photograph=photograph, purpose=purpose)
    # The stored name would let a rater match one photograph across panels.
    response = FileResponse(file, filename=f"photograph{PurePath(str(photograph.file)).suffix}")
    response["Cross-Origin-Resource-Policy"] = "same-origin"
    return response
