"""Recording the runs of Django's own commands, which know nothing of the audit trail."""

from django.core.exceptions import ImproperlyConfigured
from django.db import Error, connection
from django.utils import timezone

from bcct_app.audit import backlog, trail
from bcct_app.core import upgrades

ACTION = "command.started"


def record_start(name: str) -> None:
    """Record the command's name alone, since its code and arguments may hold a patient's data."""
    if name == "migrate" and not upgrades.applied():
        return  # An empty database holds no patient.

    actor = trail.Named(f"command:{name}")
    try:
        trail.record_read(actor=actor, action=ACTION)
    except Error:
        # The database is unmigrated, damaged or out of reach: just when a shell is most needed.
        _keep_for_later(actor)
    finally:
        connection.close()  # The command's own code may fork.


def _keep_for_later(actor: trail.Actor) -> None:
    reading = backlog.Reading(
        at=timezone.now(),
        actor=actor.actor_name,
        action=ACTION,
        subject=None,
        patient=None,
        after={},
        read=[],
    )
    try:
        backlog.keep(reading)
    except OSError as error:
        raise ImproperlyConfigured(
            "The command was not run, since it cannot be recorded in the audit trail: "
            f"{error.strerror}. Check that you can write to the data folder."
        ) from error
