"""`serve`, with its worker, on synthetic assessments, for signed-in data managers and a key."""

import io
import logging
from multiprocessing.connection import Connection

from django.conf import settings
from django.contrib.auth.models import Group
from django.core.management import call_command
from django.db import connection
from django.test import Client

from bcct_app.accounts.keys import create_key
from bcct_app.accounts.models import User
from bcct_app.audit.trail import Named
from bcct_app.core.access import Role
from bcct_app.patients.models import Patient
from benchmarks._installation import fill_to
from benchmarks.load import EXPORTS


def serve(size: int, port: int, parent: Connection) -> None:
    call_command("migrate", verbosity=0)
    fill_to(size)
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")
    key = create_key(actor=Named("benchmark"), name="benchmark", scope="write")
    sessions = [_sign_in(f"manager{number}") for number in range(EXPORTS)]
    parent.send((key, sessions, Patient.objects.earliest("pk").get_absolute_url()))
    logging.getLogger("django.request").addFilter(_is_not_busy)
    call_command("serve", port=port, stdout=io.StringIO(), stderr=io.StringIO())


def _is_not_busy(record: logging.LogRecord) -> bool:
    return getattr(record, "status_code", None) != 503


def _sign_in(username: str) -> str:
    user = User.objects.create(username=username)
    user.groups.add(Group.objects.get(name=Role.DATA_MANAGER))
    client = Client()
    client.force_login(user)
    return client.cookies[settings.SESSION_COOKIE_NAME].value
