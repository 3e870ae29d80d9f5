"""Whether a reading queue slows down towards its end, on a synthetic drawing in SQLite."""

import io
import json
import re
from functools import partial

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.test import Client
from django.utils import timezone

import benchmarks._installation
from bcct_app.accounts.models import User
from bcct_app.audit.trail import Named
from bcct_app.core.access import Role
from bcct_app.patients.models import Patient, Visit
from bcct_app.photographs.drawings import SIZE, Figure
from bcct_app.photographs.models import Consent, Photograph, Purpose, View
from bcct_app.studies import observers, queues
from bcct_app.studies.models import Queue
from benchmarks._report import median_times, milliseconds, print_table, verdict

PHOTOGRAPHS = 1_800
REPEATS = 25
MOST_RATIO = 1.1  # "As quickly", with room for the noise of timing.
ACTOR = Named("command:benchmark")
FIGURE = Figure.measuring(lbc=2.5, bra=3.4, unr=3.0, scar=1, colour=1, treated_side="left")


def run() -> bool:
    benchmarks._installation.start_afresh()
    benchmarks._installation.fill_to(PHOTOGRAPHS)
    queue = _queue_of_every_visit()
    starting = _observer(queue, "starting", done=0)
    ending = _observer(queue, "ending", done=PHOTOGRAPHS - REPEATS - 2)

    rows, verdicts = [], []
    for name, step in (("Open the next photograph", _open), ("Save it and open the next", _save)):
        works = [partial(step, client, queue) for client in (starting, ending)]
        works[0]()  # Loads the templates.
        at_start, at_end = median_times(works, REPEATS)
        verdicts.append(met := at_end / at_start <= MOST_RATIO)
        times = [milliseconds(at_start), milliseconds(at_end), f"{at_end / at_start:.2f}"]
        rows.append([name, *times, f"at most {MOST_RATIO}", verdict(met)])
    header = ["Step", "At the start", "At the end", "Ratio", "Target", ""]
    print_table(f"Median time of the server, in a queue of {PHOTOGRAPHS:,}", header, rows)
    return all(verdicts)


@transaction.atomic
def _queue_of_every_visit() -> Queue:
    """All its photographs are one file, which is far quicker than storing each."""
    content = io.BytesIO()
    FIGURE.draw().save(content, "JPEG", quality=90)
    file = default_storage.save("photographs/drawing.jpg", ContentFile(content.getvalue()))
    Consent.objects.bulk_create(
        Consent(patient=patient, purpose=purpose, given=True)
        for patient in Patient.objects.all()
        for purpose in Purpose
    )
    Photograph.objects.bulk_create(
        Photograph(visit=visit, view=View.FRONT, file=file, width=SIZE[0], height=SIZE[1])
        for visit in Visit.objects.all()
    )
    queue = queues.create_queue(actor=ACTOR, name="Synthetic")
    queues.add_visits(actor=ACTOR, queue=queue, visits=Visit.objects.all())
    return queue


def _observer(queue: Queue, name: str, done: int) -> Client:
    user = User.objects.create(username=name)
    user.groups.add(user.groups.model.objects.get(name=Role.RATER))
    seat = observers.add_observer(actor=ACTOR, queue=queue, name=name, user=user)
    now = timezone.now()
    seat.readings.filter(place__lte=done).update(
        opened_at=now, read_at=now, landmarks=FIGURE.landmarks
    )
    client = Client(headers={"host": "localhost"})
    client.force_login(user)
    return client


def _open(client: Client, queue: Queue) -> None:
    """The page and its picture. The client keeps the address at which to save."""
    page = client.get(f"/read/{queue.public_id}/").content.decode()
    (address,) = re.findall(r'hx-post="([^"]+)"', page)
    assert client.get(f"{address}picture/").getvalue()
    vars(client)["address"] = address


def _save(client: Client, queue: Queue) -> None:
    address = vars(client)["address"]
    assert client.post(address, {"landmarks": json.dumps(FIGURE.landmarks)}).status_code == 302
    _open(client, queue)
    assert vars(client)["address"] != address
