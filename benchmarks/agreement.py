"""A queue's agreement report should take no longer for each case as the queue grows."""

import random
from datetime import timedelta
from functools import partial
from itertools import product
from typing import Any

from django.db import transaction
from django.test import Client
from django.urls import reverse
from django.utils import timezone

import benchmarks._installation
from bcct_app.accounts.models import User
from bcct_app.clinical import landmarks
from bcct_app.clinical.measures import COLOURS
from bcct_app.jobs.models import Job
from bcct_app.jobs.queue import work_on
from bcct_app.patients import identifiers
from bcct_app.patients.models import Patient, Visit
from bcct_app.photographs.drawings import SIZE, Figure
from bcct_app.photographs.models import Photograph, View
from bcct_app.studies.models import Case, Queue, Reading
from benchmarks._report import median_times, milliseconds, print_table, verdict

FEW, MANY = 180, 1800
VISITS = 3
TARGET = 12


def run() -> bool:
    benchmarks._installation.start_afresh()
    user = User.objects.create(username="benchmark")
    user.groups.set(user.groups.model.objects.filter(name="data_manager"))
    client = Client(HTTP_HOST="localhost")
    few, many = _pages(_read_queue(FEW)), _pages(_read_queue(MANY))

    rows, ratios = [], []
    for name in few:
        client.force_login(user)
        works = [partial(_open, client, pages[name]) for pages in (few, many)]
        short, long = median_times(works, repeats=3)
        ratios.append(ratio := long / short)
        times = (milliseconds(short), milliseconds(long))
        rows.append((name, *times, f"{ratio:.1f}", verdict(ratio <= TARGET)))
    print_table(
        f"Two observers and a tenth repeated, on SQLite (target: a ratio of at most {TARGET})",
        ["Page", f"{FEW:,} synthetic cases", f"{MANY:,}", "Ratio", ""],
        rows,
    )
    return max(ratios) <= TARGET


@transaction.atomic
def _read_queue(size: int) -> Queue:
    """The rows are inserted directly, with no picture, assessment or trail."""
    chance, now = random.Random(size), timezone.now()
    times = {"opened_at": now - timedelta(seconds=15), "read_at": now}
    markings = [_marking(chance) for _ in range(100)]
    queue = Queue.objects.create(name=f"Synthetic {size}")
    observers = [queue.observers.create(name=f"Simulated {letter}") for letter in "AB"]
    readings = []
    for number in range(size):
        if number % VISITS == 0:
            patient = Patient.objects.create(**identifiers.columns(f"SYNTHETIC-{size}-{number}"))
        visit = Visit.objects.create(patient=patient, label=f"year {number % VISITS + 1}")
        picture = Photograph.objects.create(
            visit=visit, view=View.FRONT, width=SIZE[0], height=SIZE[1]
        )
        case = Case.objects.create(queue=queue, photograph=picture, is_repeated=number % 10 == 0)
        for observer, is_repeat in product(observers, {False, case.is_repeated}):
            seat = {"observer": observer, "case": case, "is_repeat": is_repeat, "place": number}
            readings.append(Reading(**seat, **times, **chance.choice(markings)))
    Reading.objects.bulk_create(readings)
    return queue


def _marking(chance: random.Random) -> dict[str, Any]:
    lbc, unr = chance.uniform(0, 4), chance.uniform(0, 4)
    figure = Figure.measuring(lbc=lbc, bra=unr + 1, unr=unr, scar=0, colour=0, treated_side="left")
    marking = figure.landmarks | {"origin": chance.choice(list(landmarks.Origin))}
    colours = {name: chance.uniform(0, 9) for name in COLOURS}
    return {"landmarks": marking, "measures": landmarks.measures(marking) | colours}


def _pages(queue: Queue) -> dict[str, str]:
    paths = {
        "The report": "",
        "Seven plots": "charts/asymmetry.png",
        "A case to adjudicate": f"cases/{queue.cases.latest('pk').public_id}/",
        "The readings' CSV": "export/readings.csv",
        "The PDF": "export/report.pdf",
    }
    report = reverse("queue_agreement", args=[queue.public_id])
    return {name: report + path for name, path in paths.items()}


def _open(client: Client, url: str) -> None:
    response = client.get(url)
    if response.status_code == 302:  # A long file is a job, and its time counts.
        work_on(Job.objects.latest("pk").pk)
        response = client.get(response["Location"], follow=True)
    if response.status_code != 200 or b"It failed" in response.getvalue():
        raise RuntimeError(f"{url} did not open.")
