"""Synthetic queues, made through the product's own write functions."""

from django.contrib.auth.models import Group
from django.test import Client

from bcct_app.accounts.models import User
from bcct_app.patients.models import Visit
from bcct_app.photographs.models import Purpose
from bcct_app.studies import observers, queues, reading
from bcct_app.studies.models import Queue
from tests.factories import ACTOR
from tests.photographs.factories import photograph


def visit(patient_id="P1", **values):
    """With a plain 400 by 300 picture that nobody has marked, and consent to outside review."""
    return photograph(patient_id, consents=list(Purpose), **values).visit


def marking(lbc=2.0, **more):
    """At 0.1 cm a pixel, on a visit's plain picture."""
    return {
        "notch": [200, 10],
        "scale_mark": [200, 260],
        "scale_cm": 25,
        "image_left_nipple": [100, 190],
        "image_right_nipple": [300, 190],
        "image_left_lowest": [100, 250],
        "image_right_lowest": [300, 250 - 10 * lbc],
        **more,
    }


def queue(*visits, **settings):
    settings.setdefault("name", f"Queue {Queue.objects.count() + 1}")
    made = queues.create_queue(actor=ACTOR, **settings)
    add(made, *visits)
    return made


def add(queue, *visits):
    chosen = Visit.objects.filter(pk__in=[each.pk for each in visits])
    return queues.add_visits(actor=ACTOR, queue=queue, visits=chosen)


def seated(queue, username="ana", role="rater"):
    """A signed-in client whose account has a seat. It has its `user` and `observer`."""
    client = Client()
    client.user, _ = User.objects.get_or_create(username=username)
    client.user.groups.add(Group.objects.get(name=role))
    client.observer = observers.add_observer(
        actor=ACTOR, queue=queue, name=username, user=client.user
    )
    client.force_login(client.user)
    return client


def read_all(observer, mark=lambda each: marking()):
    """`mark` is given each reading in turn, and returns its marking, or None if there is none."""
    while each := reading.open_next(observer):
        reading.save_reading(reading=each, marking=mark(each))
