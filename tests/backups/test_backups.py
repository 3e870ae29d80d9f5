import json
import os
import stat
import time
from zipfile import ZipFile

import pytest
from django.core.exceptions import ValidationError
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command

from bcct_app.backups import automatic
from bcct_app.backups.restoring import Backup
from bcct_app.backups.writing import write_backup
from bcct_app.jobs import recovery
from bcct_app.photographs.models import Photograph
from tests.factories import ACTOR
from tests.fixtures.processes import Installation
from tests.photographs.factories import photograph
from tests.releases.freeze import RELEASES, thaw

BACKUP = RELEASES[-1] / "backup.zip"

# By Django's own serializer, which shares nothing with the backup's format.
EVERY_ROW = """
import json
from django.apps import apps
from django.core import serializers
for model in apps.get_models():
    rows = model._base_manager.order_by("pk")
    if model is Event:
        rows = rows.exclude(action__startswith="backup.")
    if model is Detail:
        rows = rows.exclude(event__action__startswith="backup.")
    for row in serializers.serialize("python", rows):
        print(json.dumps(row, sort_keys=True, default=repr))
"""

STILL_WORKS = """
from django.db import IntegrityError
from tests.factories import assess
print(assess("NEW").prediction.grade)
try:
    Event.objects.update(actor="someone else")
except IntegrityError:
    print("append-only")
"""

WHILE_OTHERS_WRITE = """
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from bcct_app.backups import writing
from bcct_app.patients.erasure import erase_patient
from tests.factories import ACTOR, assess
from tests.photographs.factories import photograph

def elsewhere(write):
    ThreadPoolExecutor().submit(write).result(timeout=30)

def write_table(*arguments, original=writing._write_table):
    elsewhere(lambda: assess(f"LATE-{Event.objects.count()}"))
    return original(*arguments)

def note(message):
    if "photographs" in message and leaving:
        elsewhere(lambda: erase_patient(actor=ACTOR, patient=leaving.pop()))

assess("KEPT"), photograph("KEPT")
leaving = [photograph("LEAVING").visit.patient]
writing._write_table = write_table
writing.write_backup(Path("busy.zip"), note=note)
print(Patient.objects.count())
"""


def stored_files(installation):
    return {p.name: p.read_bytes() for p in (installation.data_dir / "files").rglob("*.*")}


def altered(path, change):
    """The stored backup, with `change(name, content)` applied to each entry."""
    with ZipFile(BACKUP) as source, ZipFile(path, "w") as target:
        for name in source.namelist():
            target.writestr(name, change(name, source.read(name)))
    return path


def test_every_row_and_file_survives_the_way_to_postgresql_and_back(
    installation, postgresql_url, tmp_path_factory
):
    thaw(RELEASES[-1], installation)
    installation.run("migrate", "--skip-checks")
    rows = installation.python(EVERY_ROW)
    assert rows.count("patients.prediction") > 100

    source = installation
    for url in (postgresql_url, ""):
        file = source.folder / "backup.zip"
        assert "2 photographs" in source.run("backup", file).stdout
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
        source = Installation(tmp_path_factory.mktemp("restored"))
        source.environment["DATABASE_URL"] = url
        source.run("restore", file)
        assert source.python(EVERY_ROW) == rows
        assert stored_files(source) == stored_files(installation)


def test_a_backup_is_one_moment_however_much_is_written_and_erased_meanwhile(either_database):
    patients_afterwards = int(either_database.python(WHILE_OTHERS_WRITE))
    with ZipFile(either_database.folder / "busy.zip") as zipped:
        manifest = json.loads(zipped.read("manifest.json"))
        events = zipped.read("tables/audit_event.jsonl").decode()
    rows = {name: table["rows"] for name, table in manifest["tables"].items()}
    assert 1 < rows["patients_patient"] < patients_afterwards
    assert rows["patients_patient"] == rows["patients_assessment"] == rows["patients_prediction"]
    assert events.count('"assessment.recorded"') == rows["patients_assessment"]
    assert len(manifest["files"]) == rows["photographs_photograph"] == 1


def test_stored_data_is_replaced_only_when_asked_and_only_by_a_whole_backup(either_database):
    installation = either_database
    installation.python(
        "from bcct_app.patients.erasure import erase_patient\n"
        "from tests.factories import ACTOR, assess\n"
        "from tests.photographs.factories import photograph\n"
        "photograph('HERE'); erase_patient(actor=ACTOR, patient=assess('GONE').visit.patient)"
    )
    files = stored_files(installation)

    refused = installation.run("restore", BACKUP, check=False)
    assert refused.returncode == 1
    for words in ("--overwrite", "patients erased since", "Erasures here since then: 1."):
        assert words in refused.stderr

    def lose_a_row(name, content):
        return content.partition(b"\n")[2] if name == "tables/training_case.jsonl" else content

    partial = altered(installation.folder / "partial.zip", lose_a_row)
    failed = installation.run("restore", partial, "--overwrite", check=False)
    assert "Nothing was changed" in failed.stderr.splitlines()[-1]
    identifiers = "print(*Patient.objects.values_list('identifier', flat=True))"
    assert installation.python(identifiers + STILL_WORKS) == "HERE\ngood\nappend-only"
    assert stored_files(installation) == files

    installation.run("restore", BACKUP, "--overwrite")
    restored, *works = installation.python(identifiers + STILL_WORKS).splitlines()
    assert ("DEMO-001" in restored, "HERE" in restored) == (True, False)
    assert works == ["good", "append-only"]
    assert not files.keys() & stored_files(installation).keys()
    with ZipFile(max((installation.data_dir / "automatic-backups").iterdir())) as replaced:
        assert b"HERE" in replaced.read("tables/patients_patient.jsonl")


def test_serve_backs_up_before_it_upgrades_and_that_backup_restores(installation):
    installation.python("from tests.factories import assess; assess('EARLIER')")
    installation.run("migrate", "exchange", "0001", "--skip-checks")
    server = installation.serve()
    [file] = (installation.data_dir / "automatic-backups").iterdir()
    assert str(file) in server.output
    assert "exchange_codekey" not in Backup(file).manifest["tables"]

    refused = installation.run("restore", file, "--overwrite", check=False)
    assert "Stop its server" in refused.stderr
    server.stop()
    installation.run("restore", file, "--overwrite")
    assert "P-" in installation.run("export_assessments", "--coded").stdout


def test_a_backup_that_lacks_a_photograph_holds_the_rest_and_fails(installation):
    thaw(RELEASES[-1], installation)
    lost = next((installation.data_dir / "files").rglob("*.jpg"))
    lost.unlink()
    lacking = installation.run("backup", "lacking.zip", check=False)
    assert (lacking.returncode, lost.name in lacking.stderr) == (1, True)
    assert len(Backup(installation.folder / "lacking.zip").manifest["files"]) == 1


@pytest.mark.django_db
def test_a_restore_deletes_no_file_that_a_row_needs_even_if_interrupted(monkeypatch):
    backup = Backup(BACKUP)
    needed, unwanted = backup.manifest["files"]
    not_in_the_backup = photograph("P1").file.name

    def commit_then_interrupt(*_):
        Photograph.objects.filter(pk=photograph("P2").pk).update(file=needed)
        raise KeyboardInterrupt

    monkeypatch.setattr(backup, "_replace_rows", commit_then_interrupt)
    with pytest.raises(KeyboardInterrupt):
        backup.restore(actor=ACTOR, note=print)
    kept = filter(default_storage.exists, (needed, unwanted, not_in_the_backup))
    assert [*kept] == [needed, not_in_the_backup]


@pytest.mark.django_db
def test_a_restore_notices_a_worker_that_has_another_data_folder(monkeypatch):
    recovery.announce("elsewhere")
    monkeypatch.setattr(time, "sleep", lambda _: recovery.announce("elsewhere"))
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
