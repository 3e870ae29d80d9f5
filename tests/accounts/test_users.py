import re
from datetime import timedelta

import pytest
from django.utils import timezone

from bcct_app.accounts import users
from bcct_app.accounts.models import Invitation, User
from bcct_app.audit.models import Event
from tests.accounts.people import accept, is_signed_in, person, sign_in
from tests.factories import ACTOR
from tests.fixtures.browser import PASSWORD

pytestmark = pytest.mark.django_db


def test_there_is_no_default_account():
    assert not User.objects.exists()


def test_the_first_link_creates_one_administrator_and_signs_them_in(client):
    link = users.invite_first_administrator(actor=ACTOR)
    accept(link, client=client)
    assert client.get("/admin/accounts/user/").status_code == 200
    assert accept(link, "intruder").status_code == 410
    assert users.invite_first_administrator(actor=ACTOR) is None
    assert is_signed_in(sign_in("Ana", PASSWORD))
    assert not is_signed_in(sign_in("ana", "the wrong words"))


def test_each_start_replaces_the_first_link():
    old, new = (users.invite_first_administrator(actor=ACTOR) for _ in range(2))
    assert (accept(old).status_code, accept(new).status_code) == (410, 302)


def test_only_those_who_make_entries_are_told_that_colleagues_will_see_their_name(client):
    clinician, rater = (
        client.get(users.invite(actor=ACTOR, role=role)).text for role in ("clinician", "rater")
    )
    assert "beside your entries" in clinician
    assert "beside your entries" not in rater
    assert "other outside raters and observers will not" in rater


def test_a_link_expires():
    link = users.invite(actor=ACTOR, role="clinician")
    Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert accept(link).status_code == 410


@pytest.mark.parametrize(
    ("mistake", "message"),
    [({"password": "short"}, "at least 12"), ({"username": "CLINICIAN"}, "taken")],
)
def test_a_mistake_does_not_use_up_the_link(clinician, mistake, message):
    link = users.invite(actor=ACTOR, role="rater")
    assert message in accept(link, **mistake).text
    accept(link)
    assert User.objects.get(username="ana").roles == {"rater"}


def test_an_administrator_resets_a_password_by_link_and_old_sessions_end(administrator, clinician):
    page = administrator.post(
        f"/accounts/users/{clinician.user.public_id}/reset/", follow=True
    ).text
    accept(re.search(r"/accounts/welcome/[^/]+/", page)[0])
    assert is_signed_in(sign_in("clinician", PASSWORD))
    assert clinician.get("/patients/").status_code == 302


def test_deactivation_takes_effect_at_once_and_is_audited(administrator, clinician):
    edit(administrator, clinician.user, "clinician", is_active=False)
    assert clinician.get("/patients/").status_code == 302
    assert Event.objects.get(action="user.changed").detail.after["is_active"] is False


def test_the_last_administrator_cannot_step_down(administrator):
    save = open_account_form(administrator, administrator.user)
    page = save("clinician").text
    assert "no administrator" in page
    assert users.administrators().exists()


def test_a_signed_in_user_changes_their_password(client):
    accept(users.invite(actor=ACTOR, role="rater"), client=client)
    new = "four quite different words"
    assert client.get("/accounts/password/").status_code == 200
    client.post(
        "/accounts/password/", {"oldpassword": PASSWORD, "password1": new, "password2": new}
    )
    assert is_signed_in(sign_in("ana", new))
    assert Event.objects.get(action="user.password_changed").actor == "user:ana"


def open_account_form(administrator, user):
    """A function that saves the form, however much later it is called."""
    url = f"/accounts/users/{user.public_id}/"
    seen = re.search(r'name="seen" value="(\w+)"', administrator.get(url).text)[1]

    def save(*roles, is_active=True):
        return administrator.post(url, {"roles": roles, "is_active": is_active, "seen": seen})

    return save


def edit(administrator, user, *roles, is_active=True):
    save = open_account_form(administrator, user)
    assert save(*roles, is_active=is_active).status_code == 302


@pytest.mark.parametrize(
    "colleagues_change",
    [{"roles": ["data_manager"], "is_active": False}, {"roles": ["rater"], "is_active": True}],
    ids=["switched off", "role taken away"],
)
def test_an_account_form_opened_before_a_colleagues_change_cannot_undo_it(
    administrator, colleagues_change
):
    ana = person(role="data_manager")
    save = open_account_form(administrator, ana)
    users.set_access(actor=ACTOR, user=ana, **colleagues_change)

    page = save("data_manager", "clinician").text

    assert users.access_of(User.objects.get(pk=ana.pk)) == colleagues_change | {"centres": []}
    assert "Someone else changed this account" in page
    assert "Open the latest version" in page


def test_a_reset_ends_the_password_and_sessions_before_its_link_is_used(administrator):
    ana = person()
    browser = sign_in()
    assert is_signed_in(browser)
    administrator.post(f"/accounts/users/{ana.public_id}/reset/")
    assert not is_signed_in(browser)
    assert not is_signed_in(sign_in())


def test_no_one_resets_their_own_account(administrator):
    for what in ("reset", "two-factor"):
        page = administrator.post(f"/accounts/users/{administrator.user.public_id}/{what}/")
        assert "on your account page" in page.text
    assert not Invitation.objects.exists()


def test_switching_an_account_on_again_revives_no_session_and_no_link(administrator):
    ana = person(role="administrator")
    browser = sign_in()
    for_her, by_her = users.invite(actor=ACTOR, user=ana), users.invite(actor=ana, role="rater")
    edit(administrator, ana, "administrator", is_active=False)
    assert "switched off" in sign_in(follow=True).page.text
    assert "switched off" in administrator.post(f"/accounts/users/{ana.public_id}/reset/").text
    edit(administrator, ana, "administrator")
    assert not is_signed_in(browser)
    assert [accept(link, "eve").status_code for link in (for_her, by_her)] == [410, 410]
    assert is_signed_in(sign_in())


def test_a_lost_role_goes_at_once_with_the_links_made_in_it(administrator):
    ana = person(role="administrator")
    browser = sign_in()
    hers = users.invite(actor=ana, role="administrator")
    anothers = users.invite(actor=administrator.user, role="rater")
    assert browser.get("/patients/").status_code == 200
    edit(administrator, ana, "rater")
    assert browser.get("/patients/").status_code == 403
    assert [accept(link, "eve").status_code for link in (hers, anothers)] == [410, 302]


def test_an_unused_link_is_listed_and_can_be_withdrawn(administrator):
    link = users.invite(actor=ACTOR, role="data_manager")
    listed = administrator.get("/admin/accounts/invitation/").text
    assert "A new data manager account" in listed
    administrator.post(re.search(r"/accounts/links/[^/]+/withdraw/", listed)[0])
    assert accept(link).status_code == 410
    assert Event.objects.get(action="invitation.withdrawn").actor == "user:administrator"


def test_a_new_password_ends_every_session_but_the_one_that_set_it():
    person()
    here, elsewhere = sign_in(), sign_in()
    new = dict.fromkeys(("password1", "password2"), "four quite different words")
    here.post("/accounts/password/", {"oldpassword": PASSWORD, **new})
    assert (is_signed_in(here), is_signed_in(elsewhere)) == (True, False)
