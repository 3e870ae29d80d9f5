"""The administrator's list of groups."""

import pytest

from bcct_app.accounts.sign_on.models import GroupRule
from bcct_app.patients.actions import limits
from tests.accounts.people import is_signed_in
from tests.accounts.sign_on.steps import access_of, admit, browser_of, events
from tests.factories import ACTOR

LIST = "/admin/sign_on/grouprule/"


@pytest.fixture
def centres(groups):
    return [limits.add_centre(actor=ACTOR, name=name) for name in ("Porto", "Braga")]


def opened(browser, rule):
    """Sends the form as it was when this was called."""
    address = f"{LIST}{rule.public_id}/"
    seen = browser.get(address).context["form"]["seen"].value()
    return lambda **form: browser.post(address, {"group": rule.group, "seen": seen} | form)


def test_an_administrator_adds_a_group(administrator, centres):
    form = {"group": " /bcct/Porto ", "role": "clinician", "centres": ["Porto"]}
    assert "/bcct/Porto" in administrator.post(f"{LIST}new/", form, follow=True).text
    admit("/bcct/Porto")
    assert access_of() == (["clinician"], ["Porto"])
    added = events("group_rule.added").last()
    assert (added.actor, added.detail.after["centres"]) == ("user:administrator", ["Porto"])


def test_a_group_that_makes_no_sense_is_refused(administrator, centres, groups):
    for form, words in [
        ({"group": "raters", "role": "rater"}, "listed already"),
        ({}, "a role, or centres, or both"),
        ({"role": "rater", "every_centre": "on"}, "opens no records"),
        ({"role": "data_manager", "centres": ["Porto"]}, "sees every centre"),
        ({"every_centre": "on", "centres": ["Porto"]}, "or some centres"),
        ({"centres": ["Lisbon"]}, "no longer listed"),
    ]:
        assert words in administrator.post(f"{LIST}new/", {"group": "new"} | form).text
    assert GroupRule.objects.count() == len(groups)


def test_a_change_reaches_members_at_once_and_a_stale_form_cannot_undo_it(
    administrator, centres, groups
):
    admit("clinicians", "everywhere")
    first, second = (opened(administrator, groups["everywhere"]) for _ in range(2))
    first(centres=["Braga"])
    assert "Someone else changed" in second(every_centre="on").text
    assert access_of() == (["clinician"], ["Braga"])
    assert events("user.changed").get().actor == "user:administrator"


def test_removing_a_centre_s_group_signs_its_clinicians_out(administrator, groups):
    porto = browser_of(admit("clinicians", "porto"))
    braga = browser_of(admit("clinicians", "braga", subject="2", name="bea"))
    administrator.post(f"{LIST}{groups['porto'].public_id}/remove/")
    assert (is_signed_in(porto), is_signed_in(braga)) == (False, True)
    assert events("group_rule.removed").get().detail.before["group"] == "porto"


def test_a_group_follows_a_merge_of_centres_after_a_warning(data_manager, centres):
    porto, braga = centres
    address, form = f"/admin/patients/term/{porto.public_id}/merge/", {"into": braga.public_id}
    page = data_manager.post(address, form)
    assert "the sign-on group porto" in page.text
    data_manager.post(address, dict.fromkeys(page.context["form"].fields, "on") | form)
    admit("clinicians", "porto")
    assert access_of() == (["clinician"], ["Braga"])
    assert events("group_rule.changed").get().detail.before == {"centres": ["Porto"]}
