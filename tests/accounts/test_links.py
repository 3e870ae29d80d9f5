import time
from types import SimpleNamespace

import pytest
from django.core.management import call_command
from django.test import Client
from django.urls import reverse

from bcct_app.accounts import resetting, users
from bcct_app.accounts.keys import find_key
from bcct_app.accounts.models import Invitation, User
from bcct_app.audit.models import Event
from bcct_app.panels import raters
from bcct_app.patients.actions.limits import add_centre
from bcct_app.studies import observers
from tests.accounts.people import accept, enrol, is_signed_in, person, sign_in
from tests.accounts.test_users import open_account_form
from tests.factories import ACTOR
from tests.panels.factories import panel
from tests.patients.test_erasure import tables_holding
from tests.studies.factories import queue

pytestmark = pytest.mark.django_db


def address(route, row):
    return reverse(route, args=[row.public_id])


def invited_rater():
    delphi = panel(seats=0, opened=False)
    raters.invite_rater(actor=ACTOR, panel=delphi, name="Dr A")
    return delphi.raters.get()


def invited_observer():
    study = queue()
    observers.invite_observer(actor=ACTOR, queue=study, name="Dr A")
    return study.observers.get(name="Dr A")


DOORS = {
    "invitation": lambda: (reverse("invite"), {"role": "clinician"}),
    "password": lambda: (address("reset_password", person()), {}),
    "rater": lambda: (address("invite_rater", panel(seats=0, opened=False)), {"name": "Dr A"}),
    "rater again": lambda: (address("renew_rater_link", invited_rater()), {}),
    "observer": lambda: (address("invite_observer", queue()), {"name": "Dr A"}),
    "observer again": lambda: (address("renew_observer_link", invited_observer()), {}),
    "key": lambda: (reverse("create_key"), {"name": "pacs", "scope": "read"}),
}


def make_secret(browser, door):
    form_page, values = DOORS[door]()
    page = browser.post(form_page, values).url
    secret = browser.get(page).context["secret"]
    token = secret.rstrip("/").rpartition("/")[2]
    return SimpleNamespace(form_page=form_page, page=page, secret=secret, token=token)


def works(token):
    return bool(users.find_invitation(token) or find_key(token))


@pytest.mark.parametrize("door", DOORS)
def test_reloading_or_going_back_shows_the_same_secret_and_changes_nothing(administrator, door):
    made = make_secret(administrator, door)
    events = Event.objects.count()

    assert administrator.get(made.form_page).status_code == 200
    assert made.secret in administrator.get(made.page).text

    assert works(made.token)
    assert Event.objects.count() == events
    assert not [*tables_holding(made.token)]
    assert made.token not in f"{dict(administrator.session)} {administrator.cookies}"


@pytest.mark.parametrize("door", ["invitation", "key"])
def test_a_secret_is_shown_only_to_its_makers_session_and_not_for_long(
    administrator, monkeypatch, door
):
    made = make_secret(administrator, door)
    next_session = Client()
    next_session.force_login(administrator.user)
    next_session.cookies["bcct_new_secret"] = administrator.cookies["bcct_new_secret"].value
    pages = [next_session.get(made.page).text]
    later = time.time() + 10 * 60 + 5
    monkeypatch.setattr(time, "time", lambda: later)
    pages.append(administrator.get(made.page).text)

    for page in pages:
        assert made.token not in page
        assert "still works, but cannot be shown again" in page
    assert works(made.token)


def test_reloading_the_recovery_codes_or_going_back_leaves_them_working():
    person()
    browser = sign_in()
    _, codes = enrol(browser)
    for page in "codes/", "set-up/", "codes/renew/":
        browser.get(f"/accounts/two-factor/{page}", follow=True)
    assert is_signed_in(sign_in(code=codes[0]))


def test_a_link_that_has_been_used_is_no_longer_shown(administrator):
    made = make_secret(administrator, "invitation")
    accept(made.secret)
    page = administrator.get(made.page).text
    assert made.token not in page
    assert "no longer works" in page


def test_a_seats_page_never_shows_a_link_that_a_colleague_has_replaced(administrator, data_manager):
    made = make_secret(administrator, "rater")
    assert "End this link and make a new one" in data_manager.get(made.page).text
    data_manager.post(made.page)
    assert made.token not in administrator.get(made.page).text
    assert Event.objects.get(action="invitation.withdrawn").actor == data_manager.user.actor_name


def test_the_pages_about_keys_lead_to_the_apis_docs(administrator):
    for page in make_secret(administrator, "key").page, "/admin/accounts/apikey/":
        assert f'href="{reverse("api_docs")}"' in administrator.get(page).text


def test_unused_links_can_be_told_apart(administrator):
    administrator.post(reverse("invite"), {"role": "clinician", "label": "Rui <ward 4>"})
    users.invite(actor=ACTOR, user=person())
    seat = invited_rater()
    rows = administrator.get("/admin/accounts/invitation/").text.split("<tr>")[2:]
    assert f"to rate on the panel “{seat.panel}”" in rows[0]
    assert "A new password for ana" in rows[1]
    for words in "Rui &lt;ward 4&gt;", "A new clinician account", ">administrator<":
        assert words in rows[2]


def test_the_trail_leads_from_a_link_to_the_account_that_it_made():
    users.invite(actor=ACTOR, role="rater", label="Someone else")
    accept(users.invite(actor=ACTOR, role="rater", label="Dr Ana"))
    used = Event.objects.get(action="user.created").detail.after
    made = Event.objects.get(action="invitation.created", detail__after__link=used["link"])
    assert made.detail.after["link_for"] == used["link_for"] == "Dr Ana"


@pytest.mark.parametrize(
    ("change", "is_kept"),
    [
        ({"roles": ["clinician"]}, True),
        ({"centres": ["Porto"]}, True),
        ({"roles": ["rater", "data_manager"], "centres": []}, False),
        ({"centres": ["Leeds", "Porto"]}, False),
        ({"centres": []}, False),
        ({"is_active": False}, False),
    ],
)
def test_a_password_link_lasts_unless_it_would_give_more_and_that_is_said(
    administrator, change, is_kept
):
    for name in "Braga", "Leeds", "Porto":
        add_centre(actor=ACTOR, name=name)
    ana = person()
    access = {"roles": ["clinician", "rater"], "centres": ["Braga", "Porto"], "is_active": True}
    users.set_access(actor=ACTOR, user=ana, **access)
    link = resetting.reset_password(actor=ACTOR, user=ana)

    before = administrator.get(address("edit_access", ana))
    seen = {"seen": before.context["form"]["seen"].value()}
    after = administrator.post(address("edit_access", ana), access | change | seen, follow=True)

    assert "It stops working if you" in before.text
    assert "Saved the account" in after.text
    assert ("password link for ana no longer works" not in after.text) == is_kept
    assert (accept(link).status_code == 302) == is_kept


def test_an_account_with_no_way_in_says_so_and_offers_one(administrator):
    ana = person()
    resetting.reset_password(actor=ACTOR, user=ana)
    assert "A new one stops it working" in administrator.get(address("reset_password", ana)).text
    open_account_form(administrator, ana)("clinician", "rater")
    assert "Needs a password link" in administrator.get("/admin/accounts/user/").text
    assert "Make a new password link" in administrator.get(address("edit_access", ana)).text


@pytest.mark.parametrize("route", ["edit_access", "reset_password", "reset_two_factor"])
def test_links_that_end_with_their_makers_access_are_named_before_and_after(administrator, route):
    ana = person(role="administrator")
    users.invite(actor=ana, role="clinician", label="Rui")
    before = administrator.get(address(route, ana))
    values = {}
    if route == "edit_access":
        values = {
            "roles": "rater",
            "is_active": True,
            "seen": before.context["form"]["seen"].value(),
        }
    after = administrator.post(address(route, ana), values, follow=True)
    assert "for Rui" in before.text
    assert "The link for Rui no longer works" in after.text
    assert not Invitation.objects.filter(label="Rui").exists()


def test_the_command_names_the_links_that_it_ends(capsys):
    users.invite(actor=person(role="administrator"), role="clinician", label="Rui")
    call_command("recover_account", "ana")
    assert "made for Rui no longer works" in capsys.readouterr().err
    assert Invitation.objects.get().user == User.objects.get()


@pytest.mark.parametrize(
    ("seat", "kind"), [(invited_rater, "rater"), (invited_observer, "observer")]
)
def test_dropping_someone_says_that_their_link_has_ended(data_manager, seat, kind):
    seat = seat()
    dropped = data_manager.post(address(f"drop_{kind}", seat), follow=True)
    assert "The link for Dr A no longer works" in dropped.text
    returned = data_manager.post(address(f"return_{kind}", seat), follow=True)
    assert "Needs a new link" in returned.text
