import os
import shutil
import signal
import tempfile

import pytest

from bcct_app.core import drafts, markers


@pytest.fixture
def out(settings, tmp_path):
    settings.DATA_DIR = tmp_path / "data"
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


def test_a_draft_in_use_is_not_swept_and_leaves_only_its_file(out, settings):
    with drafts.whole_file(out / "file") as file:
        file.write(b"whole")
        drafts.sweep()
        assert not (out / "file").exists()
    assert [(each.name, each.read_bytes()) for each in out.iterdir()] == [("file", b"whole")]
    assert not list(settings.DATA_DIR.glob("drafts/*/*"))


def test_a_draft_on_an_unplugged_disk_is_swept_when_it_is_back(out, settings):
    draft = out / f"{drafts.PREFIX}abandoned"
    markers.hold(settings.DATA_DIR / "drafts/markers", [str(draft)]).close()
    drafts.sweep()
    draft.mkdir()
    (draft / "file").touch()
    drafts.sweep()
    assert not list(out.iterdir())
    assert not list(settings.DATA_DIR.glob("drafts/*/*"))


def test_half_a_name_in_a_marker_deletes_nothing(out, settings):
    marker = markers.hold(settings.DATA_DIR / "drafts/markers", [str(out / "draft")])
    os.truncate(marker.path, len(str(out)))
    marker.close()
    drafts.sweep()
    assert out.is_dir()


def test_a_hangup_that_is_being_ignored_stays_ignored(out):
    usual = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        with drafts.whole_file(out / "file"):
            signal.raise_signal(signal.SIGHUP)
    finally:
        signal.signal(signal.SIGHUP, usual)
    assert (out / "file").exists()


def test_a_copy_of_the_data_folder_sweeps_its_own_files_and_not_the_originals(out, settings):
    original, copy = settings.DATA_DIR, out.with_name("copy")
    with drafts.own_temporary_folder(), drafts.whole_file(out / "backup.zip"):
        tempfile.mkdtemp(suffix=".upload")
        settings.DATA_DIR = shutil.copytree(original, copy)
        drafts.sweep()
        assert [len([*each.rglob("*.upload")]) for each in (original, copy)] == [1, 0]
    assert (out / "backup.zip").exists()


def test_a_marker_that_names_anything_but_a_draft_deletes_nothing(out, settings):
    markers.hold(settings.DATA_DIR / "drafts/markers", [str(out)]).close()
    drafts.sweep()
    assert out.is_dir()
