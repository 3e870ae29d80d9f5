import pytest
from django.core.exceptions import ValidationError

from bcct_app.audit.models import Detail, Event
from bcct_app.core.models import Conflict
from bcct_app.panels import raters, rating, results, rounds, setup
from bcct_app.panels.models import Panel, Rating
from bcct_app.panels.rating import Sitting
from bcct_app.patients.actions.later_operations import add_operation
from bcct_app.photographs.consent import record_consent
from tests.factories import ACTOR, DAY
from tests.panels.factories import close, open_next, panel, rate, visit

pytestmark = pytest.mark.django_db


def result(panel, visit):
    return results.of_case(panel.cases.get(visit=visit))


def test_the_next_round_asks_only_the_cases_without_consensus():
    agreed, half, thin = visit("P1"), visit("P2"), visit("P3")
    delphi = panel(agreed, half, thin)
    rate(delphi, agreed, "GGGF")
    rate(delphi, half, "GGFF")
    rate(delphi, thin, "PP??")
    close(delphi)
    verdicts = [result(delphi, each).verdict for each in (agreed, half, thin)]
    assert verdicts == ["Agreed in round 1", "No consensus", "Too few ratings"]

    sitting = Sitting(delphi.raters.first(), open_next(delphi))
    assert {case.visit for case in sitting.cases} == {half, thin}
    with pytest.raises(Conflict, match="no longer in the round"):
        rate(delphi, agreed, "P")


def test_the_denominator_is_those_who_rated_that_case_in_that_round():
    hers = visit()
    delphi = panel(hers, seats=6)
    rate(delphi, hers, "GGGFFF", scar="EEEEEE", colour="EEGGFF")
    close(delphi)
    open_next(delphi)
    rate(delphi, hers, "G  FF", scar="G  GF", colour="P")
    close(delphi)
    outcome = result(delphi, hers)
    assert (outcome.grade, outcome.agreed_in) == ("fair", 2)
    assert outcome.scar == results.Score(4 / 3, round=2, ratings=3)
    assert outcome.colour == results.Score(1, round=1, ratings=6)


@pytest.mark.parametrize(("majority", "grade"), [("more_than_half", "good"), ("two_thirds", None)])
def test_the_panels_own_rule_decides(majority, grade):
    hers = visit()
    delphi = panel(hers, seats=5, majority=majority)
    rate(delphi, hers, "GGGFF")
    close(delphi)
    assert result(delphi, hers).grade == grade


def test_a_closed_round_is_frozen_even_once_the_next_is_open():
    hers = visit()
    delphi = panel(hers)
    first, case, rater = delphi.open_round, delphi.cases.get(), delphi.raters.first()
    rate(delphi, hers, "GGFF")
    close(delphi)
    open_next(delphi)
    with pytest.raises(Conflict, match="Round 1 has closed"):
        rating.save_rating(
            actor=ACTOR, rater=rater, round=first, case=case, answers={"grade": "fair"}
        )
    with pytest.raises(Conflict, match="already been closed"):
        rounds.close_round(actor=ACTOR, round=first)
    assert delphi.open_round.number == 2
    assert result(delphi, hers).overall[1].votes == (0, 2, 2, 0)


def test_no_round_opens_twice_or_past_the_limit_or_with_nothing_to_ask():
    hers = visit()
    with pytest.raises(Conflict, match="no cases"):
        panel()
    delphi = panel(hers, most_rounds=1)
    with pytest.raises(Conflict, match="Round 1 is open"):
        open_next(delphi)
    close(delphi)
    with pytest.raises(Conflict, match="already been opened"):
        rounds.open_round(actor=ACTOR, panel=delphi, number=1)
    with pytest.raises(Conflict, match="all its rounds"):
        open_next(delphi)
    settled = panel(hers)
    rate(settled, hers, "GGG")
    close(settled)
    with pytest.raises(Conflict, match="Every case has a consensus"):
        open_next(settled)


def test_the_rule_and_the_cases_are_fixed_once_it_starts():
    delphi = panel(visit(), opened=False)
    setup.change_panel(actor=ACTOR, panel=delphi, majority="two_thirds")
    open_next(delphi)
    with pytest.raises(Conflict, match="fixed"):
        setup.change_panel(actor=ACTOR, panel=delphi, majority="more_than_half")
    with pytest.raises(Conflict, match="fixed"):
        setup.add_cases(actor=ACTOR, panel=delphi, visits=[visit("P2")])
    assert Panel.objects.get().majority == "two_thirds"


@pytest.mark.parametrize(
    "settings",
    [{"name": " "}, {"name": "Panel 1"}, {"majority": "most"}, {"most_rounds": 0}, {"state": "x"}],
)
def test_impossible_settings_are_refused(settings):
    panel(opened=False)
    with pytest.raises(ValidationError):
        panel(opened=False, **settings)


def test_a_visit_that_the_scale_does_not_apply_to_is_refused():
    hers = visit()
    day = DAY.replace(year=2023)
    add_operation(actor=ACTOR, patient=hers.patient, procedure="mastectomy", date=day)
    with pytest.raises(ValidationError, match="Patient P1, 14 Mar 2024"):
        panel(hers)


def test_numbers_and_each_raters_order_are_shuffled_and_the_order_holds():
    visits = [visit(f"P{number}") for number in range(14)]
    delphi = panel(*visits)
    assert [case.visit for case in delphi.cases.all()] != visits
    one, other = delphi.raters.all()[:2]
    order = Sitting(one, delphi.open_round).cases
    assert order != Sitting(other, delphi.open_round).cases
    assert order != list(delphi.cases.all())

    record_consent(actor=ACTOR, patient=order[3].visit.patient, purpose="review", given=False)
    assert Sitting(one, delphi.open_round).cases == order[:3] + order[4:]


def test_withdrawing_consent_stops_new_ratings_and_keeps_those_given():
    hers = visit()
    delphi = panel(hers)
    rate(delphi, hers, "GGG")
    record_consent(actor=ACTOR, patient=hers.patient, purpose="review", given=False)
    with pytest.raises(Conflict, match="no longer in the round"):
        rate(delphi, hers, "   P")
    close(delphi)
    assert result(delphi, hers).overall[1].votes == (0, 3, 0, 0)


def test_a_rater_who_drops_out_can_add_nothing_but_still_counts():
    hers = visit()
    delphi = panel(hers)
    rate(delphi, hers, "GGG")
    raters.set_taking_part(actor=ACTOR, rater=delphi.raters.first(), taking_part=False)
    with pytest.raises(Conflict, match="no longer on this panel"):
        rate(delphi, hers, "P")
    close(delphi)
    assert result(delphi, hers).grade == "good"


def test_answers_are_saved_one_by_one_and_the_trail_does_not_hold_them():
    hers = visit()
    delphi = panel(hers)
    rate(delphi, hers, "P")
    rate(delphi, hers, " ", scar="?")
    rate(delphi, hers, "P")
    assert Rating.objects.get().answers == {"grade": "poor", "scar": "cannot_assess", "colour": ""}
    assert Event.objects.filter(action="rating.saved").count() == 2
    assert not Detail.objects.filter(event__action="rating.saved").exists()
    assert result(delphi, hers).answers == {}


def test_discarding_deletes_a_draft_but_keeps_the_ratings_of_one_that_started():
    hers = visit()
    draft, started = panel(hers, opened=False), panel(hers)
    rate(started, hers, "GGG")
    for each in (draft, started):
        setup.discard_panel(actor=ACTOR, panel=each)
    assert (Panel.objects.get().state, Rating.objects.count()) == ("abandoned", 3)
    assert started.open_round is None
    assert started.cases.get().agreed_in == result(started, hers).agreed_in == 1
    with pytest.raises(Conflict, match="abandoned"):
        open_next(started)
