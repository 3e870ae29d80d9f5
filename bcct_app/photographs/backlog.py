"""Proposing for photographs that came in bulk. One job takes a few, and then queues again.

A job for each would put thousands of rows in the queue, and on the home page.
"""

import logging
from functools import partial

from django.conf import settings
from django.db import transaction

from bcct_app.audit.trail import Actor
from bcct_app.jobs import queue
from bcct_app.jobs.attempts import Attempt
from bcct_app.jobs.models import Job, State
from bcct_app.photographs import proposals
from bcct_app.photographs.models import Photograph, ProposalRequest

logger = logging.getLogger(__name__)

IN_A_TURN = 10
_TASK = "bcct_app.photographs.backlog.take_turn"


def add(actor: Actor, photograph: Photograph) -> None:
    if settings.PROPOSALS and photograph.is_measured_view:
        ProposalRequest.objects.create(photograph=photograph)
        # Only afterwards, or the job that is waiting now might finish without seeing this row.
        transaction.on_commit(partial(_ask_worker, actor))


def take_turn(attempt: Attempt) -> None:
    """The job. It serves everyone's requests, whoever asked for it."""
    waiting = ProposalRequest.objects.unscoped().order_by("pk")
    for done, request in enumerate(waiting[:IN_A_TURN]):
        attempt.report(done / IN_A_TURN, "Proposing")
        # Taken first, so that a picture that stops the worker cannot hold up the rest.
        is_ours, _ = waiting.filter(pk=request.pk).delete()
        if is_ours:
            _propose(request.photograph_id)
    with attempt.finishing():
        if waiting.exists():
            _ask_worker(attempt.actor)


def _propose(key: int) -> None:
    try:
        proposals.store_for(Photograph.objects.unscoped().filter(pk=key), transaction.atomic())
    except Exception:
        logger.exception("No points could be proposed for a photograph.")


def _ask_worker(actor: Actor) -> None:
    if not Job.objects.filter(task=_TASK, state=State.QUEUED).exists():
        title = "Propose the points on a folder's photographs"
        queue.enqueue(actor=actor, title=title, task=_TASK, arguments={})
