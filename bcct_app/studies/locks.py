"""Every write locks its queue, and then any patients that it concerns, always in that order."""

from bcct_app.core.models import Conflict
from bcct_app.studies.models import Queue


def lock_open_queue(queue: Queue) -> Queue:
    """A fresh copy that no one else can change."""
    locked = Queue.objects.select_for_update().filter(pk=queue.pk).first()
    if locked is None:
        raise Conflict("This queue has just been deleted.")
    if locked.closed_at:
        raise Conflict("This queue has been closed, so nothing in it can be changed.")
    return locked
