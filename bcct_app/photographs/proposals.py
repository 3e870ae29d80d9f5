"""Proposing a marking for a stored photograph. Only a person can make an assessment of it."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, TypedDict

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404

from bcct_app.audit import trail
from bcct_app.clinical.asymmetry import Point
from bcct_app.clinical.landmarks import Marking
from bcct_app.imaging.doubts import Cause, Doubt
from bcct_app.imaging.pixels import Pixels
from bcct_app.jobs import queue
from bcct_app.jobs.attempts import Attempt
from bcct_app.patients.actions.locks import lock_patients
from bcct_app.photographs.models import Photograph, Proposal

TURNED_OFF = "Proposals are turned off in this installation. Mark the points by hand."
TASK = "bcct_app.photographs.proposals.store_proposal"
CAVEAT = "Proposals are tested on synthetic pictures only, so check every point."


class ShownDoubt(TypedDict):
    part: str
    sentence: str


class Shown(TypedDict):
    """A proposal as the marking page and the API are given it."""

    landmarks: dict[str, Any]
    doubts: list[ShownDoubt]


def ask_worker(actor: trail.Actor, photograph: Photograph) -> None:
    if settings.PROPOSALS and photograph.is_measured_view:
        queue.enqueue(
            actor=actor,
            title="Propose the points on a photograph",
            task=TASK,
            arguments={"photograph": str(photograph.public_id)},
        )


def store_proposal(attempt: Attempt, photograph: str) -> None:
    """The job."""
    named = Photograph.objects.visible_to(attempt.actor).filter(public_id=photograph)
    store_for(named, attempt.finishing())


def store_for(named: QuerySet[Photograph], atomic: AbstractContextManager[None]) -> None:
    """By now the photograph may be deleted, or her consent withdrawn."""
    stored = named.first()
    try:
        found = _propose(stored) if stored and settings.PROPOSALS else None
    except (PermissionDenied, Http404):
        found = None
    with atomic:
        lock_patients(named.values_list("visit__patient", flat=True))
        if found and named.filter(proposal=None).exists():
            landmarks, doubts = found
            Proposal.objects.create(photograph=named.get(), landmarks=landmarks, doubts=doubts)


def ready(photograph: Photograph) -> Shown | None:
    """What the worker has proposed, if it has got that far."""
    if not hasattr(photograph, "proposal"):
        return None
    proposal = photograph.proposal
    doubts = [Doubt(part, Cause(cause)) for part, cause in proposal.doubts]
    return _shown(proposal.landmarks, doubts)


def carry_on(
    photograph: Photograph, known: Marking, through: Mapping[str, Sequence[Point]]
) -> Shown:
    """Propose what `known` lacks, here and now: a person is waiting, and a worker may be busy."""
    if not known and not through and (stored := ready(photograph)):
        return stored
    return _shown(*_propose(photograph, known, through))


def for_unstored(pixels: Pixels, known: Marking, through: Mapping[str, Sequence[Point]]) -> Shown:
    """As `carry_on`, for a picture that only the marking page holds."""
    from bcct_app.imaging.proposing import propose

    return _shown(*propose(pixels, known, through))


def _propose(photograph: Photograph, *given: Any) -> tuple[dict[str, Any], list[Doubt]]:
    from bcct_app.imaging.proposing import propose
    from bcct_app.photographs.analysis import pixels_of

    return propose(pixels_of(photograph), *given)


def _shown(landmarks: dict[str, Any], doubts: Sequence[Doubt]) -> Shown:
    sentences = [ShownDoubt(part=doubt.part, sentence=doubt.sentence) for doubt in doubts]
    return Shown(landmarks=landmarks, doubts=sentences)
