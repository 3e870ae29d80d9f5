from datetime import timedelta

import pytest
from django.core.cache import cache
from django.db.models import F
from django.utils import timezone

from bcct_app.accounts import throttling, tidying
from bcct_app.accounts.models import Failure
from bcct_app.audit.models import Event
from tests.accounts.people import enrol, is_signed_in, person, sign_in
from tests.fixtures.browser import PASSWORD
from tests.patients.test_erasure import tables_holding

pytestmark = pytest.mark.django_db
LOCKED = "Too many wrong attempts"


def guess(times, username="ana", **options):
    return [sign_in(username, "a wrong guess", **options).page.text for _ in range(times)]


def test_five_wrong_passwords_shut_one_account_at_one_address_for_a_while():
    person(), person("rui")
    guess(4, "ANA"), guess(1)
    cache.clear()
    assert LOCKED in sign_in().page.text
    assert is_signed_in(sign_in("rui"))
    assert is_signed_in(sign_in(address="10.0.0.2"))
    assert LOCKED in sign_in().page.text
    assert Event.objects.filter(action="user.locked_out").count() == 1

    Failure.objects.update(at=F("at") - throttling.WINDOW)
    assert is_signed_in(sign_in(address="10.0.0.1"))


def test_a_whole_ward_of_mistakes_keeps_no_one_else_out():
    person()
    for number in range(12):
        guess(5, f"colleague{number}")
    assert is_signed_in(sign_in())


def test_guesses_from_many_addresses_are_limited_too():
    person()
    for number in range(20):
        assert LOCKED not in guess(1, address=f"10.0.1.{number}")[0]
    assert LOCKED in sign_in(address="10.0.2.1").page.text


def test_a_forwarding_header_buys_no_more_guesses():
    person()
    for number in range(5):
        guess(1, headers={"X-Forwarded-For": f"10.9.9.{number}", "Host": "localhost"})
    assert LOCKED in sign_in().page.text


def test_getting_it_right_clears_the_count():
    person()
    for _ in range(2):
        guess(4)
        assert is_signed_in(sign_in())


def test_an_unknown_name_is_answered_like_a_known_one():
    person()
    for name in ("ana", "nobody"):
        pages = guess(6, name)
        assert ["password is wrong" in page for page in pages] == [True] * 5 + [False]
        assert LOCKED in pages[-1]


@pytest.mark.parametrize(
    ("url", "field"),
    [("/accounts/password/", "oldpassword"), ("/accounts/password/confirm/", "password")],
)
def test_an_open_screen_is_no_place_to_guess_the_password(url, field):
    person()
    browser = sign_in()
    for _ in range(5):
        assert "That is not your" in browser.post(url, {field: "a wrong guess"}).text
    assert LOCKED in browser.post(url, {field: PASSWORD}).text


def test_sign_ins_are_audited_but_not_what_was_typed():
    ana = person()
    sign_in("my secret words", "ana"), guess(1)
    sign_in().post("/accounts/sign-out/")
    events = Event.objects.order_by("pk")
    assert list(events.values_list("actor", "action", "subject", "detail__after__cause")) == [
        ("anonymous:", "user.sign_in_failed", None, "no such account"),
        ("anonymous:", "user.sign_in_failed", ana.public_id, "wrong password"),
        ("user:ana", "user.signed_in", ana.public_id, None),
        ("user:ana", "user.signed_out", ana.public_id, None),
    ]
    assert events[2].detail.after == {"address": "10.0.0.1", "two_factor": False}
    assert not [*tables_holding("secret words"), *tables_holding("wrong guess")]


def test_old_failures_are_cleared():
    guess(2)
    Failure.objects.filter(pk=Failure.objects.first().pk).update(at=F("at") - throttling.WINDOW)
    tidying.clear_expired()
    assert Failure.objects.count() == 1


def test_a_lock_is_shown_with_its_end_and_an_administrator_lifts_it(administrator):
    ana = person()
    page, users = f"/accounts/users/{ana.public_id}/", "/admin/accounts/user/"
    guess(4)
    assert "Locked" not in administrator.get(page).text + administrator.get(users).text
    Failure.objects.update(at=F("at") - timedelta(minutes=10))
    guess(1)

    opens = timezone.localtime(Failure.objects.earliest("at").at + timedelta(minutes=16))
    assert "Try again in 5 minutes, or ask an administrator to unlock" in sign_in().page.text
    assert f"Locked until {opens:%H:%M}" in administrator.get(users).text
    assert "wrong passwords, but only at the address 10.0.0.1" in administrator.get(page).text

    assert "Locked" not in administrator.post(f"{page}unlock/", follow=True).text
    assert is_signed_in(sign_in())
    unlocked = Event.objects.get(action="user.unlocked")
    assert (unlocked.actor, unlocked.subject) == ("user:administrator", ana.public_id)


def test_a_lock_on_the_code_is_shown_and_lifted_without_removing_the_second_factor(administrator):
    ana = person()
    _, codes = enrol(sign_in())
    for _ in range(5):
        sign_in(code="000")
    assert LOCKED in sign_in(code=codes[0]).page.text
    page = f"/accounts/users/{ana.public_id}/"
    assert "after too many wrong codes." in administrator.get(page).text

    administrator.post(f"{page}unlock/")

    assert not is_signed_in(sign_in())
    assert is_signed_in(sign_in(code=codes[0]))


def test_an_open_screen_cannot_unlock_its_own_account():
    ana = person(role="administrator")
    browser = sign_in()
    guess(5)
    page = browser.post(f"/accounts/users/{ana.public_id}/unlock/", follow=True)
    assert "cannot unlock your own" in page.text
    assert LOCKED in sign_in().page.text
