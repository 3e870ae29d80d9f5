"""Erasure, after she has been through every part of the product."""

import json
from datetime import timedelta
from pathlib import Path

import pytest
from django.db.models import F

from bcct_app.core import hooks
from bcct_app.exchange import uploads
from bcct_app.exchange.models import Import, Upload
from bcct_app.panels.models import Rating
from bcct_app.patients.actions.erasure import erase_patient
from bcct_app.patients.history import ids_in_trail
from bcct_app.patients.models import Patient
from bcct_app.photographs.models import Purpose
from bcct_app.training.models import Case, Exclusion
from tests.exchange.files import command, load, text
from tests.factories import ACTOR, DAY
from tests.panels import factories as panels
from tests.patients.test_erasure import HER, tables_holding
from tests.photographs.factories import photograph
from tests.training import cohorts

pytestmark = pytest.mark.django_db
NOTE, MEASURE = "her private note", "3.654321"


def files_holding(folder, content):
    return [path for path in folder.rglob("*") if path.is_file() and content in path.read_bytes()]


def upload():
    return uploads.upload(
        actor=ACTOR, name=f"{HER}.csv", content=text("patient_id,lbc", f"{HER},{MEASURE}", "X,?!")
    )


def test_nothing_of_hers_is_left_in_any_table_or_file(
    client, administrator, settings, django_capture_on_commit_callbacks, monkeypatch
):
    monkeypatch.setattr("bcct_app.patients.fragments._overwrite_if_quick", lambda: None)
    cohorts.store(cohorts.synthetic_rows((4, 4, 4, 4)))
    load(text("patient_id,assessed_on,lbc,notes", f"{HER},{DAY},{MEASURE},{NOTE}"))
    picture = photograph(HER, consents=list(Purpose), colour="#123456")
    picture_bytes = Path(picture.file.path).read_bytes()
    panels.rated_and_finished(picture.visit, "PPPP")
    cohorts.train(excluded=[HER])
    upload()
    key = command("create_api_key", "pacs").out.strip()
    sent = {"patient_id": HER, "visit": f"{HER} again", "lbc": float(MEASURE), "notes": NOTE}
    reply = client.post(
        "/api/v1/assessments/",
        json.dumps(sent),
        content_type="application/json",
        headers={"Authorization": f"Bearer {key}", "Idempotency-Key": HER},
    )
    assert reply.status_code == 201
    patient = Patient.objects.get(identifier=HER)
    for page in ("", "trail/"):
        administrator.get(patient.get_absolute_url() + page)
    ids = [form for each in ids_in_trail(patient) for form in (str(each), each.hex)]

    assert {"api_reply", "audit_detail", "exchange_upload"} <= set(tables_holding(HER))
    assert "training_case" in tables_holding(MEASURE)
    assert files_holding(settings.DATA_DIR, picture_bytes)
    assert (Rating.objects.count(), Exclusion.objects.count(), Case.objects.count()) == (4, 1, 17)

    with django_capture_on_commit_callbacks(execute=True):
        erase_patient(actor=ACTOR, patient=patient)

    for trace in (HER, NOTE, MEASURE):
        assert not list(tables_holding(trace))
        assert not files_holding(settings.DATA_DIR, trace.encode())
    assert not files_holding(settings.DATA_DIR, picture_bytes)
    assert (Rating.objects.count(), Exclusion.objects.count(), Case.objects.count()) == (0, 0, 16)
    assert (
        not Upload.objects.exists()
    )  # Its workbook of faulty rows is zipped, and so unsearchable.
    # Her random ids stay where they show that something happened, or tell other systems of it.
    keeping_ids = {table for each in ids for table in tables_holding(each)}
    assert keeping_ids <= {"audit_event", "audit_number", "patients_removal", "api_reply"}


def test_a_worker_discards_an_upload_after_a_day():
    old, recent = upload(), upload()
    for run, hours in ((old, 24), (recent, 23)):
        Import.objects.filter(pk=run.pk).update(created_at=F("created_at") - timedelta(hours=hours))
    hooks.run("heartbeat")
    assert Upload.objects.get().run == recent
