import io

from PIL import Image
from playwright.sync_api import expect

from tests.fixtures.browser import PHONE, assert_accessible, create_account, running_off
from tests.pages.cameras import assert_coincide

SETUP = """
from tests.pages.cameras import *
marked(NEAR, YEAR_1)
print(marked(FAR, YEAR_2).visit.patient.get_absolute_url())
"""
LATER_PEN = (0x56, 0xB4, 0xE9)


def test_one_tap_shows_two_photographs_that_coincide_and_a_time_out_hides_them(installation, page):
    # Given one figure, photographed at two magnifications, offsets and tilts
    server = installation.serve(command="web")
    create_account(page, server.link)
    fetched = []
    page.on("request", lambda each: each.resource_type == "image" and fetched.append(each.url))
    page.goto(f"{server.url}{installation.python(SETUP)}side-by-side/")
    assert_accessible(page)
    assert not [each for each in fetched if "/photographs/" in each]

    # When she taps once, they are drawn alike
    page.evaluate("""() => {
        const images = [...document.querySelectorAll("image")];
        const load = (image) => new Promise((done) => (image.onload = done));
        window.loaded = Promise.all(images.map(load));
    }""")
    page.get_by_role("button", name="Show photographs").click()
    page.evaluate("loaded")
    scenes = page.locator(".pane .scene").all()
    assert_coincide(*(Image.open(io.BytesIO(each.screenshot())) for each in scenes), LATER_PEN)
    page.set_viewport_size(PHONE)
    assert not running_off(page)

    # When her session ends, they are gone
    page.context.clear_cookies(name="bcct_session")
    page.evaluate("document.dispatchEvent(new Event('session-in-doubt'))")
    expect(page.locator("image").first).to_be_hidden()
