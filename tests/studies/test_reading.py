"""An observer's work, by the requests that their page makes."""

import json
import re
from datetime import date

import pytest

from bcct_app.audit.models import Detail, Event
from bcct_app.patients.actions.erasure import erase_patient
from bcct_app.patients.actions.merging import merge_patients
from bcct_app.patients.models import Assessment, Patient
from bcct_app.photographs import consent, storing
from bcct_app.photographs.models import Purpose
from bcct_app.studies import observers, queues, reading
from bcct_app.studies.models import Case, Reading
from tests.factories import ACTOR, assess, correct, correct_her, model, register, withdraw
from tests.panels.factories import url
from tests.studies.factories import marking, queue, read_all, seated, visit

pytestmark = pytest.mark.django_db


def opened(client):
    """The address of the reading that their page shows."""
    page = client.get(url("read_next", client.observer.queue)).text
    return re.search(r'hx-post="([^"]+)"', page)[1]


def save(client, address, points=None, **more):
    sent = {"landmarks": json.dumps(points or marking()), **more}
    return client.post(address, sent, follow=True)


def heading(response):
    return re.sub(r"<span.*?</span>", "", re.search("<h1>(.*?)</h1>", response.text)[1]).strip()


def set_consent(patient, purpose, given):
    consent.record_consent(actor=ACTOR, patient=patient, purpose=purpose, given=given)


def test_a_marking_becomes_the_observers_graded_assessment_and_the_queue_goes_on():
    ana = seated(queue(visit("P1"), visit("P2")))
    assert heading(save(ana, opened(ana), marking(lbc=3))) == "2 of 2"

    stored = Assessment.objects.get()
    assert (stored.operator, stored.lbc, stored.visit.grade) == ("ana", 3, "")
    assert stored.prediction
    assert stored.marked_on.photograph.visit == stored.visit
    assert stored.readings.get().measures == stored.measures
    assert heading(save(ana, opened(ana))) == "You have finished"


def test_a_queue_resumes_at_the_photograph_that_was_open():
    ana = seated(queue(*(visit(f"P{number}") for number in range(6))))
    left_at = opened(ana)
    ana.logout()
    ana.force_login(ana.user)
    assert opened(ana) == left_at
    assert "You have read 0 of 6" in ana.get("/").text


def test_a_repeat_looks_like_any_other_photograph_and_never_counts_twice():
    ana = seated(queue(visit(), repeat_percent=100))
    first = opened(ana)
    page = save(ana, first, marking(lbc=1)).text
    second = opened(ana)
    assert second != first
    assert "repeat" not in page.replace("data-repeatable", "").lower()
    assert "notch&quot;" not in page
    save(ana, second, marking(lbc=4))

    assert Assessment.objects.get().lbc == 1
    assert Reading.objects.get(is_repeat=True).measures["lbc"] == 4


def test_a_visit_that_the_observer_has_measured_already_keeps_that_assessment():
    hers = assess("P1", operator="ana", lbc=0.5)
    ana = seated(queue(visit("P1")))
    assert heading(save(ana, opened(ana))) == "You have finished"
    assert [(each, each.lbc) for each in Assessment.objects.all()] == [(hers, 0.5)]
    assert Reading.objects.get().measures["lbc"] == 2


def test_cannot_be_measured_stores_no_assessment_whatever_points_were_sent():
    ana = seated(queue(visit()))
    assert heading(save(ana, opened(ana), unmeasurable="yes")) == "You have finished"
    assert not Assessment.objects.exists()
    assert Reading.objects.done().get().landmarks is None


def test_the_previous_reading_can_be_mended_or_taken_back_and_no_earlier_one():
    ana = seated(queue(visit("P1"), visit("P2"), visit("P3")))
    first = opened(ana)
    save(ana, first, unmeasurable="yes")
    save(ana, first, marking(lbc=1), amending="yes")
    save(ana, first, marking(lbc=3), amending="yes")
    assert Assessment.objects.get().lbc == 3
    save(ana, first, unmeasurable="yes", amending="yes")
    assert not Assessment.objects.live().exists()

    save(ana, opened(ana))
    assert "was not saved" in save(ana, first, amending="yes").text
    assert ana.get(first).status_code == 302
    assert ana.get(f"{first}picture/").status_code == 403


@pytest.mark.parametrize("review", [withdraw, lambda each: correct(each, landmarks=marking(5))])
def test_going_back_never_undoes_someone_elses_review(review):
    ana = seated(queue(visit()))
    save(ana, address := opened(ana))
    review(Assessment.objects.get())
    assert "has reviewed" in save(ana, address, marking(lbc=1), amending="yes").text
    assert Reading.objects.get().measures["lbc"] == 2
    assert Assessment.objects.get().lbc != 1


def test_a_second_press_is_harmless_and_a_stale_tab_overwrites_nothing():
    ana = seated(queue(visit("P1"), visit("P2")))
    save(ana, address := opened(ana))
    assert "notice warning" not in save(ana, address).text.split("<noscript>")[0]
    assert "another tab" in save(ana, address, marking(lbc=4)).text
    assert Assessment.objects.get().lbc == 2


def test_nobody_looks_ahead_or_at_a_colleagues_reading():
    made = queue(visit("P1"), visit("P2"))
    ana, ben = seated(made, "ana"), seated(made, "ben")
    anas = opened(ana)
    ahead = url("read", made, ana.observer.readings.get(opened_at=None).public_id)
    for client, address in ((ana, ahead), (ben, anas)):
        assert client.get(f"{address}picture/").status_code == 403
        save(client, address)
    assert not Reading.objects.done().exists()


@pytest.mark.parametrize("purpose", Purpose)
def test_withdrawn_consent_hides_a_photograph_at_once_and_it_returns_with_consent(purpose):
    patient = (seen := visit()).patient
    ana = seated(queue(seen))
    address = opened(ana)
    assert ana.get(f"{address}picture/").status_code == 200
    assert Event.objects.filter(action="photograph.viewed_for_review", actor="user:ana").exists()

    set_consent(patient, purpose, False)
    assert ana.get(f"{address}picture/").status_code == 403
    assert "no longer open to you" in save(ana, address).text
    assert not Assessment.objects.exists()
    set_consent(patient, purpose, True)
    assert opened(ana) == address


def test_a_dropped_observer_and_a_closed_queue_save_nothing_and_say_why():
    made = queue(visit())
    ana, ben = seated(made, "ana"), seated(made, "ben")
    anas, bens = opened(ana), opened(ben)
    observers.set_taking_part(actor=ACTOR, observer=ana.observer, taking_part=False)
    assert heading(save(ana, anas)) == "You are no longer an observer in this queue"
    queues.close_queue(actor=ACTOR, queue=made)
    assert heading(save(ben, bens)) == "This queue is closed"
    assert not Reading.objects.done().exists()


def test_a_marking_follows_her_through_a_renaming_and_a_merge_while_it_is_open():
    ana = seated(queue(visit("P1", visit="year 1", assessed_on=None)))
    address = opened(ana)
    duplicate, kept = correct_her(Patient.objects.get(), patient_id="P01"), register("P2")
    merge_patients(actor=ACTOR, duplicate=duplicate, into=kept, reason="One woman")
    save(ana, address)
    stored = Assessment.objects.get().visit
    assert (stored.patient, stored.date, stored.label) == (kept, None, "year 1")
    assert Patient.objects.count() == 1


def test_erasure_takes_her_readings_and_an_open_page_cannot_bring_her_back():
    made = queue(seen := visit("P1", visit="her label"), repeat_percent=100)
    read_all(seated(made, "ben").observer)
    ana = seated(made)
    address = opened(ana)
    erase_patient(actor=ACTOR, patient=seen.patient)
    assert "no longer open to you" in save(ana, address).text
    assert [model.objects.count() for model in (Patient, Case, Reading)] == [0, 0, 0]
    assert "her label" not in str(list(Detail.objects.values()))


def test_deleting_a_photograph_takes_it_from_the_queue_and_keeps_its_measures():
    read_all(seated(queue(seen := visit())).observer)
    storing.delete_photograph(actor=ACTOR, photograph=seen.photographs.get(), reason="A face")
    assert not Reading.objects.exists()
    assert Assessment.objects.live().get().lbc == 2


def test_a_seat_reaches_beyond_an_accounts_centres_and_nothing_else_does():
    register("P1", centre="Leeds")
    ana = seated(queue(seen := visit("P1")), role="clinician")
    ana.user.centres = ["York"]
    ana.user.save()
    assert heading(save(ana, opened(ana))) == "You have finished"
    assert ana.get(Assessment.objects.get().get_absolute_url()).status_code == 404
    assert ana.get(seen.photographs.get().get_absolute_url()).status_code == 404


def test_a_queue_without_proposals_gives_none_and_records_markings_as_by_hand():
    ana = seated(queue(visit(), shows_proposals=False))
    address = opened(ana)
    assert "data-trace" not in ana.get(address).text
    assert ana.post(f"{address}trace/", {"known": "{}", "through": "{}"}).status_code == 404
    save(ana, address, marking(origin="proposal"))
    assert not Reading.objects.get().is_from_proposal


@pytest.mark.parametrize(
    ("points", "words"),
    [
        (marking(notch=[200, 280]), "must be below the sternal notch"),
        (marking(scale_cm=0), "type the distance"),
        (marking(image_size=[800, 600]), "another picture"),
        (marking(scale_cm=2.5), "Check the scale"),
    ],
)
def test_a_marking_that_is_wrong_or_unlikely_stays_on_the_page(points, words):
    ana = seated(queue(visit()))
    assert words in save(ana, opened(ana), points).text
    assert not Reading.objects.done().exists()


def test_a_tilt_that_decides_the_grade_is_queried_without_naming_one():
    model(thresholds=(1, 2.5, 5), position=0)
    ana = seated(queue(visit(assessed_on=date(2024, 1, 1))))
    address, leaning = opened(ana), marking(scale_mark=[222, 260])
    sent = {"landmarks": json.dumps(leaning)}
    queried = ana.post(address, sent, headers={"HX-Request": "true"}).text
    assert "Her midline leans 5.0°" in queried
    assert not re.search("Excellent|Good|Fair|Poor", queried)

    save(ana, address, leaning, confirmed=re.search(r'value="(\w+)"', queried)[1])
    assert reading.open_next(ana.observer) is None


def test_a_clinician_who_observes_is_not_shown_the_queues_grades_on_the_way_in(clinician):
    made = queue(visit("READ-BLIND"))
    assess("READ-BLIND", operator="in the clinic")
    read_all(seated(made, "ben").observer)
    assert "READ-BLIND" not in seated(made, role="clinician").get("/").text
    assert "READ-BLIND" in clinician.get("/").text
