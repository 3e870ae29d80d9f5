"""The demonstration's schedules, and invented patients whose dates are counted back from today."""

from django.db import transaction

from bcct_app.audit import trail
from bcct_app.follow_up import schedules
from bcct_app.follow_up.models import Schedule

PATIENTS = ()


@transaction.atomic
def prepare(*, actor: trail.Actor) -> None:
    if Schedule.objects.exists():
        return
    schedules.add_schedule(actor=actor)
