import runpy

import pytest
from django.core.exceptions import ImproperlyConfigured

from bcct_app.settings import backups, hosting
from tests.fixtures.age import make_key_pair


@pytest.fixture
def read(monkeypatch):
    def read(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(f"BCCT_BACKUP_{name}", value)
        return runpy.run_path(backups.__file__)

    return read


def test_a_recipient_that_is_no_public_key_stops_the_start_and_is_not_quoted(read, tmp_path):
    key = make_key_pair(tmp_path / "key.txt")
    assert read(RECIPIENT=f" {key.public}\n")["BACKUP_RECIPIENT"] == key.public
    for text in (key.private, key.private.lower(), key.file.read_text()):
        with pytest.raises(ImproperlyConfigured, match="holds a private key") as refusal:
            read(RECIPIENT=text)
        assert key.private[16:40] not in str(refusal.value).upper()
    for text in (" ", key.public[:-1], key.private[16:], f"{key.public} {key.public}", "\udcff"):
        with pytest.raises(ImproperlyConfigured, match="must be one age public key") as refusal:
            read(RECIPIENT=text)
        assert key.private[16:40] not in str(refusal.value)


def test_the_folder_needs_a_whole_path_but_may_be_away(read, tmp_path):
    assert read(DIR=str(tmp_path / "away"))["BACKUP_DIR"] == tmp_path / "away"
    with pytest.raises(ImproperlyConfigured, match="whole path"):
        read(DIR="backups")


def test_the_demonstration_has_no_backup_folder(read, tmp_path, monkeypatch):
    monkeypatch.setattr(hosting, "DEMO", True)
    assert read(DIR=str(tmp_path))["BACKUP_DIR"] is None
