"""What a monitor may know without signing in."""

from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse

from bcct_app.core.access import public
from bcct_app.jobs.queue import broker_answers
from bcct_app.jobs.recovery import worker_is_running


@public
def health(request: HttpRequest) -> HttpResponse:
    """Only the database decides the status, since grading needs neither broker nor worker."""
    try:
        database, worker = "ok", "ok" if worker_is_running() else "down"
    except Error:
        database, worker = "down", "unknown"  # Workers report through the database.
    broker = "ok" if broker_answers() else "down"
    report = {"database": database, "broker": broker, "worker": worker}
    return JsonResponse(report, status=200 if database == "ok" else 503)
