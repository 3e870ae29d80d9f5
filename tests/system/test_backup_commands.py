import json
import stat
from hashlib import sha256
from zipfile import ZipFile

from bcct_app.backups.restoring import Backup
from tests.backups.test_backups import BACKUP, altered
from tests.fixtures.age import make_key_pair
from tests.fixtures.processes import Installation
from tests.releases.freeze import RELEASES, thaw

# By Django's own serializer, which shares nothing with the backup's format.
EVERY_ROW = """
import json
from django.apps import apps
from django.core import serializers
for model in apps.get_models():
    rows = model._base_manager.order_by("pk")
    if model is Event:
        rows = rows.exclude(action__startswith="backup.").exclude(actor="command:shell")
    if model is Detail:
        rows = rows.exclude(event__action__startswith="backup.")
    for row in serializers.serialize("python", rows):
        print(json.dumps(row, sort_keys=True, default=repr))
"""

# No released installation has these yet.
FOLLOW_UP = """
from bcct_app.follow_up.schedules import add_schedule
from tests.factories import ACTOR
from tests.follow_up.cases import end, treated
her = treated("ENDED", 20, study="Followed")
add_schedule(actor=ACTOR), add_schedule(actor=ACTOR, study=her.study, points="6 months, 2 years")
end(her, "died")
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

SERVED_PHOTOGRAPHS = """
from hashlib import sha256
from django.test.utils import setup_test_environment
from tests.accounts.people import sign_in
setup_test_environment()
browser = sign_in("admin")
for each in Photograph.objects.all():
    print(sha256(browser.get(each.get_absolute_url()).getvalue()).hexdigest())
"""

ERASE_ONE_WITH_A_PHOTOGRAPH = """
from bcct_app.accounts.keys import revoke_key
from bcct_app.patients.actions.erasure import erase_patient
from tests.factories import ACTOR
her = Photograph.objects.first().visit.patient
erase_patient(actor=ACTOR, patient=her), revoke_key(actor=ACTOR, key=ApiKey.objects.first())
print(her.identifier)
"""

MAKE_A_DOWNLOAD = """
from bcct_app.downloads.sending import ask_for
from bcct_app.follow_up.downloads import FollowUpList
from bcct_app.jobs.queue import work_on
work_on(ask_for(FollowUpList(User.objects.create(username="ana"), {})).job.pk)
"""

WHILE_OTHERS_WRITE = """
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from bcct_app.backups import writing
from bcct_app.grading.versions import transactions_using_the_list
from bcct_app.patients.actions.erasure import erase_patient
from tests.factories import ACTOR, assess
from tests.fixtures.waiting import patience
from tests.photographs.factories import photograph

def elsewhere(write):
    return ThreadPoolExecutor().submit(write).result(timeout=patience(30))

def write_table(*arguments, original=writing._write_table):
    elsewhere(lambda: assess(f"LATE-{Event.objects.count()}"))
    assert not elsewhere(transactions_using_the_list), "Regrading would wait for the backup"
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


def test_every_row_and_photograph_survives_encrypted_backups_to_postgresql_and_back(
    installation, postgresql_url, tmp_path_factory
):
    """This is the rehearsal that the manual describes: each restore is into a new folder."""
    key = make_key_pair(installation.folder / "key.txt")
    thaw(RELEASES[0], installation)
    installation.run("migrate", "--skip-checks")
    rows = installation.python(FOLLOW_UP + EVERY_ROW)
    assert rows.count("patients.prediction") > 100
    assert [rows.count(f'"model": "follow_up.{name}"') for name in ("schedule", "ending")] == [2, 1]

    source, copies = installation, []
    for url in (postgresql_url, ""):
        file = source.folder / "backup.zip.age"
        source.environment["BCCT_BACKUP_RECIPIENT"] = key.public
        assert "2 photographs" in source.run("backup", file).stdout
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
        assert key.decrypt(file).startswith(b"PK")
        source = Installation(tmp_path_factory.mktemp("restored"))
        source.environment["DATABASE_URL"] = url
        restored = source.run("restore", file, "--identity", key.file)
        assert "nothing here could tell what happened after" in restored.stderr
        assert source.python(EVERY_ROW) == rows
        assert stored_files(source) == stored_files(installation)
        copies.append(source)

    originals = {sha256(content).hexdigest() for content in stored_files(installation).values()}
    for copy in copies:
        assert set(copy.python(SERVED_PHOTOGRAPHS).split()) == originals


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
    installation.forks_commands = True  # The rehearsal starts them afresh.
    installation.python(
        "from tests.photographs.factories import photograph; photograph('HERE')" + MAKE_A_DOWNLOAD
    )
    files = stored_files(installation)
    downloads = installation.data_dir / "downloads"
    assert list(downloads.iterdir())

    refused = installation.run("restore", BACKUP, check=False)
    assert (refused.returncode, "Add --overwrite" in refused.stderr) == (1, True)

    def lose_a_row(name, content):
        return content.partition(b"\n")[2] if name == "tables/training_case.jsonl" else content

    partial = altered(installation.folder / "partial.zip", lose_a_row)
    failed = installation.run("restore", partial, "--overwrite", check=False)
    assert "Nothing was changed" in failed.stderr.splitlines()[-1]
    identifiers = "print(*Patient.objects.values_list('identifier', flat=True))"
    assert installation.python(identifiers + STILL_WORKS) == "HERE\ngood\nappend-only"
    assert stored_files(installation) == files

    assert "another installation" in installation.run("restore", BACKUP, "--overwrite").stderr
    restored, *works = installation.python(identifiers + STILL_WORKS).splitlines()
    assert ("DEMO-001" in restored, "HERE" in restored) == (True, False)
    assert works == ["good", "append-only"]
    assert not files.keys() & stored_files(installation).keys()
    assert not list(downloads.iterdir())
    with ZipFile(max((installation.data_dir / "automatic-backups").iterdir())) as replaced:
        assert not [name for name in replaced.namelist() if "download" in name]
        assert b"HERE" in replaced.read("tables/patients_patient.jsonl")

    # Now it is the backup's own installation, and encrypts what it writes.
    erased = installation.python(ERASE_ONE_WITH_A_PHOTOGRAPH)
    files = stored_files(installation)
    key = make_key_pair(installation.folder / "key.txt")
    installation.environment["BCCT_BACKUP_RECIPIENT"] = key.public
    again = installation.run("restore", BACKUP, "--overwrite")
    assert "records erased again: 1\n" in again.stdout
    assert "revoked again: 1\n" in again.stdout
    assert "Warning" not in again.stderr
    assert set(installation.python(identifiers).split()) == set(restored.split()) - {erased, "NEW"}
    assert stored_files(installation) == files


def test_serve_backs_up_before_it_upgrades_and_that_backup_restores(installation):
    installation.forks_commands = installation.forks_servers = True
    thaw(RELEASES[0], installation)  # So that no later release's migration has to be undone.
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
    installation.forks_commands = True
    thaw(RELEASES[0], installation)
    lost = next((installation.data_dir / "files").rglob("*.jpg"))
    lost.unlink()
    lacking = installation.run("backup", "lacking.zip", check=False)
    assert (lacking.returncode, lost.name in lacking.stderr) == (1, True)
    assert len(Backup(installation.folder / "lacking.zip").manifest["files"]) == 1
