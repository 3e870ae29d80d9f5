from datetime import date, timedelta

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from bcct_app.accounts.keys import find_key
from bcct_app.accounts.keys.models import ApiKey

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("options", "rights"),
    [
        ([], {"read", "write"}),
        (["--scope", "read"], {"read"}),
        (["--scope", "train"], {"read", "train"}),
    ],
)
def test_the_command_prints_the_key_alone_and_stores_only_its_hash(capsys, options, rights):
    call_command("create_api_key", "pacs", *options)
    [token] = capsys.readouterr().out.split()
    key = find_key(token)
    assert {right for right in ("read", "write", "train") if key.allows(right)} == rights
    assert token not in str(list(ApiKey.objects.values()))


def test_a_name_is_used_once():
    call_command("create_api_key", "pacs")
    with pytest.raises(CommandError, match="Choose another name"):
        call_command("create_api_key", "pacs")


def test_a_key_works_until_its_expiry_date_begins(capsys, monkeypatch):
    day = timezone.localdate() + timedelta(days=30)
    call_command("create_api_key", "pacs", "--expires", day.isoformat())
    token = capsys.readouterr().out.strip()
    end = timezone.localtime(find_key(token).expires_at)
    assert (end.date(), end.hour, end.minute) == (day, 0, 0)
    monkeypatch.setattr(timezone, "now", lambda: end)
    assert find_key(token) is None


def test_the_form_takes_an_expiry_date_but_not_one_that_has_passed(administrator):
    form = {"name": "pacs", "scope": "read"}
    refused = administrator.post("/accounts/keys/new/", form | {"expires_on": "2020-01-01"})
    assert "must be in the future" in refused.text
    administrator.post("/accounts/keys/new/", form | {"expires_on": "2999-01-01"})
    assert timezone.localdate(ApiKey.objects.get().expires_at) == date(2999, 1, 1)
