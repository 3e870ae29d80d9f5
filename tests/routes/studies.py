from bcct_app.accounts.models import User
from bcct_app.studies import observers, reading
from tests.factories import ACTOR
from tests.routes import CLINICIANS, DATA_MANAGERS, SIGNED_IN
from tests.studies import factories as studies

ITS_OBSERVER = frozenset({"rater"})

TABLE = {
    "/photographs/unmarked/": CLINICIANS,
    "/queues/": DATA_MANAGERS,
    "/queues/new/": DATA_MANAGERS,
    "/queues/{queue}/": DATA_MANAGERS,
    "/queues/{queue}/visits/": DATA_MANAGERS,
    "/queues/{queue}/photographs/": DATA_MANAGERS,
    "/queues/{queue}/invite/": DATA_MANAGERS,
    "/queues/{queue}/account/": DATA_MANAGERS,
    "/queues/{queue}/close/": DATA_MANAGERS,
    "/queues/{queue}/delete/": DATA_MANAGERS,
    "/queues/observers/{observer}/link/": DATA_MANAGERS,
    "/queues/observers/{observer}/drop/": DATA_MANAGERS,
    "/queues/observers/{observer}/return/": DATA_MANAGERS,
    "/read/{open_queue}/": SIGNED_IN,
    "/read/{open_queue}/{reading}/": SIGNED_IN,
    "/read/{open_queue}/{reading}/picture/": ITS_OBSERVER,
    "/read/{open_queue}/{reading}/trace/": ITS_OBSERVER,
}


def objects(world):
    """A queue that two outsiders have read, and one in which everyone has a seat."""
    read = studies.queue(studies.visit("P5"))
    for name, lbc in (("first", 1), ("second", 4)):
        observer = studies.seated(read, f"{name}-observer").observer
        reading.save_reading(reading=reading.open_next(observer), marking=studies.marking(lbc))

    unread = studies.queue(studies.visit("P6"))
    for user in User.objects.filter(groups__isnull=False).distinct():
        observers.add_observer(actor=ACTOR, queue=unread, name=user.username, user=user)
    # A world that is built for one administrator has no rater.
    seat = unread.observers.filter(name="rater").first() or unread.observers.first()
    opened = reading.open_next(seat)
    return {"queue": read, "observer": observer, "open_queue": unread, "reading": opened}
