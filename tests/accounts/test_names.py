import unicodedata

import pytest
from django.core.management import CommandError, call_command
from django.db import IntegrityError

from bcct_app.accounts import users
from bcct_app.accounts.models import Invitation, User
from tests.accounts.people import accept, is_signed_in, person, sign_in
from tests.factories import ACTOR
from tests.fixtures.browser import PASSWORD

pytestmark = pytest.mark.django_db

SAME_NAMES = [
    ("Émilie", "émilie"),
    ("Émilie", unicodedata.normalize("NFD", "ÉMILIE")),
    ("Weiß", "WEISS"),
    ("Οδυσσέας", "ΟΔΥΣΣΈΑΣ"),
    ("Işık", "IŞIK"),
    ("İpek", "ipek"),
    ("ana", "ａｎａ"),
]


def signed_in_as(username, password=PASSWORD):
    return sign_in(username, password).get("/accounts/").wsgi_request.user.username


@pytest.mark.parametrize(("stored", "typed"), SAME_NAMES)
def test_a_name_in_another_case_signs_in_and_cannot_be_taken(stored, typed):
    person(stored)
    assert signed_in_as(typed) == stored
    assert "username is taken" in accept(users.invite(actor=ACTOR, role="rater"), typed).text
    with pytest.raises(IntegrityError):
        User.objects.create(username=typed)


def test_an_accent_makes_another_name_however_the_keyboard_sends_it():
    person("Emilie")
    accept(users.invite(actor=ACTOR, role="rater"), unicodedata.normalize("NFD", "Émilie"))
    assert (signed_in_as("émilie"), signed_in_as("emilie")) == ("Émilie", "Emilie")


@pytest.mark.parametrize("is_known", [True, False])
def test_another_case_buys_no_more_guesses(is_known):
    person("Weiß" if is_known else "ana")
    for typed in ("weiß", "WEISS", "Weiß", "weiss", "WEIẞ"):
        sign_in(typed, "a wrong guess")
    assert "Too many wrong attempts" in sign_in("Weiß").page.text


def test_the_command_finds_an_account_in_any_case():
    emilie = person("Émilie")
    call_command("recover_account", "éMILIE")
    assert Invitation.objects.get().user == emilie


def test_namesakes_from_the_first_release_each_keep_their_own_account():
    User.objects.filter(pk=person("émilie").pk).update(namesake=1)
    person("Émilie")
    assert (signed_in_as("émilie"), signed_in_as("Émilie")) == ("émilie", "Émilie")
    assert not is_signed_in(sign_in("ÉMILIE"))
    with pytest.raises(CommandError, match="Spell it as one of"):
        call_command("recover_account", "ÉMILIE")

    accept(users.invite(actor=ACTOR, user=User.objects.named("émilie")), password="some new words")
    assert signed_in_as("émilie", "some new words") == "émilie"
    assert signed_in_as("Émilie") == "Émilie"


def test_a_keys_name_is_taken_in_any_case():
    call_command("create_api_key", "Écho")
    with pytest.raises(CommandError, match="Choose another name"):
        call_command("create_api_key", "éCHO")


@pytest.mark.parametrize(
    ("username", "password"),
    [
        ("Émilie.Laurent", "Émilie.Laurent"),
        ("Émilie.Laurent", "emilie laurent 2026!"),
        ("Émilie.Laurent", "tnerual.eilime"),
        ("Émilie.Laurent", "Em1lie.Laur3nt"),
        ("ana", "ana-ana-ana-1"),
    ],
)
def test_a_password_like_the_username_is_refused_at_every_door(username, password):
    link = users.invite(actor=ACTOR, role="rater")
    welcome = accept(link, username, password)
    accept(link, username)
    form = {"oldpassword": PASSWORD, "password1": password, "password2": password}
    change = sign_in(username).post("/accounts/password/", form)
    reset = accept(users.invite(actor=ACTOR, user=User.objects.get()), password=password)

    for page in (welcome, change, reset):
        assert "too like the username" in page.text
    assert is_signed_in(sign_in(username))


def test_a_long_password_may_happen_to_hold_a_short_name():
    accept(users.invite(actor=ACTOR, role="rater"), "ana", "banana kettle orbit")
    assert is_signed_in(sign_in("ana", "banana kettle orbit"))
