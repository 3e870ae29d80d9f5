"""A real server whose disk really fills."""

import io
import shutil
import tempfile

import numpy as np
import psycopg
import pytest
import requests
from PIL import Image
from playwright.sync_api import expect

from bcct_app.backups.restoring import Backup
from bcct_app.patients.models import Patient
from bcct_app.tables import labelled
from tests.fixtures.browser import create_account
from tests.fixtures.waiting import wait_for
from tests.photographs.factories import image_file, photograph

HERS = {"assessed_on": "2024-03-14", "consent": "care"}
# The test's PostgreSQL may be on another machine, so a trigger raises its code for a full disk.
REFUSE = """
CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS
    $$ BEGIN RAISE EXCEPTION 'could not extend file' USING ERRCODE = 'disk_full'; END $$;
CREATE TRIGGER refuse BEFORE INSERT ON patients_patient EXECUTE FUNCTION refuse()
"""


def noisy_jpeg(side):
    pixels = np.random.default_rng(0).integers(256, size=(side, side, 3), dtype=np.uint8)
    return image_file(Image.fromarray(pixels), quality=95).getvalue()


def test_a_full_disk_is_named_everywhere_and_loses_nothing(small_disk, either_database, page):
    installation, picture = either_database, noisy_jpeg(1800)
    assert len(picture) > 3 * 2**20  # Both waitress and Django would keep it in a file.
    data_dir = shutil.copytree(installation.data_dir, small_disk.path / "data")
    installation.environment |= {"BCCT_DATA_DIR": str(data_dir), "BCCT_PROPOSALS": "false"}
    token = installation.run("create_api_key", "pacs", "--scope=photographs").stdout.strip()
    key = {"Authorization": f"Bearer {token}"}
    server = installation.serve()

    def health():
        reply = requests.get(f"{server.url}/health/")
        return reply.status_code, reply.json()["disk"], reply.json()["worker"]

    def upload(patient="P1", content=picture):
        values, files = HERS | {"patient_id": patient}, {"file": ("front.jpg", content)}
        return requests.post(f"{server.url}/api/v1/photographs/", values, files=files, headers=key)

    create_account(page, server.link)
    expect(page.get_by_text("The server's disk has only")).to_be_visible()
    wait_for(lambda: health() == (200, "low", "ok"), "the worker")
    page.goto(f"{server.url}/photographs/new/")
    page.get_by_label("Patient identifier").fill("P2")
    chosen = {"name": "front.jpg", "mimeType": "image/jpeg", "buffer": noisy_jpeg(1700)}
    page.get_by_label("Facing, arms down").set_input_files(chosen)
    page.get_by_label("for her care").check()
    expect(page.get_by_alt_text("The chosen photograph").first).to_be_visible()
    save = page.get_by_role("button", name="Store photographs")

    small_disk.fill()
    assert health()[:2] == (503, "down")
    refused = upload()
    assert (refused.status_code, "disk is full" in refused.json()["detail"]) == (507, True)
    save.click()
    expect(page.get_by_text("Not saved. The server's disk is full")).to_be_visible()
    assert "disk is full" in server.output

    small_disk.empty()
    wait_for(lambda: health() == (200, "low", "ok"), "recovery")
    save.click()
    expect(page.get_by_text("P2").first).to_be_visible()
    assert upload().status_code == 201
    assert len(list(data_dir.glob("files/photographs/*"))) == 2

    if url := installation.environment["DATABASE_URL"]:
        with psycopg.connect(url) as database:
            database.execute(REFUSE)
        refused = upload("P3", noisy_jpeg(400))
        assert refused.status_code == 507
        assert "database server's disk is full" in refused.json()["detail"]
        assert health()[:2] == (503, "down")
    else:
        small_disk.fill()
        failed = installation.run("backup", data_dir / "here.zip", check=False)
        assert "No space left on device. No backup was made." in failed.stderr
        installation.run("backup", "elsewhere.zip")
        assert Backup(installation.folder / "elsewhere.zip").manifest["files"]
        assert not list(data_dir.glob(".unfinished-*"))
        failed = installation.run("create_api_key", "another", check=False)
        assert failed.stderr.startswith("The server's disk is full.")
        small_disk.fill()  # Those commands may have swept something away.
        assert page.reload().status == 507
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_text("You have been signed out")).to_be_visible()
        small_disk.empty()
        page.goto(server.url)
        expect(page.get_by_role("button", name="Sign in")).to_be_visible()


def test_a_photograph_that_does_not_fit_leaves_no_part_of_itself(small_disk, settings, db):
    settings.MEDIA_ROOT = small_disk.path / "files"
    small_disk.fill()
    with pytest.raises(OSError, match="No space left"):
        photograph()
    assert (list(settings.MEDIA_ROOT.glob("*/*")), Patient.objects.count()) == ([], 0)


def test_the_library_that_writes_for_spss_does_not_hide_a_full_disk(small_disk, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(small_disk.path))
    small_disk.fill()
    with pytest.raises(OSError, match="No space left"):
        labelled.write_sav(
            io.BytesIO(), [labelled.Column("lbc", "LBC", labelled.Kind.NUMBER)], [[1.5]]
        )
