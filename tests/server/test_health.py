from datetime import timedelta

import pytest
from django.db import OperationalError, connection
from django.utils import timezone

from bcct_app.celery import app
from bcct_app.jobs.models import Worker

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(("silent_seconds", "worker"), [(1, "ok"), (60, "down")])
def test_a_silent_worker_is_reported_but_the_site_stays_up(client, silent_seconds, worker):
    last = timezone.now() - timedelta(seconds=silent_seconds)
    Worker.objects.create(name="1@here", heartbeat_at=last)
    response = client.get("/health/")
    assert response.status_code == 200
    assert response.json() == {"database": "ok", "broker": "ok", "worker": worker, "disk": "ok"}


def test_an_embedded_queue_that_has_gone_is_down(client, monkeypatch, tmp_path):
    monkeypatch.setitem(app.conf.broker_transport_options, "data_folder_out", tmp_path / "gone")
    assert client.get("/health/").json()["broker"] == "down"


def test_a_database_failure_is_503_and_keeps_its_text_to_itself(client):
    def refuse(*_):
        raise OperationalError("connection to server at db.internal failed")

    with connection.execute_wrapper(refuse):
        response = client.get("/health/")
    assert response.status_code == 503
    assert response.json() == {
        "database": "down",
        "broker": "ok",
        "worker": "unknown",
        "disk": "ok",
    }


def test_backups_are_unknown_while_the_database_is_down(client, settings, tmp_path):
    def refuse(*_):
        raise OperationalError

    settings.BACKUP_DIR = tmp_path
    with connection.execute_wrapper(refuse):
        report = client.get("/health/").json()
    assert (report["backup"], report["last_good_backup"]) == ("unknown", None)
