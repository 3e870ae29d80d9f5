"""Sending a folder of photographs through its page."""

import re

from playwright.sync_api import expect

from tests.fixtures.browser import choose

CONSENTS = {"care": "Her care", "review": "Her care, and outside review"}


def choose_folder(page, url, folder):
    page.goto(f"{url}/imports/folder/")
    page.get_by_label("Folder", exact=True).set_input_files(folder)
    expect(page.get_by_label("Pattern of the names")).to_be_editable()


def press_store(page):
    page.get_by_role("button", name=re.compile(r"^Store \d")).click()


def send_folder(page, url, folder, *, consent="review", pattern=None, study=None):
    """As whoever is signed in, uncropped. Returns the sentences that say what was stored."""
    choose_folder(page, url, folder)
    if pattern:
        page.get_by_label("Pattern of the names").fill(pattern)
    if study:
        page.get_by_label("Study").fill(study)
    choose(page, "has consented", CONSENTS[consent])
    press_store(page)
    expect(page.locator("#outcome")).to_be_visible()
    return page.locator("#outcome").inner_text()
