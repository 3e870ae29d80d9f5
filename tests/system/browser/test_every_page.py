"""Each page that the tables in tests/routes/ name, on a tablet and a phone."""

import json

from tests.fixtures.browser import PASSWORD, PHONE, TABLET, running_off, serious_violations

ADDRESSES = """
import json
from bcct_app.accounts.keys import create_key
from tests.accounts.people import person
from tests.factories import ACTOR
from tests.routes import _world

create_key(actor=ACTOR, name="pacs", scope="read")
table = _world.addresses([person("admin", "administrator")])
print(json.dumps([address for address, who in table.items() if "administrator" in who]))
"""


def test_no_page_has_a_serious_accessibility_fault_or_scrolls_sideways(installation, page):
    addresses = json.loads(installation.python(ADDRESSES))
    url = installation.serve(command="web").url
    page.goto(url)
    faults = {page.url: faults_of(page)}
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("button", name="Sign out").wait_for()

    for address in [*addresses, "/no-such-page/"]:
        reply = page.request.get(url + address)
        assert reply.status < 500, address
        if reply.body().startswith(b"<!DOCTYPE html>") and reply.url not in faults:
            page.goto(reply.url)
            faults[reply.url] = faults_of(page)
    assert len(faults) > 70
    assert not {address: found for address, found in faults.items() if found}


def faults_of(page):
    page.set_viewport_size(TABLET)
    faults = serious_violations(page)
    if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
        faults.append("scrolls sideways on a tablet")
    page.set_viewport_size(PHONE)
    return faults + running_off(page)
