"""Running the same work on release 1.0.0 and on this code, so that both are timed in one run."""

import io
import multiprocessing
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import django
from django.core.management import call_command
from threadpoolctl import threadpool_limits

from benchmarks._data import MissingDataError

ROOT = Path(__file__).resolve().parent.parent
RELEASED_COMMIT = "89ebcb6"
PRODUCT = ("bcct_app", "ordinal", "ensemble", "templates", "static")


class Releases(NamedTuple):
    """Each is one process. Submit functions whose modules import the product only inside them."""

    released: Executor
    current: Executor


@contextmanager
def both_releases() -> Iterator[Releases]:
    with tempfile.TemporaryDirectory(prefix="bcct-1.0.0-") as folder:
        _extract_release(folder)
        with _process_on(folder) as released, _process_on(str(ROOT)) as current:
            yield Releases(released, current)


def open_installation(folder: Path) -> None:
    """Submit this first. It starts the process's release on a folder, made or upgraded for it."""
    for variable in ("DATABASE_URL", "CELERY_BROKER_URL", "BCCT_DEMO"):
        os.environ.pop(variable, None)
    os.environ.update(BCCT_DATA_DIR=str(folder), DJANGO_SETTINGS_MODULE="bcct_app.settings")
    django.setup()
    call_command("migrate", verbosity=0)


def _extract_release(folder: str) -> None:
    command = ["git", "-C", str(ROOT), "archive", RELEASED_COMMIT, *PRODUCT]
    archived = subprocess.run(command, capture_output=True, check=False)
    if archived.returncode:
        raise MissingDataError("release 1.0.0 is read from git's history, so use a full clone")
    with tarfile.open(fileobj=io.BytesIO(archived.stdout)) as archive:
        archive.extractall(folder)


def _process_on(folder: str) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _use_code_in, (folder,))


def _use_code_in(folder: str) -> None:
    sys.path.insert(0, folder)
    import bcct_app

    assert Path(bcct_app.__file__).is_relative_to(folder), "The product was imported too early."
    threadpool_limits(1)
