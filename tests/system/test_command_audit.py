"""Django's commands that reach patients' data still run, and each run is in the audit trail."""

import json
import sqlite3
from contextlib import closing

from tests.fixtures.processes import Installation
from tests.fixtures.waiting import patience

HER = "H-7731"
TRAIL = """
for event in Event.objects.order_by("at"):
    print(event.actor, event.action)
"""
CATCH_UP = "from bcct_app.audit import trail; trail.catch_up()"


def started(*commands):
    return [f"command:{name} command.started" for name in commands]


def waiting(installation):
    return list(installation.data_dir.glob("audit-waiting/*.json"))


def test_each_run_is_recorded_before_it_starts_without_its_code(either_database):
    crashed = either_database.run("shell", "-c", f"import os; os._exit(9)  # {HER}", check=False)
    assert crashed.returncode == 9
    either_database.run("migrate", "--skip-checks")
    dump = either_database.run("dumpdata", "audit", "--skip-checks").stdout

    events = [row["fields"] for row in json.loads(dump)]
    assert [f"{event['actor']} {event['action']}" for event in events] == started(
        "shell", "migrate", "dumpdata"
    )
    assert HER not in dump


def test_help_and_commands_that_read_no_patient_are_not_recorded(installation):
    installation.run("help", "dumpdata")
    installation.run("dumpdata", "--help")
    installation.run("showmigrations", "--skip-checks")
    assert installation.python(TRAIL).splitlines() == started("shell")


def test_a_shell_does_not_wait_for_an_import_and_is_recorded_after_it(installation):
    path = installation.data_dir / "bcct.sqlite3"
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute("BEGIN IMMEDIATE")  # The lock that an import holds.
        shell = installation.start("shell", "--command", "print(Patient.objects.count(), 'found')")
        assert shell.popen.wait(patience(60)) == 0
    assert "0 found" in shell.output
    assert installation.python(CATCH_UP + TRAIL).splitlines() == started("shell", "shell")


def test_a_shell_on_an_unmigrated_database_is_recorded_once_there_is_a_trail(tmp_path):
    installation = Installation(tmp_path)
    assert installation.python("print('ran')") == "ran"
    installation.run("migrate", "--skip-checks")
    assert installation.python(CATCH_UP + TRAIL).splitlines() == started("shell", "shell")


def test_a_shell_opens_on_a_damaged_database_and_its_event_waits(installation):
    (installation.data_dir / "bcct.sqlite3").write_text("This is no database. " * 100)
    assert installation.python("print('ran')") == "ran"
    [event] = waiting(installation)
    assert "command:shell" in event.read_text()


def test_a_shell_whose_run_can_be_recorded_nowhere_does_not_start(tmp_path):
    installation = Installation(tmp_path)
    installation.data_dir.mkdir()
    (installation.data_dir / "audit-waiting").write_text("A file, where the folder should be.")
    result = installation.run("shell", "--command", "print('ran')", check=False)
    assert (result.returncode, result.stdout) == (1, "")
    [line] = result.stderr.splitlines()
    assert "cannot be recorded in the audit trail" in line
