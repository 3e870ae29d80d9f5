"""Two-factor sign-in and time-outs in a real browser, against a real server."""

import io
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from tests.accounts.people import totp
from tests.fixtures.browser import PASSWORD, TABLET, assert_accessible, create_account
from tests.fixtures.waiting import patience_ms
from tests.photographs.marker import Marker, drawing


class Clock:
    """Lets time pass for the server's sessions and for every tab."""

    def __init__(self, installation, context):
        self.database, self.context = installation.data_dir / "bcct.sqlite3", context
        context.clock.install()

    def leave(self, seconds):
        """Go on to the moment at which the session has this long to live."""
        deadline = datetime.now(UTC).replace(tzinfo=None) + timedelta(seconds=seconds)
        with closing(sqlite3.connect(self.database)) as database, database:
            database.execute("UPDATE django_session SET expire_date = ?", [str(deadline)])
        self.context.clock.fast_forward(21_000)

    @property
    def minutes_left(self):
        with closing(sqlite3.connect(self.database)) as database:
            (deadline,) = database.execute("SELECT MAX(expire_date) FROM django_session").fetchone()
        return round((datetime.fromisoformat(f"{deadline}Z") - datetime.now(UTC)).seconds / 60)


def press(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()


def set_up_two_factor(page):
    expect(page.get_by_text("This installation requires it")).to_be_visible()
    assert_accessible(page)
    press(page, "Set up two-factor", "link")
    page.get_by_label("Password").fill(PASSWORD)
    assert_accessible(page)
    press(page, "Continue")
    picture = Image.open(io.BytesIO(page.get_by_role("img", name="QR code").screenshot()))
    assert 0.25 < (np.asarray(picture.convert("L")) < 128).mean() < 0.5
    key = page.locator(".secret").inner_text()
    page.get_by_label("Code", exact=True).fill(totp(key))
    assert_accessible(page)
    press(page, "Turn on")
    expect(page.locator(".recovery-codes li")).to_have_count(10)
    assert_accessible(page)
    accounts = page.url.removesuffix("two-factor/codes/")
    for path in ("two-factor/remove", "two-factor/codes/renew", "password", "inactive", "sign-out"):
        page.goto(f"{accounts}{path}/")
        assert_accessible(page)
    return key


def sign_in(page, key):
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill(PASSWORD)
    assert_accessible(page)
    press(page, "Sign in")
    page.get_by_label("Code").fill(totp(key))
    assert_accessible(page)
    press(page, "Sign in")


def test_a_time_out_warns_hides_the_patient_and_costs_no_work(installation, page):
    installation.environment["BCCT_REQUIRE_TWO_FACTOR"] = "true"
    server = installation.serve(command="web")
    clock = Clock(installation, page.context)
    page.set_viewport_size(TABLET)
    create_account(page, server.link)
    key = set_up_two_factor(page)

    # One tab has a half-filled form, one a marking, and one nothing to keep.
    form, marking, listing = page, page.context.new_page(), page.context.new_page()
    press(form, "Grade a patient", "link")
    expect(form.locator("nav [aria-current]")).to_have_text(["Grade a patient"])
    assert len({link.bounding_box()["y"] for link in form.locator("header nav a").all()}) == 1
    listing.goto(f"{server.url}/admin/trail/")
    assert_accessible(listing)
    marking.goto(f"{server.url}/assessments/new/mark/")
    marker = Marker(marking)
    marker.open(drawing())
    marking.get_by_label("Patient identifier").fill("0013")
    marker.mark_five_points_and_scale()
    marks, _ = marker.marking, marker.measures
    form.get_by_label("Patient identifier").fill("0012")
    form.get_by_label("LBC (cm)").fill("1.2")
    expect(form.locator("#preview .verdict")).to_be_visible()

    # A key that sends nothing to the server is activity all the same.
    form.keyboard.press("Shift")
    with form.expect_response(lambda r: r.url.endswith("session/") and r.request.method == "POST"):
        clock.leave(300)
    assert clock.minutes_left > 10
    marking.wait_for_timeout(patience_ms(0.3))  # For its own report of the marking.

    # Every tab warns, and one answer does for all.
    clock.leave(100)
    for tab in (form, marking, listing):
        expect(tab.get_by_role("alertdialog")).to_contain_text("2 minutes")
    assert clock.minutes_left <= 2
    assert_accessible(form)
    form.keyboard.press("Enter")
    for tab in (form, marking, listing):
        expect(tab.get_by_role("alertdialog")).to_be_hidden()
    assert clock.minutes_left > 10

    # Abandoned.
    clock.leave(-1)
    for tab in (form, marking):
        expect(tab.get_by_role("heading", name="You have been signed out")).to_be_visible()
        expect(tab.get_by_label("Patient identifier")).to_be_hidden()
    expect(marking.locator("#stage img")).to_be_hidden()
    expect(listing.get_by_role("heading", name="Sign in")).to_be_visible()
    assert_accessible(form)
    marking.keyboard.press("Control+z")

    with form.expect_popup() as opened:
        press(form, "Sign in again", "link")
    with opened.value.expect_event("close"):
        sign_in(opened.value, key)
    press(form, "Save assessment")
    expect(form.get_by_text("Assessment saved.")).to_be_visible()
    expect(marking.locator("#stage img")).to_be_visible()
    assert marker.marking == marks
    marking.locator("#save").click()
    expect(marking.get_by_text("Assessment saved.")).to_be_visible()

    # Signing out in one tab clears the others.
    press(form, "Sign out")
    expect(marking.get_by_role("heading", name="Sign in")).to_be_visible()
