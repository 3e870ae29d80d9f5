"""Every route of tests/routes/, as an observer who must stay blind."""

import json
import re
from datetime import date

import pytest

from bcct_app.patients.models import Patient
from bcct_app.studies import reading
from tests.accounts.people import person
from tests.factories import assess
from tests.routes import ANYONE, _centres
from tests.routes._centres import THEIRS, UUID
from tests.routes._walking import Walker, rows_of
from tests.studies import factories as studies

COLLEAGUES_POINT = [201.3, 10.7]
UNBLINDING = {
    "identifier": rf"{THEIRS}-trial",
    "arm": rf"{THEIRS} arm",
    "other text": rf"{THEIRS} \w+|OURS[ -]",
    "date": r"2019|2024",
    "grade": r"\b(Excellent|Good|Fair|Poor|excellent|good|fair|poor)\b",
    "side": r"\(treated\)",
    "colleague": "colleague-observer",
    "colleague's marking": r"201\.3, ?10\.7",
}


@pytest.fixture
def every_route(db, monkeypatch):
    """But those that are open to the world, such as the API's schema with its names of grades."""
    monkeypatch.setattr("bcct_app.training.report.geometry.scores", lambda *_: ())  # Slow to draw.
    return [address for address, who in _centres.build().table.items() if who != ANYONE]


@pytest.fixture
def trial(db):
    """The addresses of a queue that a colleague has read and of its patient, and its observer."""
    occasion = {"assessed_on": date(2019, 6, 5), "visit": f"{THEIRS} label"}
    hers = {"arm": f"{THEIRS} arm", "treated_side": "left", "grade": "poor"}
    assessment = assess(f"{THEIRS}-trial", **occasion, **hers)
    visit = studies.visit(f"{THEIRS}-trial", **occasion)
    queue = studies.queue(visit, repeat_percent=100)
    colleague = studies.seated(queue, "colleague-observer").observer
    studies.read_all(colleague, lambda each: studies.marking(notch=COLLEAGUES_POINT))

    observer = studies.seated(queue, "observer").observer
    first = reading.open_next(observer)
    reading.save_reading(reading=first, marking=studies.marking(lbc=1))
    readings = [first, reading.open_next(observer), *colleague.readings.all()]
    addresses = [
        *(f"/queues/{queue.public_id}/{page}" for page in ("", "photographs/", "agreement/")),
        f"/queues/{queue.public_id}/agreement/cases/{queue.cases.get().public_id}/",
        f"/read/{queue.public_id}/",
        assessment.get_absolute_url(),
        f"/assessments/{visit.assessments.get(operator=colleague.name).public_id}/mark/",
        visit.patient.get_absolute_url(),
        f"/photographs/{visit.photographs.get().public_id}/mark/",
    ]
    for each in readings:
        own = f"/read/{queue.public_id}/{each.public_id}/"
        addresses += [own, f"{own}picture/", f"{own}trace/"]
    return addresses, observer


def walk(walker, addresses):
    sound, leaning = studies.marking(), studies.marking(scale_mark=[222, 260])
    bodies = [{"landmarks": json.dumps(each), "amending": "yes"} for each in (sound, leaning)]
    bodies.append({"known": "{}", "through": "{}"})
    for address in addresses:
        yield address, walker.send("get", address)
        for body in bodies if address.startswith("/read/") else [{}]:
            yield address, walker.send("post", address, body)


def unblinding(replies, observer):
    """What each reply gives away, by its address."""
    ids = set()
    for rows in rows_of(list(Patient.objects.values_list("pk", flat=True))).values():
        ids |= {str(row["public_id"]) for row in rows if "public_id" in row}
    ids -= {str(each.public_id) for each in observer.readings.all()}
    for address, reply in replies:
        words = UUID.sub("", re.sub(r"\b[A-Za-z0-9]{64}\b", "", reply.text))
        for kind, pattern in UNBLINDING.items():
            if re.search(pattern, words):
                yield address, kind
        if ids & set(UUID.findall(reply.text)) - set(UUID.findall(address)):
            yield address, "id"


def test_an_observer_sees_their_own_two_pictures_and_nothing_that_unblinds(every_route, trial):
    addresses, observer = trial
    addresses += every_route
    replies = list(walk(Walker(user=observer.user), addresses))
    assert set(unblinding(replies, observer)) == set()

    opened = observer.readings.order_by("place")
    own = [f"/read/{observer.queue.public_id}/{each.public_id}/" for each in opened]
    assert {address for address, reply in replies if reply.colours} == {
        f"{address}picture/" for address in own
    }
    assert any(address == own[0] and "notch" in reply.text for address, reply in replies)


def test_the_walk_finds_each_kind_of_unblinding_for_someone_who_may_see_it(trial):
    addresses, observer = trial
    theirs = [each for each in addresses if not each.startswith("/read/")]
    replies = walk(Walker(user=person("manager", "data_manager")), theirs)
    assert {kind for _, kind in unblinding(replies, observer)} == {*UNBLINDING, "id"}
