"""The server's part in keeping a form's page open, with what was typed into it."""

from unittest import mock

import pytest
from django.test import Client

from bcct_app.accounts.models import ApiKey

pytestmark = pytest.mark.django_db

HTMX = {"HX-Request": "true"}


def save(client, opened_by, *, attempt="7", headers=None):
    form = {"name": "pacs", "scope": "read", "page_account": opened_by.public_id}
    return client.post("/accounts/keys/new/", form | {"page_attempt": attempt}, headers=headers)


def reason_left_open(response):
    assert response.status_code == 204
    return response.cookies["bcct_not_saved_7"].value


def test_a_form_sent_after_its_session_ended_stays_open(administrator):
    assert reason_left_open(save(Client(), administrator.user)) == "signed-out"


def test_a_form_is_saved_only_by_the_account_that_opened_it(administrator, clinician):
    assert reason_left_open(save(administrator, clinician.user)) == "signed-out"
    assert save(administrator, clinician.user, attempt="", headers=HTMX)["Not-Saved"]
    assert "opened by someone else" in save(administrator, clinician.user, attempt="").text
    assert not ApiKey.objects.exists()

    assert save(administrator, administrator.user).status_code == 302
    assert ApiKey.objects.exists()


def test_a_form_stays_open_when_its_role_has_been_taken_away(clinician):
    assert reason_left_open(save(clinician, clinician.user)) == "403"


def test_a_form_stays_open_while_a_second_factor_has_to_be_set_up(administrator, settings):
    settings.REQUIRE_TWO_FACTOR = True
    assert reason_left_open(save(administrator, administrator.user)) == "two-factor"


def test_a_form_stays_open_when_the_server_fails_to_save_it(administrator):
    administrator.raise_request_exception = False
    with mock.patch("bcct_app.accounts.keys.create_key", side_effect=OSError):
        assert reason_left_open(save(administrator, administrator.user)) == "500"
        assert save(administrator, administrator.user, attempt="not; a number").status_code == 500


def test_htmx_is_given_nothing_to_put_in_the_page_once_the_session_has_ended(administrator):
    response = save(Client(), administrator.user, attempt="", headers=HTMX)
    assert (response.status_code, response["Not-Saved"]) == (403, "signed-out")
