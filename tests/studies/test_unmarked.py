"""The home page's photographs that nobody has marked."""

import pytest

from bcct_app.photographs import consent
from bcct_app.photographs.models import Purpose, View
from bcct_app.studies import queues, unmarked
from tests.factories import ACTOR, assess, withdraw
from tests.panels.factories import url
from tests.photographs.factories import photograph
from tests.studies.factories import marking, queue, read_all, seated, visit

pytestmark = pytest.mark.django_db


def listed():
    return list(unmarked.for_clinicians(ACTOR))


def test_a_photograph_waits_on_the_home_page_until_a_marking_stands(clinician):
    stored = photograph("P1")
    assess("P1", operator="typist")
    assert url("mark_photograph", stored) in clinician.get("/").text
    marked = assess("P1", lbc=None, landmarks=marking())
    assert "Photographs to mark" not in clinician.get("/").text
    withdraw(marked)
    assert listed() == [stored]


def test_only_the_latest_front_view_waits_and_only_while_she_consents():
    photograph("P1")
    retake = photograph("P1", colour="red")
    photograph("P1", view=View.LEFT_SIDE)
    assert listed() == [retake]
    patient = retake.visit.patient
    consent.record_consent(actor=ACTOR, patient=patient, purpose=Purpose.CARE, given=False)
    assert listed() == []


def test_one_that_observers_will_mark_is_counted_and_not_listed(clinician):
    made = queue(first := visit("P1"), second := visit("P2"))
    assert listed() == []
    assert "Waiting in reading queues: 2." in clinician.get("/").text

    consent.record_consent(actor=ACTOR, patient=first.patient, purpose=Purpose.REVIEW, given=False)
    assert [each.visit for each in listed()] == [first]
    queues.close_queue(actor=ACTOR, queue=made)
    assert [each.visit for each in listed()] == [second, first]


def test_one_that_cannot_be_measured_waits_for_nobody():
    made = queue(visit())
    read_all(seated(made).observer, lambda each: None)
    assert not unmarked.in_queues(ACTOR).exists()
    queues.close_queue(actor=ACTOR, queue=made)
    assert listed() == []


def test_the_home_page_shows_the_newest_and_leads_to_all(clinician):
    stored = [photograph(f"P{number}") for number in range(10)]
    home, everything = clinician.get("/").text, clinician.get("/photographs/unmarked/").text
    assert "See all 10" in home
    assert [url("mark_photograph", each) in home for each in stored] == [False] * 5 + [True] * 5
    assert all(url("mark_photograph", each) in everything for each in stored)
