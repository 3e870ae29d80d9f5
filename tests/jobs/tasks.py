"""Tasks for the tests of jobs. Each stores one audit event, so that results can be counted."""

import os
import time
from pathlib import Path

from django.core.exceptions import ValidationError

from bcct_app.audit import trail


def finish(attempt):
    with attempt.finishing("/patients/"):
        trail.record(actor=attempt.actor, action="test.done")


def wait_for_file(attempt, path):
    Path(f"{path}.pid").write_text(str(os.getpid()))
    while not Path(path).exists():
        attempt.report(0.5, "Waiting")
        time.sleep(0.05)
    finish(attempt)


def refuse(attempt):
    raise ValidationError("Too few patients.")


def crash_while_storing(attempt, value):
    with attempt.finishing():
        trail.record(actor=attempt.actor, action="test.done")
        raise KeyError(value)
