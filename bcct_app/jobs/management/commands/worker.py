import os
import warnings
from argparse import SUPPRESS, ArgumentParser
from contextlib import ExitStack
from functools import partial
from typing import Any

from celery.exceptions import SecurityWarning
from django.core.management import CommandError
from django.db import connection

from bcct_app.celery import app
from bcct_app.core import hooks
from bcct_app.core.commands import BaseCommand
from bcct_app.jobs import processes, queue, recovery, workers
from bcct_app.jobs.dispatcher import Dispatcher
from bcct_app.jobs.heartbeat import beating
from bcct_app.jobs.sweeping import sweeping


class Command(BaseCommand):
    help = "Run a Celery worker, one job of each kind at a time, until interrupted."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--check", action="store_true", help="only check that one is running on this machine"
        )
        parser.add_argument("--supervised", action="store_true", help=SUPPRESS)

    def handle(self, *, check: bool, supervised: bool, **options: Any) -> None:
        if not check:
            self._work(workers.name_of(os.getpid()), supervised=supervised)
        elif not workers.any_on_this_machine():
            raise CommandError("No worker is running on this machine.")

    def _work(self, name: str, *, supervised: bool) -> None:
        connection.close()  # This thread only listens to the broker.
        with ExitStack() as duties:
            duties.callback(workers.withdraw, name)
            duties.enter_context(Dispatcher(name).dispatching())
            duties.enter_context(beating(partial(_keep_order, name), at_once=True))
            duties.enter_context(beating(partial(hooks.run_each, "heartbeat")))
            duties.enter_context(beating(partial(hooks.run_each, "timetable")))
            duties.enter_context(sweeping())
            if supervised:
                processes.exit_with_parent(duties.close)
            _listen_to_broker(name)


def _keep_order(name: str) -> None:
    workers.announce(name)
    queue.record_cancellations()
    recovery.release_abandoned()


def _listen_to_broker(name: str) -> None:
    # It warns anyone in the sudo group of a danger from pickle, which this worker refuses.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    app.Worker(
        hostname=name,
        pool_cls="solo",
        concurrency=1,
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()
