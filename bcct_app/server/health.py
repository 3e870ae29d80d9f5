"""What a monitor may know without signing in."""

import logging

from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse

from bcct_app.core import disk
from bcct_app.core.access import public
from bcct_app.jobs.queue import broker_answers
from bcct_app.jobs.recovery import worker_is_running

logger = logging.getLogger(__name__)


@public
def health(request: HttpRequest) -> HttpResponse:
    """The database and the disk decide the status: grading needs neither broker nor worker."""
    try:
        database, worker = "ok", _state(worker_is_running())
    except Error:
        database, worker = "down", "unknown"  # Workers report through the database.
    report = {"database": database, "broker": _state(broker_answers()), "worker": worker}
    report["disk"] = disk.state()
    if report["disk"] == disk.State.FULL:
        logger.error("A disk is full, or cannot be written to.")
    if "down" in (report["database"], report["disk"]):
        return JsonResponse(report, status=503)
    return JsonResponse(report)


def _state(is_up: bool) -> str:
    return "ok" if is_up else "down"
