"""The product's web server in a process of its own, on a throwaway installation."""

import multiprocessing
import os
import socket
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4

import django
import psycopg
from django.utils.module_loading import import_string

from benchmarks._data import MissingDataError


@contextmanager
def serving(function: str, database_url: str, size: int) -> Iterator[tuple[int, Any]]:
    """Run `function(size, port, parent)` there. Yields the port, and what it sent the parent."""
    with tempfile.TemporaryDirectory() as folder:
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        arguments = (function, database_url, folder, size, port, theirs)
        process = context.Process(target=_serve, args=arguments)
        process.start()
        theirs.close()
        try:
            sent = ours.recv()
            while process.is_alive() and not _is_listening(port):
                time.sleep(0.1)
            yield port, sent
        finally:
            process.terminate()
            process.join()


@contextmanager
def postgresql_database() -> Iterator[str]:
    if not (server := os.environ.get("BCCT_TEST_POSTGRESQL_URL")):
        raise MissingDataError("Set BCCT_TEST_POSTGRESQL_URL to a server for throwaway databases.")
    name = f"benchmark_bcct_{uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        try:
            yield urlsplit(server)._replace(path=name).geturl()
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


def _serve(function: str, url: str, folder: str, size: int, port: int, parent: Connection) -> None:
    for variable in [name for name in os.environ if name.startswith(("BCCT_", "CELERY_"))]:
        del os.environ[variable]
    os.environ.update(
        DJANGO_SETTINGS_MODULE="bcct_app.settings",
        DATABASE_URL=url,
        BCCT_DATA_DIR=folder,
        BCCT_API_CALLS_PER_MINUTE=str(10**6),
    )
    django.setup()
    import_string(function)(size, port, parent)


def _is_listening(port: int) -> bool:
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False
