"""Calls that really overlap or die, each in a process with a connection of its own.

`test_api_races` runs these inside a real installation.
"""

import multiprocessing
import os
import signal
from collections import Counter
from unittest import mock

from django.conf import settings
from django.db import connection, transaction
from django.utils import timezone

from bcct_app.api import idempotency, rate_limit
from bcct_app.audit.models import Event
from bcct_app.exchange import import_plan, importing
from bcct_app.patients import sync
from bcct_app.patients.models import Assessment, Patient
from bcct_app.spreadsheets import Options, read_rows, survey
from tests.api.clients import ASSESSMENT, CASE, Api
from tests.factories import ACTOR, assess
from tests.fixtures.waiting import patience

FORKING = multiprocessing.get_context("fork")
PATIENCE = patience(60)


def apart(work, *arguments):
    connection.close()
    process = FORKING.Process(target=work, args=arguments)
    process.start()
    return process


def together(count, work):
    start, results = FORKING.Barrier(count), FORKING.Queue()

    def racer(number):
        connection.ensure_connection()
        start.wait()
        results.put(work(number))

    for number in range(count):
        apart(racer, number)
    return [results.get(timeout=PATIENCE) for _ in range(count)]


def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)


def retries_at_once_are_done_once():
    api = Api()
    api.get("patients/")  # So that each racer starts with the code loaded.

    def send(identifier, key):
        # Unlike the first answer, a second attempt would be a 200.
        reply = api.post(
            "assessments/", ASSESSMENT | {"patient_id": identifier}, idempotency_key=key
        )
        return reply.status_code, reply.content, "Idempotent-Replayed" in reply

    replies = together(6, lambda _: send("SAME", "same"))
    assert sorted(replies) == [(201, replies[0][1], replayed) for replayed in [False, *[True] * 5]]
    replies = together(6, lambda number: send(f"RIVAL-{number}", "rivals"))
    assert Counter(status for status, *_ in replies) == {201: 1, 422: 5}
    assert Patient.objects.filter(identifier__startswith="RIVAL").count() == 1


def a_retry_after_a_crash_is_done_once():
    api = Api()
    for identifier, moment, is_replayed in [
        ("BEFORE-COMMIT", mock.patch.object(idempotency, "_keep", die), False),
        ("AFTER-COMMIT", mock.patch.object(sync, "settle", die), True),
    ]:
        body, before = ASSESSMENT | {"patient_id": identifier}, timezone.now()

        def send(body=body):
            return api.post("assessments/", body, idempotency_key=body["patient_id"])

        with moment:
            process = apart(send)
        process.join(PATIENCE)
        assert process.exitcode == -signal.SIGKILL
        reply = send()
        assert (reply.status_code, "Idempotent-Replayed" in reply) == (201, is_replayed)
        assert Event.objects.filter(action="assessment.recorded", at__gte=before).count() == 1


def the_rate_limit_is_shared():
    api = Api()
    with (
        mock.patch.object(settings, "API_CALLS_PER_MINUTE", 10),
        mock.patch.object(rate_limit, "time", return_value=0),
    ):
        each = together(4, lambda _: [api.post("score/", CASE).status_code for _ in range(6)])
    assert Counter(status for statuses in each for status in statuses) == {200: 10, 429: 14}


def a_look_during_an_import_does_not_lose_its_rows():
    api = Api()
    for name, settle in [("LIVES", sync.settle), ("DIES-AFTER-COMMIT", die)]:
        sync.settle()
        stored, looked = FORKING.Event(), FORKING.Event()
        with mock.patch.object(sync, "settle", settle):
            process = apart(_import_slowly, name, stored, looked)
        assert stored.wait(PATIENCE)
        if connection.vendor == "postgresql":  # A later write overtakes it, and is seen first.
            assess(f"QUICK-{name}")
        seen, last_look = api.everything("assessments/", limit=2)
        looked.set()
        process.join(PATIENCE)

        late = Assessment.objects.get(visit__patient__identifier=name)
        assert name not in {row["patient_id"] for row in seen}
        assert Assessment.objects.filter(pk=late.pk, updated_at__lt=last_look).exists()
        for route in ("assessments/", "patients/"):
            news, _ = api.everything(route, updated_since=last_look)
            assert [row["patient_id"] for row in news] == [name]


def _import_slowly(name, stored, looked):
    plan = import_plan.plan(
        ACTOR, read_rows(survey(f"patient_id,lbc (cm)\n{name},1.5\n".encode(), Options()))
    )
    with transaction.atomic():
        importing.apply_import(actor=ACTOR, plan=plan)
        stored.set()
        looked.wait(PATIENCE)


def run_all():
    retries_at_once_are_done_once()
    a_retry_after_a_crash_is_done_once()
    the_rate_limit_is_shared()
    a_look_during_an_import_does_not_lose_its_rows()
    print("All held")
