"""One run of `serve --demo` with DEBUG on, in a data folder inside the checkout.

Nothing else turns DEBUG on. It is done here in code, and not in a settings module, since a
variable or an option could name that module to a real installation.
"""

import os
import sys
from contextlib import suppress
from typing import Any

import django
from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import connection

from scripts.development import CHECKOUT, REFUSED

DATA_FOLDER = CHECKOUT / ".develop"
ACTOR_NAME = "command:develop"
OF_A_REAL_INSTALLATION = ("DATABASE_URL", "CELERY_BROKER_URL", "BCCT_URL", "BCCT_SECRET_KEY")


def main(port: int) -> None:
    _leave_any_real_installation()
    _turn_debugging_on()
    django.setup()
    call_command("check")  # An edit mends what this finds, so it is no refusal.
    try:
        _refuse_data_from_elsewhere()
        _serve(port)
    except CommandError as error:
        print(error, file=sys.stderr)
        sys.exit(REFUSED)


def _leave_any_real_installation() -> None:
    """Through the environment, which the worker inherits."""
    for variable in OF_A_REAL_INSTALLATION:
        os.environ.pop(variable, None)
    os.environ["DJANGO_SETTINGS_MODULE"] = "bcct_app.settings"
    os.environ["BCCT_DATA_DIR"] = str(DATA_FOLDER)
    os.environ["BCCT_DEMO"] = "1"


def _turn_debugging_on() -> None:
    settings.DEBUG = True  # WhiteNoise then reads static files afresh, too.
    # Django's default loaders would cache each template.
    engine: dict[str, Any] = settings.TEMPLATES[0]
    engine["APP_DIRS"] = False
    engine["OPTIONS"]["loaders"] = [
        "django.template.loaders.filesystem.Loader",
        "django.template.loaders.app_directories.Loader",
    ]
    # Ours leaves out an error's text, in case it quotes a patient.
    logging: dict[str, Any] = settings.LOGGING
    logging["formatters"]["plain"]["class"] = "logging.Formatter"


def _refuse_data_from_elsewhere() -> None:
    """A database that was copied, linked or restored here has a trail that another began."""
    from bcct_app.audit.models import Event

    if Event._meta.db_table not in connection.introspection.table_names():
        return
    first_actor = Event.objects.order_by("pk").values_list("actor", flat=True).first()
    if first_actor not in (None, ACTOR_NAME):
        raise CommandError(
            f"The development mode did not make the data in {DATA_FOLDER}, which may be real. "
            "Move that folder away, and it will invent its own patients."
        )


def _serve(port: int) -> None:
    from bcct_app.server.management.commands import serve

    class Develop(serve.Command):
        actor_name = ACTOR_NAME

    call_command(Develop(), host="127.0.0.1", port=port)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        main(port=int(sys.argv[1]))
