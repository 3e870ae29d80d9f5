"""Limiting an account or a key to centres, and what becomes of the limit."""

import html
import re

import pytest
from django.core.management import CommandError
from django.test import Client

from bcct_app.accounts import users
from bcct_app.accounts.keys import create_key
from bcct_app.accounts.keys.models import ApiKey
from bcct_app.accounts.models import Invitation, User
from bcct_app.audit.models import Event
from bcct_app.patients import terms
from bcct_app.patients.models import Term
from tests.accounts.people import accept, person
from tests.exchange.files import command
from tests.factories import ACTOR, assess, term
from tests.pages.forms import value_of, words

pytestmark = pytest.mark.django_db


def latest(action):
    return Event.objects.filter(action=action).latest("pk").detail


def ticked(page):
    return re.findall(r'name="centres" value="([^"]*)"[^>]* checked', page.text)


def save_access(administrator, user, **changes):
    address = f"/accounts/users/{user.public_id}/"
    page = administrator.get(address)
    shown = {"roles": "clinician", "is_active": "on", "centres": ticked(page)}
    return administrator.post(address, shown | {"seen": value_of("seen", page)} | changes)


def test_a_limit_holds_from_the_next_request_and_is_audited_and_shown(administrator, clinician):
    assess("IN-PORTO", centre="Porto")
    assess("IN-LEEDS", centre="Leeds")
    assert "IN-LEEDS" in clinician.get("/patients/").text

    save_access(administrator, clinician.user, centres=["Porto"])

    assert re.findall(r"IN-[A-Z]+", words(clinician.get("/patients/"))) == ["IN-PORTO"]
    assert "only the patients of Porto" in words(clinician.get("/accounts/"))
    assert "clinician Clinician Porto" in words(administrator.get("/admin/accounts/user/"))
    detail = latest("user.changed")
    assert (detail.before["centres"], detail.after["centres"]) == ([], ["Porto"])

    save_access(administrator, clinician.user, centres=[])
    assert "IN-LEEDS" in clinician.get("/patients/").text


def test_saving_an_account_keeps_a_centre_that_is_no_longer_listed(administrator, limited):
    user = limited("Porto").user
    assert save_access(administrator, user, roles=["clinician", "rater"]).status_code == 302
    assert User.objects.get(pk=user.pk).limited_to == ["Porto"]


def test_a_form_opened_before_a_limit_was_set_cannot_lift_it(administrator):
    ana = person()
    seen = value_of("seen", administrator.get(f"/accounts/users/{ana.public_id}/"))
    users.set_access(actor=ACTOR, user=ana, roles=["clinician"], is_active=True, centres=["Porto"])

    assert "Someone else changed" in save_access(administrator, ana, seen=seen, centres=[]).text
    assert User.objects.get(pk=ana.pk).centres == ["Porto"]


def test_a_data_manager_is_not_left_looking_limited(administrator, limited):
    page = save_access(administrator, limited("Porto").user, roles="data_manager")
    assert "sees every centre" in page.text

    term("centre", "Porto")
    page = administrator.post("/accounts/invite/", {"role": "data_manager", "centres": "Porto"})
    assert "sees every centre" in page.text
    assert not Invitation.objects.exists()


def test_an_invited_account_is_limited_from_the_start_and_stays_so_after_a_reset(administrator):
    administrator.post("/admin/patients/term/new-centre/", {"centre": " Porto "})
    assess("IN-LEEDS", centre="Leeds")
    page = administrator.post(
        "/accounts/invite/", {"role": "clinician", "centres": "Porto"}, follow=True
    )
    assert "limited to Porto" in administrator.get("/admin/accounts/invitation/").text

    browser = Client()
    accept(page.context["secret"], client=browser)

    assert "IN-LEEDS" not in words(browser.get("/patients/"))
    assert latest("user.created").after["centres"] == ["Porto"]
    accept(users.invite(actor=ACTOR, user=User.objects.get(username="ana")))
    assert User.objects.get(username="ana").centres == ["Porto"]


def test_a_key_is_limited_on_its_page(administrator):
    term("centre", "Porto")
    form = {"name": "pacs", "scope": "train", "centres": "Porto"}
    assert "cannot be limited" in administrator.post("/accounts/keys/new/", form).text

    administrator.post("/accounts/keys/new/", form | {"scope": "read"})

    assert ApiKey.objects.get().limited_to == latest("key.created").after["centres"] == ["Porto"]
    assert "pacs Read Porto" in words(administrator.get("/admin/accounts/apikey/"))


def test_the_command_respells_a_listed_centre_and_adds_a_new_one_with_a_note():
    term("centre", "São João")

    result = command("create_api_key", "pacs", "--centre", "são  joão", "--centre", "Leeds")

    assert re.fullmatch(r"bcct_\S+\n", result.out)
    assert result.err == (
        "The centre “Leeds” is new, and has no patients yet. Those listed before: São João.\n"
    )
    assert ApiKey.objects.get().centres == terms.centre_names() == ["Leeds", "São João"]


@pytest.mark.parametrize(
    ("options", "fault"),
    [
        (["--centre", " "], "Give the centre's name"),
        (["--centre", "x" * 101], "100"),
        (["--centre", "Porto", "--scope", "train"], "cannot be limited"),
    ],
)
def test_a_refused_command_leaves_no_key_and_no_centre(options, fault):
    with pytest.raises(CommandError, match=fault):
        command("create_api_key", "pacs", *options)
    assert not ApiKey.objects.exists()
    assert not Term.objects.exists()


def test_merging_two_centres_says_whose_reach_it_widens_and_respells_each_limit(
    data_manager, limited
):
    old, kept = term("centre", "Oporto"), term("centre", "Porto")
    clinician = limited("Leeds", "Oporto")
    create_key(actor=ACTOR, name="of-porto", scope="read", centres=["Porto"])
    create_key(actor=ACTOR, name="of-both", scope="read", centres=["Oporto", "Porto"])
    users.invite(actor=ACTOR, role="clinician", centres=["Oporto"])
    address, form = f"/admin/patients/term/{old.public_id}/merge/", {"into": kept.public_id}

    page = data_manager.post(address, form)

    assert "clinician; an unused invitation; API key of-porto." in html.unescape(page.text)
    assert terms.centre_names() == ["Oporto", "Porto"]

    data_manager.post(address, form | {re.search(r"widen_[0-9a-f]+", page.text)[0]: "on"})

    assert User.objects.get(pk=clinician.user.pk).centres == ["Leeds", "Porto"]
    assert [each.centres for each in (*ApiKey.objects.all(), Invitation.objects.get())] == [
        ["Porto"]
    ] * 3
    assert latest("key.changed").before == {"centres": ["Oporto", "Porto"]}
