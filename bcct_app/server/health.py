"""What a monitor may know without signing in."""

import logging

from django.conf import settings
from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse

from bcct_app.backups import status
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
    report: dict[str, str | None] = {
        "database": database,
        "broker": _state(broker_answers()),
        "worker": worker,
        "disk": disk.state(),
    }
    # Only where they are set up, so a monitor that wants every value "ok" survives an upgrade.
    if settings.BACKUP_DIR:
        report |= _backups(database_is_up=database == "ok")
    if report["disk"] == disk.State.FULL:
        logger.error("A disk is full, or cannot be written to.")
    if "down" in (report["database"], report["disk"]):
        return JsonResponse(report, status=503)
    return JsonResponse(report)


def _backups(*, database_is_up: bool) -> dict[str, str | None]:
    found = status.current() if database_is_up else status.UNKNOWN
    report: dict[str, str | None] = {"backup": found.state, "last_good_backup": None}
    if found.last_good:
        report["last_good_backup"] = found.last_good.began_at.isoformat(timespec="seconds")
    return report


def _state(is_up: bool) -> str:
    return "ok" if is_up else "down"
