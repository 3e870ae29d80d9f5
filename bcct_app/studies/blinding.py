"""Keeping someone who is reading a queue, and has a wider role, from what lies behind it."""

from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any
from uuid import UUID

from django.db.models import Q
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404, render

from bcct_app.accounts.models import User
from bcct_app.accounts.requests import UserRequest
from bcct_app.patients.models import Visit
from bcct_app.studies.models import Queue
from bcct_app.studies.worklist import Worklist, open_to

View = Callable[..., HttpResponseBase]


def is_blinded(user: User, queue: Queue) -> bool:
    """Dropping out ends this, so `observers` does not let them return."""
    seat = queue.observers.filter(user=user).first()
    return seat is not None and Worklist(seat).next is not None


def queues_holding(user: User, visit: Visit) -> Iterator[Queue]:
    """Those that they are still reading, and so must not be shown this visit's markings for."""
    # An assessment that has moved may have left its photograph at another visit.
    marked = Q(case__photograph__markings__assessment__visit=visit)
    for worklist in open_to(user):
        theirs = worklist.observer.readings.filter(Q(case__photograph__visit=visit) | marked)
        if theirs.exists() and worklist.next is not None:
            yield worklist.observer.queue


def unblinding(view: View) -> View:
    """For a page that shows patients or markings. The view is given the queue."""

    @wraps(view)
    def guarded(request: UserRequest, public_id: UUID, **more: Any) -> HttpResponseBase:
        queue = get_object_or_404(Queue, public_id=public_id)
        if is_blinded(request.user, queue):
            return render(request, "studies/blinded.html", {"queue": queue}, status=403)
        return view(request, queue, **more)

    return guarded
