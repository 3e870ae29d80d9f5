"""The worker's nightly round, in this process. tests/system has it with real workers."""

import errno
import os
import shutil
from contextlib import nullcontext
from datetime import UTC, datetime, timedelta
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest
from django.core.exceptions import ValidationError
from django.core.management import CommandError, call_command
from django.utils import timezone

from bcct_app.audit import trail
from bcct_app.audit.models import Event
from bcct_app.backups import automatic, ledger, nightly, schedule, status, writing
from tests.factories import ACTOR
from tests.fixtures.age import make_key_pair
from tests.photographs.factories import photograph

pytestmark = pytest.mark.django_db


class Unit:
    """An installation whose clock the test moves."""

    def __init__(self, folder):
        self.folder = folder
        self.now = datetime(2026, 6, 1, 12, tzinfo=UTC)

    def after(self, **time):
        self.now += timedelta(**time)
        schedule.back_up_if_due()
        return status.current()

    def nights(self, count):
        for _ in range(count):
            found = self.after(days=1)
        return found

    @property
    def files(self):
        return {path.name for path in self.folder.iterdir()}


@pytest.fixture
def unit(settings, tmp_path, monkeypatch):
    settings.TIME_ZONE = "UTC"
    settings.DATA_DIR, settings.BACKUP_DIR = tmp_path / "data", tmp_path / "share"
    settings.DATA_DIR.mkdir(), settings.BACKUP_DIR.mkdir()
    unit = Unit(settings.BACKUP_DIR)
    monkeypatch.setattr(timezone, "now", lambda: unit.now)
    monkeypatch.setattr(schedule, "_back_up_in_own_process", nightly.back_up)
    monkeypatch.setattr(writing, "_snapshot", nullcontext)  # The test has its own.
    monkeypatch.setattr(os, "fsync", lambda _: None)
    trail.record(actor=ACTOR, action="user.invited")
    return unit


@pytest.fixture
def quick(monkeypatch):
    """No table is read, for tests that make many backups."""
    monkeypatch.setattr(writing.schema, "tables", lambda steps: {})


@pytest.fixture
def key(settings, tmp_path):
    key = make_key_pair(tmp_path / "key.txt")
    settings.BACKUP_RECIPIENT = key.public
    return key


def test_a_good_backup_opens_with_age_and_shows_in_health_and_to_administrators(
    unit, key, administrator, data_manager, client
):
    stored = photograph("P1").file
    assert client.get("/health/").json().items() >= {("backup", "late"), ("last_good_backup", None)}
    assert "no good nightly backup" in administrator.get("/").text

    path = unit.after().last_good.path
    assert unit.files == {path.name}
    assert path.name.endswith(".zip.age")
    with ZipFile(BytesIO(key.decrypt(path))) as zipped:
        assert zipped.read(f"files/{stored.name}") == Path(stored.path).read_bytes()
    assert Event.objects.filter(action="backup.made").count() == 1
    health = client.get("/health/").json()
    assert (health["backup"], health["last_good_backup"]) == ("ok", "2026-06-01T12:00:00+00:00")
    panel = administrator.get("/admin/").text
    for words in ("1 Jun 2026, 12:00", "KB · encrypted", str(path), "the disk that holds the data"):
        assert words in panel
    assert "See the backups" not in administrator.get("/").text
    assert path.name not in data_manager.get("/admin/").text


def test_an_overdue_backup_warns_administrators_but_is_neither_down_nor_503(
    unit, quick, client, client_as
):
    unit.after()
    unit.now += timedelta(hours=31)
    reply = client.get("/health/")
    assert (reply.status_code, reply.json()["backup"]) == (200, "late")
    assert "backup is overdue" in client_as("administrator").get("/").text
    assert "overdue" not in client_as("data_manager").get("/").text
    assert not [state for state in status.State if "down" in state or "low" in state]


def test_with_no_folder_nothing_is_made_and_the_panel_says_how_to_begin(
    unit, settings, administrator
):
    settings.BACKUP_DIR = None
    schedule.back_up_if_due()
    assert not unit.files
    assert "Nightly backups are off" in administrator.get("/admin/").text


def test_a_missing_folder_is_not_created_and_is_tried_again(unit, quick, administrator):
    unit.folder.rmdir()
    assert unit.after().state == "failed"
    assert not unit.folder.exists()
    assert f"There is no folder {unit.folder}" in administrator.get("/admin/").text
    unit.folder.mkdir()
    assert unit.after(seconds=30).state == "failed"
    assert unit.after(seconds=30).state == "ok"


def test_what_an_unmounted_share_leaves_is_not_filled(unit, quick, tmp_path, small_disk):
    local = tmp_path / "local"
    unit.folder.rename(local)
    unit.folder.symlink_to(small_disk.path)
    assert not unit.after().last_good.on_data_disk

    small_disk.fill()
    assert "Make room there" in unit.after(days=1).last_failure.problem

    unit.folder.unlink()
    unit.folder.symlink_to(local)
    assert "Mount its disk" in unit.after(days=1).last_failure.problem
    assert not unit.files
    (local / "bcct-nightly-here").touch()
    found = unit.after(hours=1)
    assert (found.state, found.last_good.others) == ("ok", 0)


def test_a_backup_leaves_room_on_the_disk_that_holds_the_data(unit, quick, monkeypatch):
    usage = shutil.disk_usage(unit.folder)._replace(free=2**29)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    assert "Make room there" in unit.after().last_failure.problem


def test_a_backup_is_running_until_its_worker_is_gone_and_then_has_failed(unit, monkeypatch):
    def be_killed():
        meanwhile = unit.after(minutes=5)  # Another worker.
        assert (meanwhile.last_failure, len(ledger.load())) == (None, 1)
        assert meanwhile.running
        raise SystemExit

    monkeypatch.setattr(schedule, "_back_up_in_own_process", be_killed)
    with pytest.raises(SystemExit):
        unit.after()
    assert "interrupted" in status.current().last_failure.problem


def test_thinning_touches_only_our_own_and_only_after_a_good_backup(unit, quick, monkeypatch):
    theirs = {"bcct-nightly-2020-01-01-020000-abcdef.zip", "mine.zip"}
    for name in theirs:
        (unit.folder / name).touch()
    assert unit.nights(10).last_good.others == 1
    days = sorted(name[13:23] for name in unit.files - theirs)
    assert days == [f"2026-06-{day:02}" for day in (2, 5, 6, 7, 8, 9, 10, 11)]
    assert theirs <= unit.files

    before = unit.files
    monkeypatch.setattr(writing.schema, "stored_files", lambda _: {"photographs/lost.jpg"})
    found = unit.nights(3)
    assert (found.state, found.last_good.began_at.day) == ("failed", 11)
    assert "Photographs missing" in found.last_failure.problem
    assert (before <= unit.files, len(unit.files - before)) == (True, 3)


def test_a_backup_that_has_gone_from_the_folder_stands_in_for_no_other(unit, quick):
    unit.nights(7)
    for name in sorted(unit.files)[3:]:
        (unit.folder / name).unlink()
    before = unit.files
    unit.nights(3)
    assert before <= unit.files


def test_a_folder_that_forbids_deleting_still_has_good_backups(unit, quick, monkeypatch):
    def unlink(path, missing_ok=False, original=Path.unlink):
        if path.parent == unit.folder:
            raise OSError(errno.EPERM, "Operation not permitted")
        original(path, missing_ok)

    monkeypatch.setattr(Path, "unlink", unlink)
    found = unit.nights(9)
    assert (found.state, "could not be deleted" in found.last_good.problem) == ("ok", True)


@pytest.mark.parametrize("change", ["a copied data folder", "another database", "a damaged ledger"])
def test_an_installation_that_may_be_another_thins_none_of_the_real_ones(
    unit, quick, settings, change
):
    unit.nights(7)
    real = unit.files
    if change == "a copied data folder":
        settings.DATA_DIR = shutil.copytree(settings.DATA_DIR, unit.folder.with_name("copy"))
    elif change == "another database":
        Event.objects.create(pk=0, at=unit.now, actor="anonymous:", action="user.invited")
    else:
        (settings.DATA_DIR / "nightly-backups.json").write_text('[{"name": ')
    assert status.current().last_good is None
    assert unit.nights(9).last_good.others == 7
    assert real <= unit.files


def test_a_restore_or_a_new_key_calls_for_a_new_backup_at_once(unit, quick, request):
    unit.after()
    trail.record(actor=ACTOR, action="backup.restored")
    assert status.current().last_good is None
    found = unit.after(seconds=3)
    assert (found.state, found.last_good.others, len(unit.files)) == ("ok", 0, 2)
    request.getfixturevalue("key")
    assert unit.after(seconds=3).last_good.name.endswith(".age")


@pytest.mark.parametrize("is_encrypted", [False, True])
def test_a_file_that_reads_back_wrong_is_no_backup(unit, quick, request, is_encrypted):
    if is_encrypted:
        request.getfixturevalue("key")

    def spoil(note):
        if "Reading it back" in note:
            with next(unit.folder.glob(".unfinished-*/*")).open("r+b") as draft:
                draft.seek(60)
                draft.write(bytes(8))

    with pytest.raises(ValidationError, match="did not give back"):
        writing.write_backup(unit.folder / "a", note=spoil)
    assert not unit.files


def test_every_other_backup_is_encrypted_too_even_one_that_begins_again(
    unit, quick, key, settings, monkeypatch
):
    erasures = iter([0, 1])
    monkeypatch.setattr(writing, "_count_erasures", lambda: next(erasures, 1))
    call_command("backup", unit.folder / "by-hand.zip")
    automatic.back_up(before="upgrade", note=print)
    [before_upgrade] = settings.DATA_DIR.glob("automatic-backups/*.zip.age")
    for path in (unit.folder / "by-hand.zip", before_upgrade):
        assert ZipFile(BytesIO(key.decrypt(path))).namelist() == ["manifest.json"]
    os.utime(before_upgrade, (0, 0))
    automatic.delete_expired()
    assert not before_upgrade.exists()


def test_a_name_that_promises_encryption_is_refused_without_a_recipient(unit):
    with pytest.raises(CommandError, match="BCCT_BACKUP_RECIPIENT is not set"):
        call_command("backup", unit.folder / "a.zip.age")
    assert not unit.files
