import base64
import re
import time
from unittest import mock

import pytest
from django.core.management import CommandError
from django.test import Client

from bcct_app.accounts import resetting, users
from bcct_app.audit.models import Event
from tests.accounts.people import accept, enrol, is_signed_in, person, recovery_codes, sign_in, totp
from tests.exchange.files import command
from tests.factories import ACTOR
from tests.fixtures.browser import PASSWORD

pytestmark = pytest.mark.django_db


@pytest.fixture
def ana():
    ana = person(role="administrator")
    ana.browser = sign_in()
    ana.key, ana.codes = enrol(ana.browser)
    return ana


def actions():
    return set(Event.objects.values_list("action", flat=True))


@pytest.mark.parametrize(
    ("at", "code"), [(59, "94287082"), (1111111109, "07081804"), (20000000000, "65353130")]
)
def test_our_own_computation_gives_the_values_in_rfc_6238(at, code):
    assert totp(base64.b32encode(b"12345678901234567890"), at) == code[2:]


def test_the_password_is_not_enough_and_a_code_works_once(ana):
    assert not is_signed_in(sign_in())
    code = totp(ana.key)
    assert is_signed_in(sign_in(code=code))
    assert not is_signed_in(sign_in(code=code))
    assert "two_factor.set_up" in actions()
    assert Event.objects.filter(detail__after__cause="wrong code").count() == 1


def test_a_clock_may_be_one_step_out_but_not_two(ana):
    now = time.time()
    with mock.patch("time.time", return_value=now):
        admitted = [is_signed_in(sign_in(code=totp(ana.key, now + s))) for s in (-60, -30, 30, 60)]
    assert admitted == [False, True, True, False]


def test_a_missing_or_odd_code_is_only_refused(ana):
    browser = sign_in()
    for form in ({}, {"code": ""}, {"code": "１２é"}, {"credential": "{}"}):
        assert "There is a problem" in browser.post("/accounts/sign-in/code/", form).text
    assert not is_signed_in(browser)


def test_recovery_codes_are_shown_once_and_each_works_once(ana):
    assert len(set(ana.codes)) == 10
    assert not recovery_codes(ana.browser.get("/accounts/two-factor/codes/"))
    assert [is_signed_in(sign_in(code=ana.codes[0])) for _ in range(2)] == [True, False]
    assert "9 recovery codes left" in ana.browser.get("/accounts/").text

    new = recovery_codes(ana.browser.post("/accounts/two-factor/codes/renew/", follow=True))
    assert [is_signed_in(sign_in(code=code)) for code in (ana.codes[1], new[1])] == [False, True]
    assert {"recovery_code.used", "recovery_codes.renewed"} <= actions()


def test_five_wrong_codes_from_anywhere_stop_the_guessing(ana):
    for number in range(5):
        sign_in(code="0", address=f"10.0.1.{number}")
    assert "Too many wrong attempts" in sign_in(code=totp(ana.key)).page.text


def test_setting_it_up_needs_a_right_code_and_ends_sessions_opened_without_it():
    person()
    here, elsewhere = sign_in(), sign_in()
    here.post("/accounts/password/confirm/", {"password": PASSWORD})
    assert "Incorrect code" in here.post("/accounts/two-factor/set-up/", {"code": "0"}).text
    assert is_signed_in(elsewhere)
    enrol(here)
    assert (is_signed_in(here), is_signed_in(elsewhere)) == (True, False)


def test_an_open_screen_is_not_enough_to_change_it(ana):
    browser = sign_in(code=totp(ana.key))
    for path in ("remove/", "codes/", "codes/renew/"):
        response = browser.get(f"/accounts/two-factor/{path}")
        assert response.url.startswith("/accounts/password/confirm/")
    browser.post("/accounts/two-factor/remove/")
    assert ana.has_two_factor

    browser.post("/accounts/password/confirm/", {"password": PASSWORD})
    browser.post("/accounts/two-factor/remove/")
    assert not ana.authenticators.exists()
    assert "two_factor.removed" in actions()


@pytest.mark.parametrize("someone_is_signed_in", [False, True])
def test_a_password_link_is_no_way_round_it(ana, clinician, someone_is_signed_in):
    browser = clinician if someone_is_signed_in else Client()
    accept(resetting.reset_password(actor=ACTOR, user=ana), client=browser)
    assert not is_signed_in(browser)
    browser.post("/accounts/sign-in/code/", {"code": totp(ana.key)})
    assert browser.get("/accounts/").context["user"] == ana


def test_a_sign_in_that_waits_for_its_code_ends_with_the_account(ana, administrator):
    browser = sign_in()
    users.set_access(actor=ACTOR, user=ana, roles=["rater"], is_active=False)
    users.set_access(actor=ACTOR, user=ana, roles=["rater"], is_active=True)
    browser.post("/accounts/sign-in/code/", {"code": totp(ana.key)})
    assert not is_signed_in(browser)


def test_where_it_is_required_an_invitation_leads_only_to_setting_it_up(settings, client):
    settings.REQUIRE_TWO_FACTOR = True
    accept(users.invite(actor=ACTOR, role="clinician"), client=client)
    assert "requires it" in client.get("/patients/", follow=True).text
    enrol(client)
    assert client.get("/patients/").status_code == 200
    client.post("/accounts/two-factor/remove/")
    assert client.get("/patients/").url == "/accounts/"


def test_an_administrator_resets_it_for_someone_who_lost_their_phone(ana, administrator):
    administrator.post(f"/accounts/users/{ana.public_id}/two-factor/")
    assert not is_signed_in(ana.browser)
    assert is_signed_in(sign_in())
    assert Event.objects.get(action="two_factor.reset").actor == "user:administrator"


def test_the_command_lets_a_locked_out_sole_administrator_back_in(ana, client):
    for _ in range(5):
        sign_in(password="forgotten")
    accept(command("recover_account", "Ana").out.strip(), client=client)
    assert not is_signed_in(client)  # Her second factor still stands.

    link = command("recover_account", "ana", "--reset-two-factor").out
    assert re.fullmatch(r"/accounts/welcome/\S+/\n", link)
    accept(link.strip())
    assert is_signed_in(sign_in())
    assert Event.objects.get(action="two_factor.reset").actor == "command:recover_account"
    with pytest.raises(CommandError, match="administrators are: ana"):
        command("recover_account", "anna")


def test_a_new_secret_key_costs_only_the_open_sessions(ana, settings):
    link = users.invite(actor=ACTOR, role="rater")
    settings.SECRET_KEY = "as after a restore on another machine"
    assert not is_signed_in(ana.browser)
    assert is_signed_in(sign_in(code=totp(ana.key)))
    assert is_signed_in(sign_in(code=ana.codes[0]))
    assert accept(link, "rui").status_code == 302
