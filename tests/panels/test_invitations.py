"""A link to a seat, used by someone who has an account."""

import re

import pytest
from django.test import Client

from bcct_app.accounts import users
from bcct_app.accounts.models import Invitation, User
from bcct_app.core.models import Conflict
from bcct_app.panels import raters
from tests.accounts.people import enrol, person, sign_in
from tests.factories import ACTOR
from tests.fixtures.browser import PASSWORD
from tests.panels.factories import panel, seated, visit

pytestmark = pytest.mark.django_db


@pytest.fixture
def delphi():
    return panel(visit(), seats=0)


@pytest.fixture
def link(delphi):
    return raters.invite_rater(actor=ACTOR, panel=delphi, name="Dr A")


def offered(link):
    return re.search(r'href="([^"]+)">I have an account', Client().get(link).text)[1]


def test_a_rater_signs_in_with_both_factors_and_takes_a_second_seat(delphi, link):
    ana = person("ana", "rater")
    seated(panel(visit("P2")), "ana")
    _, codes = enrol(sign_in())

    browser, address = Client(), offered(link)
    asked = browser.post(browser.get(address).url, {"login": "ana", "password": PASSWORD})
    assert "sign-in" in browser.post(address).url
    page = browser.post(asked.url, {"code": codes[0]}, follow=True)
    assert "Join as ana" in page.text
    assert delphi.raters.get().user is None

    assert browser.post(address, follow=True).text.count("Rate the cases") == 2
    assert delphi.raters.get().user == ana
    assert browser.post(address).status_code == 410


def test_taking_a_seat_leaves_the_account_as_it_was(delphi, link):
    person("ana", "clinician")
    User.objects.update(centres=["North"])
    browser = sign_in()
    before = list(User.objects.values())
    browser.post(offered(link))
    assert list(User.objects.values()) == before
    assert delphi.raters.get().user.roles == {"clinician"}


@pytest.mark.parametrize("role", ["rater", "administrator", ""])
def test_a_link_that_is_for_no_seat_cannot_be_used_so(role):
    ana = person("ana", "rater")
    invitation, link = users.create_invitation(
        actor=ACTOR, role=role, user=None if role else person("ben")
    )
    assert "I have an account" not in Client().get(link).text
    assert sign_in().post(f"{link}join/").url == link
    with pytest.raises(Conflict, match="cannot be used with an account"):
        users.take_seat(invitation=invitation, user=ana)
    assert Invitation.objects.exists()
    assert User.objects.get(username="ana").roles == {"rater"}


def test_the_link_stays_usable_after_someone_who_has_a_seat_tries_it(delphi, link):
    assert "already on this panel" in seated(delphi, "ben").post(offered(link)).text
    ana = person("ana", "rater")
    sign_in().post(offered(link))
    assert delphi.raters.get(name="Dr A").user == ana
