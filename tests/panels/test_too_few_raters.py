"""A rule that needs more raters than there are, and files that come one rater at a time."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from bcct_app.accounts.models import Invitation, User
from bcct_app.panels import finishing, raters, results
from tests.factories import ACTOR, assess
from tests.panels.factories import close, finish, open_next, panel, rate, seated, stored, url, visit
from tests.panels.test_importing import load, ratings, refusal

pytestmark = pytest.mark.django_db

WARNING = "Too few raters"


def drop(rater):
    raters.set_taking_part(actor=ACTOR, rater=rater, taking_part=False)


def test_a_drop_that_leaves_too_few_is_warned_of_until_it_is_put_right(data_manager):
    delphi = panel(visit(), seats=3)
    rater = delphi.raters.last()
    assert WARNING not in data_manager.get(url("panel", delphi)).text
    assert "leaves too few" in data_manager.post(url("drop_rater", rater), follow=True).text
    page = data_manager.get(url("panel", delphi)).text
    assert "needs 3 ratings, and 2 raters can give one" in page
    assert "simulated-3 has dropped out: bring them back" in page
    assert WARNING in data_manager.get("/panels/").text
    assert WARNING not in data_manager.post(url("return_rater", rater), follow=True).text


def test_what_a_dropped_rater_has_answered_counts_in_that_round_alone(data_manager):
    hers = visit()
    delphi = panel(hers, seats=3)
    rate(delphi, hers, "GFP")
    drop(delphi.raters.last())
    assert "enough for this round, but not" in data_manager.get(url("panel", delphi)).text
    close(delphi)
    assert "Open round 2 anyway" in data_manager.get(url("panel", delphi)).text
    opened = data_manager.post(url("open_round", delphi, 2), follow=True).text
    assert "Round 2 is open, but with too few raters" in opened
    close(delphi)
    assert WARNING not in data_manager.get(url("panel", delphi)).text


def test_an_unused_link_and_an_account_that_is_switched_off_give_no_ratings(data_manager):
    delphi = panel(visit(), seats=1, opened=False)
    seated(delphi)
    raters.invite_rater(actor=ACTOR, panel=delphi, name="Dr A")
    page = data_manager.get(url("panel", delphi)).text
    assert "Dr A has not used their link" in page
    assert "lower the fewest ratings" in page
    Invitation.objects.update(expires_at=timezone.now())
    User.objects.filter(username="ana").update(is_active=False)
    open_next(delphi)
    page = data_manager.get(url("panel", delphi)).text
    assert "link for Dr A no longer works" in page
    assert "account of ana is switched off" in page
    assert "lower the fewest ratings" not in page


@pytest.mark.parametrize(("fewest", "is_warned"), [(3, True), (2, False)])
def test_the_preview_warns_before_a_file_fixes_the_rule(data_manager, fewest, is_warned):
    assess("P1")
    delphi = panel(seats=0, opened=False, fewest_ratings=fewest)
    file = SimpleUploadedFile("a.csv", b"patient_id,rater,grade\nP1,A,good\nP1,B,good\n")
    page = data_manager.post(url("import_ratings", delphi), {"file": file}).text
    assert ("1 case will have fewer than the 3 ratings" in page) == is_warned
    assert (url("edit_panel", delphi) in page) == is_warned


def test_the_preview_warns_of_a_round_that_the_file_would_close_with_too_few():
    assess("P1")
    content = "patient_id,round,rater,grade\nP1,1,A,good\nP1,2,A,good\nP1,2,B,good\n"
    summary = load(panel(seats=0, opened=False, fewest_ratings=2), content, dry_run=True)
    assert summary.thinly_rated == {1: 1}


@pytest.mark.parametrize("second_round", ["GG", "GG?", ""])
def test_a_case_that_lacked_ratings_in_its_last_round_keeps_its_grade(data_manager, second_round):
    hers = visit(grade="good")
    delphi = panel(hers, seats=3)
    rate(delphi, hers, "GFP")
    close(delphi)
    open_next(delphi)
    rate(delphi, hers, second_round)
    close(delphi)
    preview = data_manager.get(url("finish_panel", delphi)).text
    assert "divided the panel" not in preview
    assert "Unchanged: too few ratings" in preview
    finish(delphi)
    assert stored(hers).grade == "good"


def test_a_finished_panel_that_removed_a_grade_still_says_why():
    hers = visit()
    delphi = panel(hers, seats=3)
    rate(delphi, hers, "GFP")
    close(delphi)
    open_next(delphi)
    finish(delphi)
    delphi.cases.update(written={"grade": "", "grade_source": ""})  # As release 1.0.0 wrote.
    assert results.of_case(delphi.cases.get()).verdict == "No consensus"


@pytest.mark.parametrize("first", ["P1,good\nP2,\n", "P1,good\n"], ids=["blank", "absent"])
def test_a_later_raters_file_adds_a_patient_whom_the_first_left_out(first):
    assess("P1")
    assess("P2")
    delphi = panel(seats=0, opened=False)
    load(delphi, f"patient_id,A\n{first}")
    assert load(delphi, "patient_id,B\nP1,good\nP2,fair\n").new_cases == 1
    assert ("P2", "B", "fair", "", "") in ratings()


def test_she_can_be_added_by_hand_too_until_round_one_closes(data_manager):
    _, second, _ = visit("P1"), visit("P2"), visit("P3")
    delphi = panel(seats=0, opened=False)
    load(delphi, "patient_id,A\nP1,good\n")
    assert url("choose_visits", delphi) in data_manager.get(url("panel", delphi)).text
    data_manager.post(url("choose_visits", delphi), {"visits": [second.public_id]})
    assert delphi.cases.count() == 2
    close(delphi)
    open_next(delphi)
    assert "not among the panel's cases" in refusal(delphi, "patient_id,A\nP3,good\n")


def test_a_later_file_cannot_bring_back_a_case_that_was_withdrawn():
    assess("P1")
    delphi = panel(seats=0, opened=False)
    load(delphi, "patient_id,A\nP1,good\n")
    finishing.withdraw_case(actor=ACTOR, case=delphi.cases.get(), reason="Not in the study.")
    assert "was withdrawn" in refusal(delphi, "patient_id,B\nP1,good\n")


def test_a_dropped_rater_is_told_so_on_every_page_of_the_panel():
    delphi = panel(visit())
    ana = seated(delphi)
    drop(ana.rater)
    pages = ["/", url("rate", delphi), url("rate_case", delphi, 1, 1)]
    for address in (*pages, url("rate_photograph", delphi, 1, 1, 1)):
        page = ana.get(address).text
        assert "no longer on this panel" in page
        assert "merged or erased" not in page
