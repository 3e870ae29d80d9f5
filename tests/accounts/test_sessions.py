from datetime import timedelta
from unittest import mock

import pytest
from django.contrib.sessions.models import Session
from django.utils import timezone

from bcct_app.accounts import users
from bcct_app.accounts.models import Invitation
from bcct_app.audit.models import Event
from bcct_app.core import hooks
from tests.accounts.people import is_signed_in, person, sign_in
from tests.factories import ACTOR

POLL = {"HX-Request": "true"}


@pytest.fixture
def wait():
    """Move the server's clock on."""
    with mock.patch("django.utils.timezone.now", return_value=timezone.now()) as now:

        def move(**time):
            now.return_value += timedelta(**time)

        yield move


@pytest.fixture
def browser(db, wait):
    person()
    return sign_in()


def status(browser):
    return browser.get("/accounts/session/", headers=POLL).json()


def test_a_session_ends_after_fifteen_idle_minutes(browser, wait):
    for _ in range(2):
        wait(minutes=14, seconds=59)
        assert is_signed_in(browser)
    wait(minutes=15)
    assert not is_signed_in(browser)


def test_polling_is_not_activity_and_typing_is(browser, wait):
    wait(minutes=10)
    assert browser.get("/patients/", headers=POLL).status_code == 200
    assert status(browser)["secondsLeft"] == 5 * 60
    browser.post("/assessments/new/preview/", headers=POLL)
    assert status(browser)["secondsLeft"] == 15 * 60
    wait(minutes=10)
    assert browser.post("/accounts/session/").json()["secondsLeft"] == 15 * 60
    wait(minutes=15)
    assert browser.post("/accounts/session/").json() == {"account": None}


def test_no_activity_keeps_a_session_beyond_twelve_hours(browser, wait, settings):
    settings.IDLE_MINUTES = 8 * 60
    wait(minutes=1)
    assert browser.post("/accounts/session/").json()["canExtend"]
    wait(hours=7, minutes=59)
    # This one also saves the session, as a change of password would.
    browser.post("/accounts/password/confirm/", {"password": "three unrelated words"})
    wait(hours=3, minutes=59)
    answer = browser.post("/accounts/session/").json()
    assert (answer["secondsLeft"], answer["canExtend"]) == (60, False)
    wait(minutes=1)
    assert not is_signed_in(browser)


def test_the_cookie_goes_with_the_browser_and_is_hidden_from_scripts(browser):
    cookie = browser.cookies["bcct_session"]
    assert (cookie["expires"], cookie["max-age"], cookie["httponly"]) == ("", "", True)


def test_a_late_answer_to_an_old_session_cannot_sign_out_a_new_one(browser, wait):
    wait(hours=1)
    for address in ("/accounts/session/", "/patients/"):
        assert "bcct_session" not in browser.get(address, headers=POLL).cookies


def test_a_worker_clears_what_has_expired_and_audits_the_time_out(browser, wait):
    began = timezone.now()
    users.invite(actor=ACTOR, role="rater")
    wait(days=7)
    active, _ = sign_in(), users.invite(actor=ACTOR, role="clinician")
    hooks.run("heartbeat")
    assert Session.objects.get().pk == active.session.session_key
    assert Invitation.objects.get().role == "clinician"
    event = Event.objects.get(action="user.timed_out")
    assert (event.actor, event.at - began) == ("user:ana", timedelta(minutes=15))
