"""Every route of tests/routes/ that gives a file, made at once and made by a job."""

import io
import re
from zipfile import ZipFile

from django.db import transaction
from django.test import Client

from bcct_app.audit.models import Event
from tests.downloads.steps import done, fetch, job_of, make_every_file_long
from tests.factories import assess
from tests.routes._centres import UUID
from tests.test_access import site  # noqa: F401

POSTED = {"/export/": {"format": "csv"}, "/patients/*/export/": {"format": "csv"}}
NEVER_LONG = {
    "/admin/models/osvm-1/export/",  # A model holds no patients.
    "/assessments/*/report.pdf",  # One patient's.
    "/downloads/*/file/",  # Made already.
    "/imports/*/rows-to-correct/",  # Made when the file was checked.
    "/imports/template/",
}


def ask(client, address):
    shape = UUID.sub("*", address)
    if shape in POSTED:
        return client.post(address, POSTED[shape])
    return client.get(address)


def events_since(last):
    events = Event.objects.filter(pk__gt=last.pk).order_by("pk")
    return list(events.values_list("actor", "action", "subject", "patient", "detail__after"))


def content_of(response):
    """Without the time of day, which a footer and a zip file hold."""
    content = response.getvalue()
    if content.startswith(b"PK"):
        return ZipFile(io.BytesIO(content)).namelist()
    return re.sub(rb"\d\d:\d\d", b"", content)


def test_a_job_gives_the_same_file_and_the_same_events(site, monkeypatch):  # noqa: F811
    table, people, _ = site
    assess("A", arm="Boost"), assess("B", arm="No boost")  # Two groups to compare.
    client = Client()
    client.force_login(next(each for each in people if each.username == "administrator"))
    looks_like_a_file = re.compile(r"\.(pdf|csv|zip)|export|template|rows-to-correct|/file/")
    last, at_once = Event.objects.latest("pk"), {}
    for address in filter(looks_like_a_file.search, table):
        with transaction.atomic():
            response = ask(client, address)
            if name := response.get("Content-Disposition"):
                at_once[address] = name, content_of(response), events_since(last)
            transaction.set_rollback(True)

    make_every_file_long(monkeypatch)
    never_long = set()
    for address, (name, content, events) in at_once.items():
        with transaction.atomic():
            response = ask(client, address)
            if response.status_code == 200:
                never_long.add(UUID.sub("*", address))
            else:
                job = done(job_of(response))
                assert events_since(last) == events, address
                sent = fetch(client, job)
                assert (sent["Content-Disposition"], content_of(sent)) == (name, content), address
            transaction.set_rollback(True)
    assert never_long == NEVER_LONG
    assert len(at_once) > 20
    assert {"/outcomes/compare/report.zip", "/outcomes/patients.csv?figure=all"} < set(at_once)
