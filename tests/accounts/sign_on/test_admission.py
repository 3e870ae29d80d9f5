"""From groups to access, and what a sign-on account may and may not do."""

from itertools import combinations

import pytest
from django.core.management import CommandError, call_command

from bcct_app.accounts import users
from bcct_app.accounts.models import Invitation, User
from bcct_app.accounts.sign_on import admission
from bcct_app.accounts.sign_on.claims import person_from
from bcct_app.core.models import Conflict
from tests.accounts.people import is_signed_in, person, sign_in
from tests.accounts.sign_on.steps import access_of, admit, browser_of, events
from tests.factories import ACTOR
from tests.panels import factories as panels

pytestmark = pytest.mark.usefixtures("groups")


@pytest.mark.parametrize(
    ("claims", "expected"),
    [
        ({"groups": ["/a/b", "c"], "roles": ["d"]}, {"/a/b", "c", "d"}),
        ({"roles": "CN=Breast Unit,OU=Groups"}, {"CN=Breast Unit,OU=Groups"}),
        ({"groups": [None, 7, {"admins": 1}, ""], "roles": {"admins": 1}}, set()),
    ],
)
def test_groups_are_read_from_either_claim_as_a_list_or_one_string(claims, expected):
    assert person_from({"sub": "1"} | claims, {}).groups == expected


def test_groups_give_roles_and_centres():
    for groups, expected in {
        ("clinicians", "porto", "braga"): (["clinician"], ["Braga", "Porto"]),
        ("clinicians", "porto", "everywhere"): (["clinician"], []),
        ("clinicians", "porto", "managers"): (["clinician", "data_manager"], []),
        ("raters", "everywhere"): (["rater"], []),
    }.items():
        assert access_of(admit(*groups, subject=str(groups)).username) == expected


def test_only_a_group_spelt_exactly_counts():
    assert admit("Admins", "/other/admins", "admins ", "administrator") is None


def test_a_clinician_whose_centre_is_unknown_gets_no_account():
    assert admit("clinicians", "lisbon") is None
    assert admission.access_for({"clinicians", "lisbon"}).cause_of_refusal == "no centre"


def test_nobody_sees_more_for_having_lost_a_group(groups):
    def reach(names):
        access = admission.access_for(names)
        if access.roles <= {"rater"}:
            return set()
        return set(access.centres or ["Porto", "Braga", "any other"])

    reaches = {frozenset(each): reach(each) for n in range(8) for each in combinations(groups, n)}
    for names, seen in reaches.items():
        assert all(reaches[names - {lost}] <= seen for lost in names)


def test_each_sign_in_refreshes_access_and_only_a_change_is_recorded():
    browser = browser_of(admit("managers"))
    admit("managers", "unlisted")
    assert not events("user.changed").exists()
    users.invite(actor=User.objects.get(username="ana"), role="rater")

    admit("clinicians", "braga")
    assert access_of() == (["clinician"], ["Braga"])
    assert browser.get("/admin/").status_code == 403
    assert not Invitation.objects.exists()
    change = events("user.changed").get()
    assert (change.actor, change.detail.before["roles"]) == ("sign_on:", ["data_manager"])


def test_losing_the_centre_s_group_ends_access_and_does_not_lift_the_limit():
    browser = browser_of(admit("clinicians", "porto"))
    admit("clinicians")
    assert access_of() == ([], ["Porto"])
    admit("clinicians", "porto")
    assert access_of() == (["clinician"], ["Porto"])
    assert browser.get("/patients/").status_code == 302


def test_a_matching_name_takes_over_no_account():
    local = person("Émilie", "administrator")
    first = admit("raters", subject="1", name="e\N{COMBINING ACUTE ACCENT}milie")
    second = admit("raters", subject="2", name="ÉMILIE")
    assert (first.username, second.username) == ("émilie-2", "ÉMILIE-3")
    assert not User.objects.get(pk=local.pk).uses_sign_on
    assert admit("raters", subject="1", name="root") == first


def test_any_name_becomes_a_valid_username():
    for name, expected in {
        "Ana de Sousa": "Ana.de.Sousa",
        "WARD\\ana": "WARD.ana",
        "ana@hospital.example": "ana@hospital.example",
        "<>": "user",
        "a" * 300: "a" * 90,
    }.items():
        assert admit("raters", subject=name[:20], name=name).username == expected


def test_another_issuer_s_people_get_accounts_of_their_own(settings):
    settings.OIDC_ISSUER = "https://old.hospital.example"
    old = admit("admins")
    settings.OIDC_ISSUER = "https://new.hospital.example"
    assert admit("raters") != old
    assert access_of("ana") == (["administrator"], [])


def test_they_have_no_password_and_cannot_be_given_one(administrator):
    user = admit("raters")
    browser = browser_of(user)
    assert not is_signed_in(sign_in("ana", user.password))
    page = administrator.post(f"/accounts/users/{user.public_id}/reset/", follow=True)
    assert "has no password here" in page.text
    with pytest.raises(CommandError, match="has no password here"):
        call_command("recover_account", "ana")
    assert not Invitation.objects.exists()
    assert is_signed_in(browser)


def test_their_second_factor_is_left_to_the_provider(settings):
    settings.REQUIRE_TWO_FACTOR = True
    browser = browser_of(admit("managers"))
    assert browser.get("/patients/").status_code == 200
    page = browser.get("/accounts/").text
    assert "no password or second factor here" in page
    assert "/accounts/password/" not in page
    for path in ("password", "password/confirm", "two-factor/set-up", "two-factor/codes/renew"):
        assert browser.post(f"/accounts/{path}/").url == "/accounts/"


def test_an_administrator_can_switch_them_off_but_not_edit_their_access(administrator):
    user = admit("clinicians", "porto")
    for roles, centres in ((["administrator"], None), (["clinician"], [])):
        with pytest.raises(Conflict, match="sign-on groups"):
            users.set_access(actor=ACTOR, user=user, roles=roles, centres=centres, is_active=True)

    admit()
    address = f"/accounts/users/{user.public_id}/"
    page = administrator.get(address)
    assert "sign-on" in page.text
    assert 'name="roles"' not in page.text
    assert "Reset their password" not in page.text
    administrator.post(address, {"seen": page.context["form"]["seen"].value()})
    assert not admit("clinicians", "porto").is_active


def test_a_sign_on_administrator_is_no_substitute_for_a_local_one():
    root, colleague = User.objects.get(username="root"), admit("admins")
    with pytest.raises(Conflict, match="no administrator"):
        users.set_access(actor=colleague, user=root, roles=["administrator"], is_active=False)

    User.objects.filter(pk=root.pk).update(is_active=False)
    assert users.invite_first_administrator(actor=ACTOR)
    assert admit("raters").roles == {"rater"}


def test_they_take_a_seat_with_its_link_and_gain_no_role():
    panel = panels.panel(panels.visit(), opened=False)
    link = panels.raters.invite_rater(actor=ACTOR, panel=panel, name="Dr Sousa")
    user = admit("clinicians", "porto")
    browser_of(user).post(f"{link}join/")
    assert panel.raters.get(name="Dr Sousa").user == user
    assert access_of() == (["clinician"], ["Porto"])
