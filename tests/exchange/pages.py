"""Using the import's pages as a browser would."""

from django.core.files.uploadedfile import SimpleUploadedFile

from bcct_app.jobs import queue
from bcct_app.jobs.models import Job
from tests.exchange.files import text


def upload(client, *lines, content=None, name="Maria Silva.csv"):
    file = SimpleUploadedFile(name, content or text(*lines))
    return client.post("/imports/", {"file": file}, follow=True)


def submit(page, **changes):
    """Send the review's form as a browser would, with these fields changed."""
    shown = {
        field.name: field.value()
        for field in page.context["form"]
        if field.value() or field.value() == 0
    }
    return page.client.post(page.request["PATH_INFO"], shown | changes, follow=True)


def work():
    queue.work_on(Job.objects.latest("pk").pk)
