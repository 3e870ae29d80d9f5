"""What killed processes leave, and an erasure in the middle of a backup."""

import os
import signal
from zipfile import ZipFile

import requests

from tests.backups.test_backups import BACKUP
from tests.fixtures.waiting import patience, wait_for
from tests.system.test_under_pressure import signed_in_cookies

HER = "ZQ-7731"
STORE = f"""
from tests.factories import assess
from tests.photographs.factories import photograph
assess("{HER}"), photograph("KEPT")
print(photograph("{HER}", colour="peru").visit.patient.get_absolute_url())
"""
KILL_EACH = f"""
import os, signal, zipfile
from pathlib import Path
from django.core.management import call_command
from django.db import connection
from bcct_app.backups import restoring
from bcct_app.backups.restoring import Backup
from bcct_app.core import drafts
from bcct_app.patients.actions.erasure import erase_patient
from bcct_app.photographs import files, storing
from tests.factories import ACTOR

def killed(owner, step, work):
    connection.close()
    if not (child := os.fork()):
        setattr(owner, step, lambda *_: os.kill(os.getpid(), signal.SIGKILL))
        with drafts.own_temporary_folder():
            work()
        os._exit(0)
    assert os.waitpid(child, 0)[1] == signal.SIGKILL

def replace_only_files(backup, zipped, actor):  # Rebuilding the tables would take seconds.
    restoring._add_files(zipped, backup.manifest["files"])
    restoring._check_keys()

Backup._replace = replace_only_files
her = Patient.objects.get(identifier="{HER}")
killed(storing, "audit", lambda: photograph("NEVER", colour="teal"))
killed(restoring, "_check_keys", lambda: Backup(Path("{BACKUP}")).restore(actor=ACTOR, note=str))
killed(zipfile.ZipFile, "write", lambda: call_command("export_assessments", "--output=out/a.xlsx"))
killed(zipfile.ZipFile, "write", lambda: call_command("backup", "out/a.zip"))
killed(files, "_delete_discarded", lambda: erase_patient(actor=ACTOR, patient=her))
"""
SLOW_BACKUP = """
from pathlib import Path
from django.core.management import call_command
from bcct_app.backups import writing
from tests.fixtures.waiting import wait_for

def write_table(*arguments, original=writing._write_table):
    print("Reading", flush=True)
    wait_for(Path("go-on").exists, "leave to go on", 120)
    return original(*arguments)

writing._write_table = write_table
call_command("backup", "slow.zip")
"""


def holding_her(installation):
    """Only SQLite's files are in the data folder."""
    found = []
    for path in installation.data_dir.rglob("*"):
        try:
            if HER.encode() in path.read_bytes():
                found.append(path.name)
        except (IsADirectoryError, FileNotFoundError):
            continue
    return found


def photographs(installation):
    return list(installation.data_dir.glob("files/photographs/*"))


def test_whatever_was_killed_its_files_are_swept_though_no_worker_runs(either_database):
    installation, out = either_database, either_database.folder / "out"
    out.mkdir()
    installation.python(STORE + KILL_EACH)
    assert len(photographs(installation)) == 5  # Hers, the kept one, the upload and the backup's.
    assert len(list(out.glob(".*/*"))) == 2
    assert any(name.startswith("openpyxl") for name in holding_her(installation))

    installation.serve(command="web")
    wait_for(lambda: len(photographs(installation)) == 1, "the sweep")
    wait_for(lambda: not holding_her(installation), "her fragments to go")
    assert not list(out.iterdir())
    assert "1 photograph" in installation.run("backup", out / "whole.zip").stdout


def test_a_backup_that_is_told_to_stop_takes_its_draft_with_it(installation):
    installation.python(STORE)
    obstacle, out = photographs(installation)[0], installation.folder / "out"
    obstacle.unlink()
    os.mkfifo(obstacle)  # Opening it waits for ever.
    out.mkdir()
    backups = {
        stop: installation.start("backup", out / f"{stop.name}.zip")
        for stop in (signal.SIGTERM, signal.SIGHUP)
    }
    for backup in backups.values():
        backup.wait_for_output("Copying the photographs")
    assert len(list(out.glob(".*/*"))) == 2  # Neither has swept the other's.
    for stop, backup in backups.items():
        assert backup.stop(stop) == 128 + stop
    assert not list(out.iterdir())


def test_an_erasure_during_a_backup_stops_no_save_and_is_completed_later(either_database):
    installation, is_sqlite = either_database, not either_database.environment["DATABASE_URL"]
    her_page = installation.python(STORE)
    server = installation.serve(command="web")
    cookies = signed_in_cookies(server.link)

    def post(address, **values):
        values["csrfmiddlewaretoken"] = cookies["bcct_csrf"]
        return requests.post(server.url + address, values, cookies=cookies, timeout=patience(30))

    backup = installation.start("shell", "--command", SLOW_BACKUP)
    backup.wait_for_output("Reading")
    erased = post(f"{her_page}erase/", identifier=HER).text
    assert "has been erased" in erased
    assert ("Fragments of what was erased" in erased) == is_sqlite
    assert post("/assessments/new/", patient_id="MEANWHILE", lbc=1).history
    assert len(photographs(installation)) == 1
    assert bool(holding_her(installation)) == is_sqlite

    server.stop(signal.SIGKILL)
    (installation.folder / "go-on").touch()
    assert backup.popen.wait(patience(60)) == 0
    with ZipFile(installation.folder / "slow.zip") as zipped:
        patients = zipped.read("tables/patients_patient.jsonl").decode()
    assert (HER in patients, "MEANWHILE" in patients) == (False, True)

    if is_sqlite:
        installation.start("worker")
        installation.wait_until("not PendingOverwrite.objects.exists()")
        assert not holding_her(installation)
