"""Nobody rates in a round during which they were shown who its cases are."""

import pytest
from django.test import Client

from bcct_app.panels import raters
from tests.factories import ACTOR
from tests.panels.factories import close, open_next, panel, rate, seated, url, visit
from tests.panels.test_importing import load

pytestmark = pytest.mark.django_db

REFUSAL = "has been shown who the cases are"


@pytest.fixture
def hers():
    return visit("SECRET-77")


def read_the_cases(client, delphi):
    assert "SECRET-77" in client.get(url("panel", delphi) + "?cases=shown").text


@pytest.mark.parametrize("by_a_colleague", [False, True])
def test_she_cannot_drop_out_read_the_cases_and_return(hers, administrator, by_a_colleague):
    delphi = panel(hers)
    ana = seated(delphi, role="data_manager")
    acting = administrator if by_a_colleague else ana
    assert "SECRET" not in ana.get(url("panel", delphi) + "?cases=shown").text
    acting.post(url("drop_rater", ana.rater))
    read_the_cases(ana, delphi)
    assert REFUSAL in acting.post(url("return_rater", ana.rater), follow=True).text
    assert ana.get(url("rate_case", delphi, 1, 1)).status_code == 404


def test_she_may_return_if_she_has_not_looked(hers):
    delphi = panel(hers)
    ana = seated(delphi, role="data_manager")
    assert "SECRET" not in ana.post(url("drop_rater", ana.rater), follow=True).text
    ana.post(url("return_rater", ana.rater))
    assert ana.get(url("rate_case", delphi, 1, 1)).status_code == 200


@pytest.mark.parametrize("door", ["list", "panel_case", "withdraw_case", "cases", "ratings"])
def test_she_cannot_join_an_open_round_after_any_look_at_its_cases(hers, data_manager, door):
    delphi = panel(hers)
    rate(delphi, hers, "GGFF")
    close(delphi)
    open_next(delphi)
    if door == "list":
        address = url("panel", delphi) + "?cases=shown"
    elif door.endswith("_case"):
        address = url(door, delphi.cases.get())
    else:
        address = url("export_panel", delphi, f"{door}.csv")
    assert b"SECRET" in data_manager.get(address).getvalue()

    joining = {"user": data_manager.user.public_id}
    assert REFUSAL in data_manager.post(url("seat_account", delphi), joining).text
    link = raters.invite_rater(actor=ACTOR, panel=delphi, name="Dr A")
    assert REFUSAL in data_manager.post(f"{link}join/").text
    assert not data_manager.user.seats.exists()
    assert Client().get(link).status_code == 200


def test_reading_the_report_does_not_keep_her_from_joining(hers, data_manager):
    delphi = panel(hers)
    rate(delphi, hers, "GGFF")
    close(delphi)
    open_next(delphi)
    for address in (url("panel", delphi), url("panel_report", delphi)):
        assert "SECRET" not in data_manager.get(address).text
    data_manager.post(url("seat_account", delphi), {"user": data_manager.user.public_id})
    assert data_manager.user.seats.exists()


def test_the_report_names_whoever_was_shown_the_cases_before_a_round_that_they_rated(hers):
    delphi = panel(hers, seats=0, opened=False)
    ana, ben, cai = (seated(delphi, name, "data_manager") for name in ("ana", "ben", "cai"))
    assert "SECRET" not in cai.get(url("panel", delphi)).text
    read_the_cases(ana, delphi)
    open_next(delphi)
    rate(delphi, hers, "GFP")
    close(delphi)
    assert "SECRET" in ben.get(url("finish_panel", delphi)).text
    report = cai.get(url("panel_report", delphi)).text
    assert "who the cases are: ana (from round 1)." in report
    open_next(delphi)
    rate(delphi, hers, "GGG")
    close(delphi)
    report = cai.get(url("panel_report", delphi)).text
    assert "ana (from round 1), ben (from round 2)." in report


def test_the_report_does_not_vouch_for_imported_ratings(hers, data_manager):
    delphi = panel(hers, seats=0)
    load(delphi, "patient_id,Dr A\nSECRET-77,good\n")
    close(delphi)
    assert "whether they were blind: Dr A." in data_manager.get(url("panel_report", delphi)).text


def test_the_trail_does_not_tell_whose_case_is_being_rated(hers, administrator):
    delphi = panel(hers)
    ana = seated(delphi, role="administrator")
    ana.get(url("rate_photograph", delphi, 1, 1, 1)).getvalue()
    ana.post(url("rate_case", delphi, 1, 1), {"grade": "good"})

    for address in ("/admin/trail/?actor=user:ana", url("trail", hers.patient)):
        shown = [line.event.action for line in ana.get(address).context["lines"]]
        assert "photograph.viewed_for_review" not in shown
        assert b"viewed_for_review" not in ana.post(address).getvalue()
        assert b"viewed_for_review" in administrator.post(address).getvalue()
    assert "Case 1" not in administrator.get("/admin/trail/").text
    close(delphi)
    assert b"viewed_for_review" in ana.post("/admin/trail/").getvalue()
