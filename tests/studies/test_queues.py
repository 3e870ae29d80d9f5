"""Setting a queue up, and the order in which its observers get it."""

import pytest
from django.core.exceptions import ValidationError

from bcct_app.accounts import users
from bcct_app.accounts.models import User
from bcct_app.patients.models import Visit
from bcct_app.photographs.models import Purpose, View
from bcct_app.studies import observers, queues, reading
from bcct_app.studies.models import Queue
from tests.factories import ACTOR, assess
from tests.panels.factories import url
from tests.photographs.factories import photograph
from tests.studies.factories import add, marking, queue, read_all, seated, visit

pytestmark = pytest.mark.django_db


def visits(count, first=0):
    return [visit(f"P{number}") for number in range(first, first + count)]


def order(observer):
    return list(observer.readings.order_by("place").values_list("case", "is_repeat"))


def test_each_observer_gets_every_photograph_in_an_order_of_their_own():
    made = queue(*visits(20))
    ana, ben = (order(seated(made, name).observer) for name in ("ana", "ben"))
    assert sorted(ana) == sorted(ben) == [(case.pk, False) for case in made.cases.order_by("pk")]
    assert ana != ben


def test_the_same_share_is_repeated_to_everyone_and_never_before_its_first_showing():
    made = queue(*visits(7), repeat_percent=25)
    add(made, *visits(13, first=7))
    repeated = set(made.cases.filter(is_repeated=True).values_list("pk", flat=True))
    assert len(repeated) == 5
    for name in ("ana", "ben", "cy"):
        theirs = order(seated(made, name).observer)
        assert {case for case, is_repeat in theirs if is_repeat} == repeated
        assert all(theirs.index((case, False)) < theirs.index((case, True)) for case in repeated)


def test_later_visits_are_shuffled_in_and_the_open_photograph_stays():
    made = queue(*visits(20))
    observer = seated(made).observer
    reading.save_reading(reading=reading.open_next(observer), marking=marking())
    opened = reading.open_next(observer)
    later = {case.pk for case in add(made, *visits(20, first=20))}

    assert reading.open_next(observer) == opened
    to_come = [case for case, _ in order(observer)[2:]]
    assert len(to_come) == 38
    assert later not in (set(to_come[:20]), set(to_come[-20:]))


def test_a_visit_gives_its_measured_take_or_else_its_latest():
    first, retaken = visit("P1").photographs.get(), photograph("P1", colour="red")
    assess("P1", lbc=None, landmarks=marking(photograph=str(first.public_id)))
    visit("P2")
    latest = photograph("P2", colour="red")
    made = queue(retaken.visit, latest.visit)
    assert {case.photograph for case in made.cases.all()} == {first, latest}
    assert add(made, latest.visit) == []


def test_a_data_manager_adds_all_of_a_study_and_is_told_who_is_left_out(data_manager):
    for name in ("P1", "P2", "P3", "P4"):
        assess(name, study="START")
    visit("P1"), visit("P2"), visit("P9")
    photograph("P3", consents=[Purpose.CARE])
    photograph("P4", consents=list(Purpose), view=View.LEFT_SIDE)
    settings = {"name": "Year 1", "shows_proposals": "no", "repeat_percent": "10"}
    chooser = data_manager.post("/queues/new/", settings | {"scale": "mark", "scale_cm": "20"}).url
    study = Visit.objects.filter(patient__identifier="P1").get().patient.study
    found = data_manager.post(chooser, {"q": "", "study": study.public_id}).url

    assert "outside review: 1 visit." in data_manager.get(found).text
    data_manager.post(found, {"all": ""})
    made = Queue.objects.get()
    assert (made.shows_proposals, made.repeat_percent, made.scale_cm) == (False, 10, 20)
    identifiers = made.cases.values_list("photograph__visit__patient__identifier", flat=True)
    assert sorted(identifiers) == ["P1", "P2"]


def test_a_mark_needs_its_distance_and_a_name_is_used_once(data_manager):
    queue(name="Year 1")
    sent = {"name": "Year 1", "shows_proposals": "yes", "repeat_percent": "0", "scale": "mark"}
    assert "distance below the notch." in data_manager.post("/queues/new/", sent).text
    assert "Another queue" in data_manager.post("/queues/new/", sent | {"scale": "none"}).text


def test_only_what_nobody_has_read_can_be_taken_out():
    made = queue(*visits(2))
    read = reading.open_next(seated(made).observer)
    reading.save_reading(reading=read, marking=None)
    with pytest.raises(ValidationError, match="has to stay"):
        queues.remove_cases(actor=ACTOR, queue=made, cases=made.cases.all())
    with pytest.raises(ValidationError, match="cannot be deleted"):
        queues.delete_queue(actor=ACTOR, queue=made)
    queues.remove_cases(actor=ACTOR, queue=made, cases=made.cases.exclude(pk=read.case_id))
    assert list(made.cases.all()) == [read.case]


def invitation_of(path):
    return users.find_invitation(path.split("/")[-2])


def test_a_link_seats_a_new_account_or_an_old_one_but_nobody_twice():
    first, second = queue(visit()), queue()
    link = observers.invite_observer(actor=ACTOR, queue=first, name="Ana")
    ana = users.accept_invitation(
        invitation=invitation_of(link), username="ana", password="three unrelated words"
    )
    link = observers.invite_observer(actor=ACTOR, queue=second, name="Ana")
    users.take_seat(invitation=invitation_of(link), user=ana)
    assert {seat.queue for seat in ana.observer_seats.all()} == {first, second}

    link = observers.invite_observer(actor=ACTOR, queue=second, name="Ben")
    with pytest.raises(ValidationError, match="already an observer"):
        users.take_seat(invitation=invitation_of(link), user=ana)
    assert invitation_of(link)
    queues.close_queue(actor=ACTOR, queue=second)
    assert invitation_of(link) is None


def test_a_data_manager_sees_behind_her_queue_only_once_she_cannot_read_on():
    made = queue(*visits(2))
    her = seated(made, "dana", role="data_manager")
    read_all(seated(made, "ben").observer)
    assert her.get(url("queue_cases", made)).status_code == 403
    assert "P0" not in her.get(url("queue", made)).text

    her.post(url("drop_observer", her.observer))
    assert "P0" in her.get(url("queue_cases", made)).text
    refused = her.post(url("return_observer", her.observer), follow=True)
    assert "could have seen the others" in refused.text
    assert "no longer an observer" in her.get(url("read_next", made)).text


def test_a_data_manager_cannot_join_late_even_by_a_link(data_manager):
    made = queue(visit())
    read_all(seated(made).observer)
    link = observers.invite_observer(actor=ACTOR, queue=made, name="Someone")
    with pytest.raises(ValidationError, match="could have seen"):
        users.take_seat(invitation=invitation_of(link), user=data_manager.user)
    assert not User.objects.get(pk=data_manager.user.pk).observer_seats.exists()
