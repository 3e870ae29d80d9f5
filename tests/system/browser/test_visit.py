"""A returning patient's visit on a tablet, with its taps and screens counted by the browser."""

from playwright.sync_api import expect

from tests.fixtures.browser import (
    PHONE,
    TABLET,
    assert_accessible,
    create_account,
    new_page,
    running_off,
)
from tests.photographs.torsos import torso

LANDSCAPE = {"width": 1024, "height": 700}  # What a browser's own bars leave.
RETURNING_PATIENT = """
from bcct_app.photographs.consent import record_consent
from tests.factories import ACTOR, assess
patient = assess("P-017").visit.patient
record_consent(actor=ACTOR, patient=patient, purpose="care", given=True)
"""
# A screen is a new address or an open dialog, whether or not a page was loaded for it.
WATCH = """
addEventListener("pointerdown", (event) => event.isTrusted && noteTap("touch"), true);
addEventListener("keydown", ({ key }) => key.length > 1 && key !== "Shift" && noteTap(key), true);
new MutationObserver(() => {
  noteScreen(document.querySelector("dialog[open]")?.id ?? location.pathname);
}).observe(document, { subtree: true, childList: true, attributeFilter: ["open"] });
"""


class Tally:
    def __init__(self, page):
        self.taps, self.screens, self.addresses = [], [], []
        page.expose_function("noteTap", lambda what: self.taps.append(what))
        page.expose_function("noteScreen", lambda screen: self._note_screen(screen))
        page.add_init_script(WATCH)
        page.on("filechooser", lambda _: self.taps.append("choosing in the picker"))
        page.on("dialog", self._answer)
        page.on("request", lambda request: self.addresses.append(request.url))

    def _note_screen(self, screen):
        if screen not in self.screens[-1:]:
            self.screens.append(screen)

    def _answer(self, dialog):
        self.taps.append("confirming")
        self.screens.append(dialog.message)
        dialog.accept()


def tap(target):
    """Only where it is: Playwright would scroll to it unasked."""
    expect(target).to_be_in_viewport(ratio=0.99)
    target.tap()


def make_the_visit(browser, installation):
    installation.python(RETURNING_PATIENT)
    server = installation.serve(command="web")  # With no worker, as if it were busy.
    page = new_page(browser, viewport=TABLET, has_touch=True, locale="en-GB")
    faults = []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda line: "Security" in line.text and faults.append(line.text))
    create_account(page, server.link)
    tally = Tally(page)
    page.goto(server.url)

    tap(page.get_by_label("Identifier, or part of it"))
    page.keyboard.type("p-017")
    tap(page.get_by_role("button", name="Search"))
    expect(page.get_by_label("Open the camera")).to_have_attribute("capture", "environment")
    her_page = page.url
    with page.expect_file_chooser() as picker:
        tap(page.get_by_text("Photograph and grade"))
    picker.value.set_files({"name": "a.jpg", "mimeType": "image/jpeg", "buffer": torso().jpeg})

    accept = page.locator(".tools").get_by_role("button", name="Accept and save")
    expect(accept).to_be_enabled()
    expect(page.locator("#stage .point")).to_have_count(38)
    expect(page.locator("#preview .badge")).to_have_count(0)  # An own grade can still be given.
    expect(page.get_by_role("heading", name="Predicted grade")).to_be_hidden()
    page.set_viewport_size(PHONE)
    assert not running_off(page)
    for size in (LANDSCAPE, TABLET):
        page.set_viewport_size(size)
        page.locator(".visit-bar").evaluate("bar => bar.scrollIntoView()")  # As it does on opening.
        for part in (page.get_by_role("heading", name="P-017"), page.locator("#stage"), accept):
            expect(part).to_be_in_viewport(ratio=0.99)
    assert_accessible(page)
    tap(accept)

    expect(page.get_by_text("Assessment saved.")).to_be_visible()
    expect(page.locator("main .badge").first).to_be_visible()
    taps, screens = list(tally.taps), list(tally.screens)
    assert not [address for address in tally.addresses if "p-017" in address.lower()]
    page.go_back()
    expect(page).to_have_url(her_page)
    expect(page.get_by_role("heading", name="P-017")).to_be_visible()
    expect(page.locator("#stage")).to_have_count(0)
    assert not faults
    return taps, screens


def test_a_returning_patient_is_graded_in_five_taps_over_four_screens(chromium, installation):
    taps, screens = make_the_visit(chromium, installation)
    assert taps == ["touch", "touch", "touch", "choosing in the picker", "touch"]
    assert len(screens) == 4, screens
