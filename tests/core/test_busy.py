"""The rules for waiting on SQLite, on a clock that moves a second with each refusal."""

import sqlite3
from contextlib import nullcontext
from types import SimpleNamespace

import pytest
from django.db import OperationalError

from bcct_app.core import busy
from bcct_app.core.busy import sqlite, waiting


@pytest.fixture
def lock(monkeypatch):
    """`lock.statement` is refused `lock.refusals` times, and `lock.meanwhile` follows each."""
    lock = SimpleNamespace(now=1, tries=0, refusals=100, meanwhile=lambda: None)

    def statement():
        lock.tries += 1
        if lock.tries > lock.refusals:
            return "written"
        lock.now += 1
        lock.meanwhile()
        refusal = sqlite3.OperationalError()
        refusal.sqlite_errorcode = sqlite3.SQLITE_BUSY
        raise OperationalError from refusal

    lock.statement = statement
    idle = SimpleNamespace(vendor="sqlite", connection=SimpleNamespace(in_transaction=False))
    monkeypatch.setattr(waiting, "connection", idle)
    monkeypatch.setattr(waiting, "_write_lock", sqlite.WriteLock())
    monkeypatch.setattr(sqlite, "monotonic", lambda: lock.now)
    monkeypatch.setattr(sqlite, "busy_timeout", nullcontext)
    return lock


def write(statement, *, has_place=True):
    return waiting._run_required(statement, has_place=has_place)


def tries_until_busy(lock, attempt):
    lock.tries = 0
    with pytest.raises(busy.Busy):
        attempt()
    return lock.tries


@pytest.mark.parametrize("has_place", [True, False])
def test_a_crowd_of_short_writes_is_waited_out(lock, has_place):
    lock.meanwhile = lambda: write(lambda: "another thread's")
    assert write(lock.statement, has_place=has_place) == "written"


def test_each_writer_with_a_place_gives_a_long_write_its_whole_patience(lock):
    for _ in range(2):
        assert tries_until_busy(lock, lambda: write(lock.statement)) > waiting.PATIENCE_SECONDS


def test_once_the_lock_is_known_to_be_stuck_nobody_else_waits_at_all(lock):
    tries_until_busy(lock, lambda: write(lock.statement))

    def note_a_reading():
        waiting._run_optional(lambda sql: lock.statement(), "INSERT")

    assert tries_until_busy(lock, note_a_reading) == 1
    assert tries_until_busy(lock, lambda: write(lock.statement, has_place=False)) == 1


def test_any_other_failure_is_not_taken_for_busy(lock):
    def damaged():
        raise OperationalError from sqlite3.DatabaseError()

    with pytest.raises(OperationalError) as raised:
        write(damaged)
    assert not busy.is_cause_of(raised.value)


@pytest.mark.parametrize("clause", ["FOR UPDATE", "FOR NO KEY UPDATE"])
def test_each_row_lock_that_django_takes_is_known(clause):
    assert waiting._takes_lock(f'SELECT "id" FROM "grading_modelversion" LIMIT 21 {clause}')
