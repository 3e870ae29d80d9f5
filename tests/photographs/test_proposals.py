"""A proposal's life: made by a worker, shown for confirming, and gone with its photograph."""

import json
import math

import pytest
from django.urls import reverse

from bcct_app.clinical import landmarks
from bcct_app.jobs import queue
from bcct_app.jobs.models import Job, State
from bcct_app.patients.actions.erasure import erase_patient
from bcct_app.patients.models import Assessment, Prediction
from bcct_app.photographs import storing
from bcct_app.photographs.consent import record_consent
from bcct_app.photographs.models import Proposal, Purpose, View
from tests.factories import ACTOR, assess
from tests.photographs.factories import photograph
from tests.photographs.torsos import marking_on, stored_torso, torso

pytestmark = pytest.mark.django_db


def work():
    job = Job.objects.get()
    queue.work_on(job.pk)
    job.refresh_from_db()
    assert job.state == State.SUCCEEDED, job.message


def trace(client, stored, known=None, through=None):
    given = {"known": json.dumps(known or {}), "through": json.dumps(through or {})}
    return client.post(reverse("trace_photograph", args=[stored.public_id]), given)


def marking_page(client, stored):
    return client.get(reverse("mark_photograph", args=[stored.public_id]), follow=True)


def withdraw_consent(stored):
    record_consent(actor=ACTOR, patient=stored.visit.patient, purpose=Purpose.CARE, given=False)


def test_a_worker_proposes_points_that_the_page_opens_with_and_that_grade_nothing(clinician):
    stored = stored_torso()
    work()
    proposed, truth = marking_page(clinician, stored).context["form"].proposal, torso().marking
    cm = landmarks.cm_per_pixel(truth)
    for name in (*landmarks.ANCHORS, "scale_mark"):
        assert cm * math.dist(proposed["landmarks"][name], truth[name]) < 0.5
    assert proposed["landmarks"].keys() >= {*landmarks.CONTOURS}
    assert not Assessment.objects.exists()
    assert not Prediction.objects.exists()


def test_the_page_need_not_wait_for_a_busy_worker(clinician):
    stored = stored_torso()
    at_once = trace(clinician, stored).json()
    assert not Proposal.objects.exists()
    work()
    assert at_once["landmarks"] == Proposal.objects.get().landmarks


def test_a_blank_wall_is_stored_as_codes_and_shown_as_a_sentence(clinician):
    stored = photograph()
    work()
    assert Proposal.objects.get().doubts == [["picture", "not_found"]]
    answer = trace(clinician, stored).json()
    assert answer["landmarks"] == {}
    assert answer["doubts"][0]["sentence"].startswith("Could not find")


def test_only_the_measured_view_is_proposed_on():
    photograph(view=View.LEFT_SIDE)
    assert not Job.objects.exists()


def test_tracing_keeps_what_a_person_has_placed(clinician):
    truth = torso().marking
    known = {name: [round(each) + 1 for each in truth[name]] for name in landmarks.ANCHORS}
    dragged = [round(each) + 4 for each in truth["image_left_contour"][8]]
    answer = trace(clinician, stored_torso(), known, {"image_left_contour": [dragged]}).json()
    assert known.items() <= answer["landmarks"].items()
    assert dragged in answer["landmarks"]["image_left_contour"]


@pytest.mark.parametrize(
    "given", [{"known": [1]}, {"known": {"notch": "up"}}, {"through": {"notch": [[1, 2]]}}]
)
def test_unreadable_points_are_refused(clinician, given):
    assert trace(clinician, photograph(), **given).status_code == 400


def test_nothing_is_proposed_or_shown_without_her_consent(clinician):
    stored = stored_torso()
    withdraw_consent(stored)
    work()
    assert not Proposal.objects.exists()
    assert trace(clinician, stored).status_code == 404


def test_a_photograph_that_is_deleted_before_the_worker_comes_is_no_failure():
    storing.delete_photograph(actor=ACTOR, photograph=photograph(), reason="Blurred")
    work()
    assert not Proposal.objects.exists()


@pytest.mark.parametrize("how", ["deleted", "erased"])
def test_a_proposal_goes_with_its_photograph(how):
    stored = photograph()
    work()
    assert Proposal.objects.exists()
    if how == "deleted":
        storing.delete_photograph(actor=ACTOR, photograph=stored, reason="Blurred")
    else:
        erase_patient(actor=ACTOR, patient=stored.visit.patient)
    assert not Proposal.objects.exists()


def test_a_saved_marking_is_opened_as_it_is(clinician):
    stored = stored_torso()
    assert "data-trace" in marking_page(clinician, stored).text
    assess(operator=clinician.user.username, lbc=None, landmarks=marking_on(stored))
    assert "data-trace" not in marking_page(clinician, stored).text


def test_a_setting_turns_proposals_off_even_where_one_is_stored(clinician, settings):
    stored = stored_torso()
    work()
    settings.PROPOSALS = False
    page = marking_page(clinician, stored).text
    assert "data-trace" not in page
    assert "image_left_nipple" not in page
    assert trace(clinician, stored).status_code == 404
    photograph("P2")
    assert Job.objects.count() == 1
