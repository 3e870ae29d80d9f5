import pytest
from django.test import Client

from bcct_app.accounts.models import Invitation, User
from bcct_app.core.models import Conflict
from bcct_app.panels import raters, setup
from tests.factories import ACTOR
from tests.fixtures.browser import PASSWORD
from tests.panels.factories import finish, panel, seated, url, visit

pytestmark = pytest.mark.django_db


def accept(link, username="ana"):
    values = {"username": username, "password": PASSWORD, "again": PASSWORD}
    return Client().post(link, values, follow=True)


def test_a_data_managers_link_makes_one_rater_with_a_seat(data_manager):
    delphi = panel(visit(), seats=0)
    page = data_manager.post(url("invite_rater", delphi), {"name": "Dr A"}, follow=True)
    link = page.context["secret"]
    assert "you have rated 0 of 1 case" in accept(link).text
    rater = delphi.raters.get()
    assert (rater.name, rater.user.username, rater.user.roles) == ("Dr A", "ana", {"rater"})
    assert accept(link, "ben").status_code == 410


@pytest.mark.parametrize(("host", "is_warned"), [("127.0.0.1:8000", True), ("testserver", False)])
def test_a_link_that_no_other_computer_can_open_says_so(data_manager, host, is_warned):
    address = url("invite_rater", panel(seats=0, opened=False))
    page = data_manager.post(address, {"name": "Dr A"}, headers={"host": host}, follow=True)
    assert ("only on this computer" in page.text) == is_warned


def test_a_link_made_on_the_server_itself_has_the_address_that_users_open(data_manager, settings):
    settings.PUBLIC_URL = "https://bcct.hospital.example"
    address = url("invite_rater", panel(seats=0, opened=False))
    page = data_manager.post(
        address, {"name": "Dr A"}, headers={"host": "localhost:8000"}, follow=True
    )
    assert page.context["secret"].startswith("https://bcct.hospital.example/accounts/")


def test_a_data_manager_gains_no_power_over_an_existing_account(data_manager, administrator):
    delphi = panel(visit(), seats=0)
    data_manager.post(url("seat_account", delphi), {"user": administrator.user.public_id})
    rater = delphi.raters.get()
    assert "has an account" in data_manager.post(url("renew_rater_link", rater), follow=True).text
    data_manager.post(url("drop_rater", rater))
    account = User.objects.get(pk=rater.user_id)
    assert (account.roles, account.is_active) == ({"administrator"}, True)
    assert not Invitation.objects.exists()


@pytest.mark.parametrize(
    "event",
    [
        lambda rater: raters.renew_link(actor=ACTOR, rater=rater),
        lambda rater: raters.set_taking_part(actor=ACTOR, rater=rater, taking_part=False),
        lambda rater: setup.discard_panel(actor=ACTOR, panel=rater.panel),
        lambda rater: finish(rater.panel),
    ],
    ids=["renewed", "dropped", "abandoned", "finished"],
)
def test_an_unused_link_stops_working(event):
    delphi = panel(visit(), seats=0)
    link = raters.invite_rater(actor=ACTOR, panel=delphi, name="Dr A")
    event(delphi.raters.get())
    assert accept(link).status_code == 410


def test_only_an_invited_seat_can_have_a_new_link():
    delphi = panel(visit(), seats=1)
    raters.invite_rater(actor=ACTOR, panel=delphi, name="Dr A")
    imported, invited = delphi.raters.all()
    with pytest.raises(Conflict, match="never invited"):
        raters.renew_link(actor=ACTOR, rater=imported)
    for taking_part in (False, True):
        raters.set_taking_part(actor=ACTOR, rater=invited, taking_part=taking_part)
    assert "Rate the cases" in accept(raters.renew_link(actor=ACTOR, rater=invited)).text


def test_nobody_has_two_seats():
    delphi = panel(visit(), seats=0)
    ana = seated(delphi)
    with pytest.raises(Conflict, match="already on this panel"):
        raters.add_rater(actor=ACTOR, panel=delphi, name="Other", user=ana.user)
    with pytest.raises(Conflict, match="rater of that name"):
        raters.invite_rater(actor=ACTOR, panel=delphi, name=" ANA ")


def test_bringing_back_a_rater_from_a_stale_page_spares_a_colleagues_new_link(data_manager):
    delphi = panel(visit(), seats=0)
    raters.invite_rater(actor=ACTOR, panel=delphi, name="Dr A")
    rater = delphi.raters.get()
    raters.set_taking_part(actor=ACTOR, rater=rater, taking_part=False)
    raters.set_taking_part(actor=ACTOR, rater=rater, taking_part=True)
    colleagues_link = raters.renew_link(actor=ACTOR, rater=rater)

    data_manager.post(url("return_rater", rater))

    assert "Rate the cases" in accept(colleagues_link).text
