import os
import socket
import sys
import threading
import warnings
from argparse import SUPPRESS, ArgumentParser
from typing import Any

from celery.exceptions import SecurityWarning
from django.core.management import CommandError

from bcct_app.celery import app
from bcct_app.core import hooks
from bcct_app.core.commands import BaseCommand
from bcct_app.jobs import recovery
from bcct_app.jobs.heartbeat import beating
from bcct_app.jobs.sweeping import sweeping


class Command(BaseCommand):
    help = "Run a Celery worker, one job at a time, until interrupted. Start more to go faster."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--check", action="store_true", help="only check that one is running on this machine"
        )
        parser.add_argument("--supervised", action="store_true", help=SUPPRESS)

    def handle(self, *, check: bool, supervised: bool, **options: Any) -> None:
        here = f"@{socket.gethostname()}"
        if not check:
            self._work(f"{os.getpid()}{here}", supervised=supervised)
        elif not recovery.live_workers().filter(name__endswith=here).exists():
            raise CommandError("No worker is running on this machine.")

    def _work(self, name: str, *, supervised: bool) -> None:
        if supervised:
            threading.Thread(target=_exit_with_supervisor, daemon=True).start()

        def beat() -> None:
            recovery.announce(name)
            recovery.release_abandoned()
            hooks.run("heartbeat")

        # It warns anyone in the sudo group of a danger from pickle, which this worker refuses.
        warnings.filterwarnings("ignore", category=SecurityWarning)
        recovery.announce(name)
        with beating(beat), beating(recovery.run_overdue), sweeping():
            app.Worker(
                hostname=name,
                pool_cls="solo",
                concurrency=1,
                quiet=True,
                without_gossip=True,
                without_mingle=True,
                without_heartbeat=True,
            ).start()


def _exit_with_supervisor() -> None:
    """`serve` holds our standard input open, so we go when it does, even if it is killed."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)  # A job in hand has stored nothing yet, and recovery will run it again.
