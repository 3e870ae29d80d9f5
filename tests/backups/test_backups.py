import json
import os
import time
from contextlib import nullcontext
from zipfile import ZipFile

import pytest
from django.core.exceptions import ValidationError
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import connection

from bcct_app.backups import automatic, restoring
from bcct_app.backups.restoring import Backup
from bcct_app.backups.writing import discard_unmarked_drafts, write_backup
from bcct_app.core import drafts
from bcct_app.jobs import workers
from bcct_app.patients.actions.erasure import erase_patient
from bcct_app.photographs.models import Photograph
from tests.factories import ACTOR, assess
from tests.photographs.factories import photograph
from tests.releases.freeze import RELEASES

BACKUP = RELEASES[0] / "backup.zip"


def altered(path, change):
    """The stored backup, with `change(name, content)` applied to each entry."""
    with ZipFile(BACKUP) as source, ZipFile(path, "w") as target:
        for name in source.namelist():
            target.writestr(name, change(name, source.read(name)))
    return path


@pytest.mark.django_db
def test_a_restore_deletes_no_file_that_a_row_needs_even_if_interrupted(monkeypatch):
    backup = Backup(BACKUP)
    needed, unwanted = backup.manifest["files"]
    not_in_the_backup = photograph("P1").file.name

    def commit_then_interrupt(zipped, _):
        restoring._add_files(zipped, [needed, unwanted])
        Photograph.objects.filter(pk=photograph("P2").pk).update(file=needed)
        raise KeyboardInterrupt

    monkeypatch.setattr(backup, "_replace", commit_then_interrupt)
    with pytest.raises(KeyboardInterrupt):
        backup.restore(actor=ACTOR, note=print)
    kept = filter(default_storage.exists, (needed, unwanted, not_in_the_backup))
    assert [*kept] == [needed, not_in_the_backup]


@pytest.mark.django_db
def test_a_restore_notices_a_worker_that_has_another_data_folder(monkeypatch):
    workers.announce("elsewhere")
    monkeypatch.setattr(time, "sleep", lambda _: workers.announce("elsewhere"))
    with pytest.raises(CommandError, match="Stop its server"):
        call_command("restore", BACKUP)


def test_a_damaged_or_foreign_file_is_refused_before_anything_is_touched(tmp_path):
    whole = BACKUP.read_bytes()
    middle = len(whole) // 2
    flipped = (
        whole[:middle] + bytes(byte ^ 1 for byte in whole[middle:][:200]) + whole[middle + 200 :]
    )
    file = tmp_path / "backup.zip"
    for content in (b"", b"patient_id,lbc\n", whole[:middle], flipped):
        file.write_bytes(content)
        with pytest.raises(ValidationError, match="is damaged, or was not made by"):
            Backup(file)
    with pytest.raises(ValidationError, match="No such file"):
        Backup(tmp_path / "absent.zip")


@pytest.mark.parametrize("news", [{"format": 2}, {"migrations": [["patients", "9999_later"]]}])
def test_a_later_releases_backup_is_refused(tmp_path, news):
    def change(name, content):
        return json.dumps(json.loads(content) | news) if name == "manifest.json" else content

    with pytest.raises(ValidationError, match="later release"):
        Backup(altered(tmp_path / "later.zip", change))


def test_a_backup_never_replaces_a_file_and_says_why_it_cannot_write(tmp_path):
    (tmp_path / "earlier.zip").write_text("precious")
    os.mkfifo(tmp_path / "pipe")
    for name in ("earlier.zip", "pipe"):
        with pytest.raises(ValidationError, match="already exists"):
            write_backup(tmp_path / name, note=print)
    with pytest.raises(ValidationError, match="Choose a folder that exists"):
        write_backup(tmp_path / "absent" / "new.zip", note=print)


def test_automatic_backups_expire_and_other_files_beside_them_do_not(settings, tmp_path):
    settings.DATA_DIR = tmp_path
    folder = tmp_path / "automatic-backups"
    folder.mkdir()
    young, old = "2026-02-01-090000-before-upgrade.zip", "2026-01-01-090000-before-restore.zip"
    for name, days in (young, 29), (old, 31), ("mine.zip", 99):
        (folder / name).touch()
        os.utime(folder / name, (0, time.time() - days * 86400))
    automatic.delete_expired()
    assert {path.name for path in folder.iterdir()} == {young, "mine.zip"}


def test_idle_drafts_of_the_first_release_go_and_nothing_else_does(tmp_path):
    cases = {"old": (BACKUP.read_bytes()[:500], 2), "busy": (BACKUP.read_bytes(), 0)}
    for name, (content, hours) in (cases | {"theirs": (b"Another program's", 2)}).items():
        draft = tmp_path / f".unfinished-{name}" / "a.zip"
        draft.parent.mkdir()
        draft.write_bytes(content)
        os.utime(draft, (0, time.time() - hours * 3600))
    discard_unmarked_drafts(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {".unfinished-busy", ".unfinished-theirs"}


def test_the_draft_of_a_backup_that_has_long_been_paused_stays(tmp_path):
    with drafts.whole_file(tmp_path / "a.zip") as file:
        file.write(BACKUP.read_bytes())
        file.flush()
        os.utime(file.fileno(), (0, 0))
        discard_unmarked_drafts(tmp_path)
    assert (tmp_path / "a.zip").exists()


@pytest.mark.django_db
@pytest.mark.one_database
def test_a_backup_begins_again_after_each_erasure_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr("bcct_app.backups.writing._snapshot", nullcontext)  # The test has its own.
    _kept, *to_erase = (assess(f"P{number}").visit.patient for number in range(3))
    notes = []

    def erase_one_more(note):
        notes.append(note)
        if "Copying the photographs" in note and to_erase:
            erase_patient(actor=ACTOR, patient=to_erase.pop())

    write_backup(tmp_path / "a.zip", note=erase_one_more)
    assert Backup(tmp_path / "a.zip").manifest["tables"]["patients_patient"]["rows"] == 1
    assert sum("Beginning again" in note for note in notes) == 2


@pytest.mark.django_db
@pytest.mark.one_database
@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL refuses a garbled value")
def test_a_garbled_row_stops_a_backup_with_the_way_out(tmp_path, monkeypatch):
    monkeypatch.setattr("bcct_app.backups.writing._snapshot", nullcontext)
    assess("P1")
    with connection.cursor() as cursor:
        cursor.execute("UPDATE patients_patient SET public_id = 'garbled'")
    with pytest.raises(ValidationError, match=r"Row 1 of the table patients_patient.*is damaged"):
        write_backup(tmp_path / "a.zip", note=print)
    assert not list(tmp_path.iterdir())
