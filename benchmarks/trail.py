"""The audit trail's pages should be as quick with a million events as with ten thousand."""

import random
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from uuid import uuid4

import pandas as pd
from django.db import transaction
from django.test import Client
from django.utils import timezone

import benchmarks._installation
from bcct_app.accounts.models import User
from bcct_app.audit.models import Event
from bcct_app.core.bulk import BULK, insert_all
from bcct_app.patients.models import Patient
from benchmarks._report import median_times, milliseconds, print_table, verdict

FEW, MANY = 10_000, 1_000_000
TARGET = 3
APART = timedelta(minutes=1)


def run() -> bool:
    benchmarks._installation.start_afresh(pd.DataFrame({"patient_id": ["SYNTHETIC"], "lbc": [1]}))
    client = Client(HTTP_HOST="localhost")
    user = User.objects.create(username="benchmark")
    user.groups.set(user.groups.model.objects.filter(name="administrator"))

    times = []
    for size in (FEW, MANY):
        add_events(size - Event.objects.count())
        client.force_login(user)
        pages = _pages()
        works: list[Callable[[], object]] = [
            partial(open_page, client, url) for url in pages.values()
        ]
        times.append(median_times(works, repeats=9))
    rows = [(name, few, many, many / few) for name, few, many in zip(pages, *times, strict=True)]
    print_table(
        f"A page of the trail, on SQLite (target: a ratio of at most {TARGET})",
        ["Page", f"{FEW:,} synthetic events", f"{MANY:,}", "Ratio", ""],
        [
            (name, milliseconds(few), milliseconds(many), f"{ratio:.1f}", verdict(ratio <= TARGET))
            for name, few, many, ratio in rows
        ],
    )
    return all(ratio <= TARGET for *_, ratio in rows)


@transaction.atomic
def add_events(count: int) -> None:
    """Older than all so far. Nine in ten are one API key's, and the rest are people's."""
    chance, at = random.Random(count), Event.objects.earliest("at").at
    patients = [uuid4() for _ in range(2000)]
    for start in range(0, count, FEW):
        events = []
        for _ in range(min(FEW, count - start)):
            at -= APART
            her = chance.choice(patients)
            of_a_person = {
                "actor": f"user:{chance.randrange(30)}",
                "action": f"kind_{chance.randrange(40)}.done",
                "patient": her,
                "subject": her,
            }
            of_the_key = {"actor": "key:pacs", "action": "api.post.score"}
            events.append(
                BULK.build(Event, at=at, **of_a_person if chance.random() < 0.1 else of_the_key)
            )
        insert_all(events)


def _pages() -> dict[str, str]:
    old = Event.objects.order_by("at")[100]
    day = timezone.localdate(old.at)
    queries = {
        "Newest": "",
        "Oldest": f"older={old.pk}",
        "One person": "actor=user:7",
        "One action": "action=kind_7.done",
        "A day long ago": f"since={day}&until={day}",
        "An actor and an action that never met": "actor=key:pacs&action=kind_7.done",
        "The same, the other way round": "actor=user:7&action=api.post.score",
    }
    her = {"One patient": f"{Patient.objects.get().get_absolute_url()}trail/"}
    return {name: f"/admin/trail/?{query}" for name, query in queries.items()} | her


def open_page(client: Client, url: str) -> None:
    response = client.get(url)
    if response.status_code != 200 or b"There is a problem" in response.content:
        raise RuntimeError(f"{url} did not open.")
