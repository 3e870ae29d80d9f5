"""Asking for long files as a user does, with this process as the worker."""

from bcct_app.downloads.models import folder
from bcct_app.jobs import queue
from bcct_app.jobs.models import Job

MODULES = (
    *("exchange", "follow_up", "outcomes", "pages.trail"),
    *("panels", "studies.agreement", "training"),
)


def make_every_file_long(monkeypatch):
    for module in MODULES:
        monkeypatch.setattr(f"bcct_app.{module}.downloads.MOST_AT_ONCE", 0)


def job_of(response):
    assert response["Location"].startswith("/jobs/")
    return Job.objects.get(public_id=response["Location"].split("/")[2])


def done(job):
    queue.work_on(job.pk)
    job.refresh_from_db()
    return job


def fetch(client, job):
    return client.get(f"/downloads/{job.public_id}/file/")


def files():
    return list(folder().glob("*"))
