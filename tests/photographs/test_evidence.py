"""The report that sets proposals against the unit's own markings."""

from collections import defaultdict
from itertools import combinations

import pytest
from django.urls import reverse

from bcct_app.clinical import landmarks
from bcct_app.clinical.marking_errors import PORTO_OPERATORS, point_errors, spread
from bcct_app.jobs import queue
from bcct_app.jobs.models import Job
from bcct_app.photographs import evidence
from bcct_app.photographs.consent import record_consent
from bcct_app.photographs.models import ProposalReport, Purpose
from tests.clinical.markings import FIVE_POINTS, porto, without
from tests.factories import ACTOR, assess, withdraw
from tests.pages.forms import words
from tests.photographs.factories import photograph
from tests.photographs.torsos import marking_on, stored_torso

pytestmark = pytest.mark.django_db


def mark(stored, marking, operator=""):
    identifier = stored.visit.patient.identifier
    return assess(identifier, lbc=None, landmarks=marking, operator=operator)


def figures(client):
    client.post(reverse("proposal_report"))
    queue.work_on(Job.objects.filter(task=evidence.TASK).latest("pk").pk)
    return ProposalReport.objects.latest("pk").figures


def test_confirmed_proposals_are_counted_apart_from_markings_by_hand(data_manager):
    stored = stored_torso()
    truth = marking_on(stored)
    two_cm = 2 / landmarks.cm_per_pixel(truth)
    lower = [[x, y + two_cm] for x, y in truth["image_left_contour"]]
    mark(stored, truth, "ana")
    mark(stored, truth | {"origin": "hand"}, "rui")
    mark(stored, truth | {"origin": "proposal", "image_left_contour": lower}, "eva")

    found = figures(data_manager)
    hand, confirmed = found["hand"], found["proposal"]
    assert (hand["counts"]["found"], hand["counts"]["silently_wrong"]) == (2, 0)
    assert max(hand["errors"][kind]["high"] for kind in ("nipple", "lbc", "lbc_traced")) < 0.5
    assert (confirmed["counts"]["found"], confirmed["counts"]["silently_wrong"]) == (1, 1)
    assert found["operators"]["errors"]["lbc"] == {"count": 1, "median": 0, "high": 0}

    page = words(data_manager.get(reverse("proposal_report")))
    assert "All found with no click 2 of 2" in page
    assert "too few markings" in page
    assert "0.20 (0.47)" in page


def test_a_picture_on_which_nothing_is_found_counts_against_it(data_manager):
    stored = photograph()
    mark(stored, FIVE_POINTS | {"photograph": str(stored.public_id)})
    assert figures(data_manager)["hand"]["counts"] == {"markings": 1}
    assert "All found with no click 0 of 1" in words(data_manager.get(reverse("proposal_report")))


def test_it_leaves_out_what_may_not_or_cannot_be_used(data_manager):
    hidden, withdrawn, unscaled, anothers = (photograph(name) for name in "ABCD")

    def on(stored):
        return FIVE_POINTS | {"photograph": str(stored.public_id)}

    mark(hidden, on(hidden))
    record_consent(actor=ACTOR, patient=hidden.visit.patient, purpose=Purpose.CARE, given=False)
    withdraw(mark(withdrawn, on(withdrawn)))
    mark(unscaled, without(on(unscaled), "scale_mark"))
    assess("E", lbc=None, landmarks=on(anothers))
    assert figures(data_manager) == {}
    assert "There is nothing to test on yet" in words(data_manager.get(reverse("proposal_report")))


def test_a_second_press_follows_the_test_that_is_running(data_manager):
    first, second = (data_manager.post(reverse("proposal_report")) for _ in range(2))
    assert first.url == second.url


def test_the_operators_figures_are_those_of_the_real_markings(reference_dir):
    by_patient, errors = defaultdict(list), defaultdict(list)
    for marking, row in porto(reference_dir):
        by_patient[row["patient_id"]].append((marking, float(row["lbc"])))
    for markings in by_patient.values():
        for (one, its_lbc), (other, others_lbc) in combinations(markings, 2):
            errors["lbc"].append(abs(its_lbc - others_lbc))
            for kind, error in point_errors(one, other):
                errors[kind].append(error)
    assert {kind: spread(each) for kind, each in errors.items()} == PORTO_OPERATORS
