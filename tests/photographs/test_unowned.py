"""Files that no row owns: which go, and above all which stay."""

from datetime import timedelta
from pathlib import Path
from uuid import uuid4

import pytest
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from bcct_app.audit.models import Event
from bcct_app.patients.actions.erasure import erase_patient
from bcct_app.photographs import files, unowned
from tests.factories import ACTOR
from tests.photographs.factories import image_file, photograph

pytestmark = pytest.mark.django_db
PAGE = "/photographs/unowned/"


@pytest.fixture(autouse=True)
def _own_markers(settings, tmp_path):
    settings.DATA_DIR = tmp_path


@pytest.fixture
def put(settings, monkeypatch):
    """Puts a file among the photographs, as if some time ago."""
    monkeypatch.setattr(unowned, "STILL_BEING_COPIED", timedelta(0))

    def put(kind="JPEG", length=None, name=None):
        name = name or f"{uuid4().hex}.{'png' if kind == 'PNG' else 'jpg'}"
        path = settings.MEDIA_ROOT / "photographs" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(image_file(kind=kind).getvalue()[:length])
        return path

    return put


def history(*, upgraded, **events):
    """When each thing happened to this database, in hours after the files came."""
    now = timezone.now()
    actions = {
        "signed_in": "user.signed_in",
        "stored": "photograph.added",
        "restored": "backup.restored",
    }
    for name, hours in events.items():
        Event.objects.create(action=actions[name], at=now + timedelta(hours=hours))
    MigrationRecorder.Migration.objects.update(applied=now + timedelta(hours=upgraded))


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_a_file_that_was_cut_short_does_not_survive_an_erasure(
    kind, put, stored_files, django_capture_on_commit_callbacks, monkeypatch
):
    monkeypatch.setattr("bcct_app.patients.fragments._overwrite_if_quick", lambda: None)
    hers, other = photograph(), photograph("P2")
    put(kind, length=-5), put(kind, length=0)
    with django_capture_on_commit_callbacks(execute=True):
        erase_patient(actor=ACTOR, patient=hers.visit.patient)
    assert stored_files() == [Path(other.file.path)]


def test_a_file_that_is_still_being_copied_in_stays(put, monkeypatch):
    monkeypatch.setattr(unowned, "STILL_BEING_COPIED", timedelta(minutes=10))
    file = put(length=100)
    unowned.sweep()
    assert file.exists()


def test_a_whole_file_that_the_first_release_left_goes(put):
    left, foreign = [put(), put("PNG")], put(name="scan.jpg", length=100)
    history(signed_in=-1, stored=1, upgraded=2)
    unowned.sweep()
    assert [each.exists() for each in (*left, foreign)] == [False, False, True]


@pytest.mark.parametrize(
    ("count", "events"),
    [
        pytest.param(1, {"upgraded": 1}, id="an empty database"),
        pytest.param(1, {"stored": 1, "upgraded": 2}, id="an empty one that was then used"),
        pytest.param(1, {"stored": -1, "upgraded": 2}, id="an older copy"),
        pytest.param(1, {"signed_in": -1, "upgraded": 1, "stored": 2}, id="a copy then used"),
        pytest.param(1, {"signed_in": -48, "stored": 1, "upgraded": 2}, id="one out of use"),
        pytest.param(1, {"upgraded": -2, "signed_in": -1, "stored": 1}, id="put back by hand"),
        pytest.param(1, {"signed_in": -1, "stored": 1, "upgraded": 2, "restored": 2}, id="moved"),
        pytest.param(21, {"signed_in": -1, "stored": 1, "upgraded": 2}, id="too many"),
    ],
)
def test_files_that_may_be_real_photographs_stay_and_are_reported(count, events, put, caplog):
    real = [put("PNG" if number % 2 else "JPEG") for number in range(count)]
    history(**events)
    unowned.sweep()
    assert all(each.exists() for each in real)
    assert f"belong to no record: {count}." in caplog.text


def test_an_announced_file_is_left_alone_until_its_writer_has_gone(put, monkeypatch):
    marker = files.announce([f"photographs/{'a' * 32}.jpg"])
    file = put(name=f"{'a' * 32}.jpg", length=100)
    files.sweep(), unowned.sweep()
    assert (file.exists(), unowned.some_are_kept()) == (True, False)

    marker.close()
    with monkeypatch.context() as patch:
        patch.setitem(connection.settings_dict, "NAME", "another database")
        files.sweep()
    assert file.exists()
    files.sweep()
    assert not file.exists()


def test_a_file_goes_when_an_enclosing_transaction_fails(stored_files):
    kept = photograph()
    with transaction.atomic():
        photograph("P2")
        transaction.set_rollback(True)
    files.sweep()
    assert stored_files() == [Path(kept.file.path)]


def test_an_administrator_is_told_and_deletes_only_the_files_that_were_shown(put, administrator):
    owned, first = Path(photograph().file.path), put()
    unowned.sweep()
    assert PAGE in administrator.get("/").text

    def sent():
        return {"seen": administrator.get(PAGE).context["form"]["seen"].value()}

    assert "tick the box" in administrator.post(PAGE, sent()).text
    stale, second = sent() | {"is_right_database": "on"}, put()
    assert "none was deleted" in administrator.post(PAGE, stale, follow=True).text
    assert first.exists()

    home = administrator.post(PAGE, sent() | {"is_right_database": "on"}, follow=True)
    assert [each.exists() for each in (owned, first, second)] == [True, False, False]
    assert PAGE not in home.text
    assert Event.objects.get(action="files.unowned_deleted").detail.after == {"files": 2}


def test_a_whole_collection_cannot_be_deleted_from_an_empty_database(put, administrator):
    real = [put() for _ in range(unowned.MOST_LEFT_BY_CRASHES + 1)]
    seen = administrator.get(PAGE).context["form"]["seen"].value()
    page = administrator.post(PAGE, {"seen": seen, "is_right_database": "on"}).text
    assert ("suggest the wrong database" in page, "Delete for good" in page) == (True, False)
    assert all(each.exists() for each in real)


def test_opening_the_folder_on_a_mac_raises_no_alarm(put):
    put(name=".DS_Store")
    assert not unowned.look_for()
