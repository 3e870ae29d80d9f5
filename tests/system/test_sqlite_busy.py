GIVE_UP_THEN_WAIT_WHILE_THE_WRITER_COLLECTS_GARBAGE = """
import gc, threading, time
from concurrent.futures import ThreadPoolExecutor
from django.db import connection, transaction
from bcct_app.audit import backlog, trail
from tests.fixtures.waiting import patience, patience_ms

gave_up = threading.Event()

def read_then_write():
    trail.record_read(actor=trail.ANONYMOUS, action="gave.up", after={"status": 404})
    connection.connection.execute(f"PRAGMA busy_timeout = {patience_ms(20)}")
    gave_up.set()
    with transaction.atomic():
        trail.record(actor=trail.ANONYMOUS, action="waited")

gc.disable()
with ThreadPoolExecutor() as pool, transaction.atomic():
    other = pool.submit(read_then_write)
    gave_up.wait(patience(60))
    time.sleep(patience(0.5))  # For the other thread to begin its wait, inside SQLite.
    gc.collect()
other.result()
print(len(backlog.files()), *Event.objects.order_by("pk").values_list("action", flat=True))
"""


def test_a_thread_that_gave_up_on_sqlite_leaves_no_garbage_that_stalls_the_writer(installation):
    printed = installation.python(GIVE_UP_THEN_WAIT_WHILE_THE_WRITER_COLLECTS_GARBAGE)
    assert printed == "1 command.started waited"


WHO_GIVES_UP = """
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from threading import Barrier
from django.db import transaction
from bcct_app.audit import trail
from bcct_app.core import busy

def be_impatient():
    busy.waiting.PATIENCE_SECONDS = 0.1

together = Barrier(4, action=be_impatient)

def save():
    trail.record(actor=trail.ANONYMOUS, action="saved")

def read():
    trail.record_read(actor=trail.ANONYMOUS, action="read")

def take_back():
    with suppress(ZeroDivisionError), transaction.atomic():
        save()
        1 / 0

def request(first):
    with busy.waiting_briefly():
        first()
        together.wait()
        together.wait()
        try:
            save()
        except busy.Busy:
            return "busy"
    return "saved"

with ThreadPoolExecutor(3) as pool:
    requests = [pool.submit(request, first) for first in (read, take_back, save)]
    together.wait()
    with transaction.atomic():
        together.wait()
        wait(requests[:2])
        time.sleep(0.5)
print(*(each.result() for each in requests))
"""


def test_only_a_request_that_has_saved_nothing_is_told_that_nothing_was_saved(installation):
    assert installation.python(WHO_GIVES_UP) == "busy busy saved"
