"""The demonstration's reading queue, which the visitor can join."""

from django.db import transaction

from bcct_app.audit import trail
from bcct_app.patients.models import Visit
from bcct_app.studies import queues
from bcct_app.studies.models import Queue

NAME = "Demonstration queue (synthetic drawings)"


@transaction.atomic
def prepare(*, actor: trail.Actor) -> None:
    """It takes the drawings that are marked already, and leaves the others on the home page."""
    if Queue.objects.exists():
        return
    queue = queues.create_queue(actor=actor, name=NAME, repeat_percent=50)
    marked = Visit.objects.visible_to(actor).filter(assessments__marked_on__isnull=False)
    queues.add_visits(actor=actor, queue=queue, visits=marked)
