"""Accounts, and browsers that go through the real forms."""

import base64
import hmac
import re
import time

from django.contrib.auth.models import Group
from django.test import Client

from bcct_app.accounts.models import User
from tests.fixtures.browser import PASSWORD


def person(username="ana", role="clinician"):
    user = User(username=username)
    user.set_password(PASSWORD)
    user.save()
    user.groups.add(Group.objects.get(name=role))
    return user


def accept(link, username="ana", password=PASSWORD, client=None):
    form = {"username": username, "password": password, "again": password}
    return (client or Client()).post(link, form)


def sign_in(username="ana", password=PASSWORD, *, address="10.0.0.1", code=None, **options):
    """A new browser, with the last `page` that it was shown."""
    browser = Client(REMOTE_ADDR=address)
    form = {"login": username, "password": password}
    browser.page = browser.post("/accounts/sign-in/", form, **options)
    if code is not None:
        browser.page = browser.post("/accounts/sign-in/code/", {"code": code})
    return browser


def is_signed_in(browser):
    return browser.get("/accounts/").status_code == 200


def totp(key, at=None):
    """RFC 6238, written from the standard and not from allauth."""
    steps = int(time.time() if at is None else at) // 30
    digest = hmac.digest(base64.b32decode(key), steps.to_bytes(8), "sha1")
    start = digest[-1] % 16
    return f"{int.from_bytes(digest[start : start + 4]) % 2**31 % 10**6:06}"


def enrol(browser):
    """The authenticator's key and the recovery codes."""
    browser.post("/accounts/password/confirm/", {"password": PASSWORD})
    key = re.search(r'"secret">(\w+)', browser.get("/accounts/two-factor/set-up/").text)[1]
    page = browser.post("/accounts/two-factor/set-up/", {"code": totp(key)}, follow=True)
    return key, recovery_codes(page)


def recovery_codes(page):
    return re.findall(r"<code>(\d+)</code>", page.text)
