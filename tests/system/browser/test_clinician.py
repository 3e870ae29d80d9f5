import re

from playwright.sync_api import expect

from tests.fixtures.browser import TABLET, assert_accessible, choose, create_account
from tests.system.browser.her_page import open_her_menu


def follow(page, name, role="link"):
    with page.expect_navigation():  # A form is sent a moment after its button is pressed.
        page.get_by_role(role, name=name).first.click()
    assert_accessible(page)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url


def assert_stays(page):
    """The links to photographs come first, and following one asks before it discards anything."""
    link = page.get_by_role("link", name="measure without uploading it")
    identifier = page.get_by_label("Patient identifier")
    assert link.bounding_box()["y"] < identifier.bounding_box()["y"]
    with page.expect_event("dialog"):
        link.click(no_wait_after=True)
    expect(identifier).to_have_value("0012")


def test_a_clinician_on_a_tablet_grades_corrects_and_withdraws(installation, page):
    # Given a new installation
    page.set_viewport_size(TABLET)
    create_account(page, installation.serve(command="web").link)
    follow(page, "Grade a patient")

    # When she gives her own grade and then the measures, the preview fixes her grade
    page.get_by_label("Patient identifier").fill("0012")
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.dismiss()))
    assert_stays(page)
    choose(page, "Your own grade", "Fair")
    page.get_by_label("LBC (cm)").fill("1,2")
    page.keyboard.press("Enter")  # Out of habit. It must not save half an assessment.
    choose(page, "Scar visibility", "Good")
    choose(page, "Colour difference", "Good")
    expect(page.locator("#preview")).to_contain_text("Score 1.71")
    expect(page.get_by_role("group", name="Your own grade").get_by_label("Good")).to_be_disabled()

    # When a value is impossible, she is told at the field and loses nothing
    page.get_by_label("BRA (cm)").fill("99")
    follow(page, "Save assessment", "button")
    expect(page.get_by_label("BRA (cm)")).to_have_accessible_description(
        re.compile("between 0 and 25 cm")
    )
    expect(page.get_by_label("LBC (cm)")).to_have_value("1,2")
    assert_stays(page)
    page.get_by_label("BRA (cm)").fill("2.3")

    # When the date is half typed, she is taken back to it and no undated visit is saved
    day = page.get_by_label("Date of assessment")
    day.press("Backspace")
    page.get_by_role("button", name="Save assessment").click()
    expect(day).to_be_focused()
    day.fill("2024-03-14")
    follow(page, "Save assessment", "button")
    expect(page.locator("#result .verdict")).to_have_text("Good")
    expect(page.locator("#arithmetic")).to_contain_text("differs slightly")

    # When she replaces the scar's grade with a panel's mean, both grades stay on record
    page.get_by_text("Corrections").click()
    follow(page, "Correct or move")
    page.get_by_role("group", name="Scar visibility").get_by_role("textbox").fill("2,4")
    page.get_by_label("Reason").fill("The panel has scored her")
    press_twice = "button => { button.click(); setTimeout(() => button.click(), 30) }"
    page.get_by_role("button", name="Save correction").evaluate(press_twice)
    expect(page.locator("#arithmetic")).to_contain_text("Score 3.11")
    page.get_by_text("As recorded").click()
    expect(page.get_by_role("row", name="1.706")).to_contain_text("Good")

    page.get_by_text("Corrections").click()
    follow(page, "Withdraw")
    page.get_by_label("Reason").fill("Another patient's")
    follow(page, "Withdraw", "button")
    expect(page.locator("#result")).to_contain_text("withdrawn")
    for name in ("Edit identifier", "Add a later operation", "Merge into", "History of changes"):
        follow(page, "Patients")
        follow(page, "0012")
        open_her_menu(page)
        follow(page, name)
    expect(page.get_by_role("row", name="Assessment corrected")).to_contain_text("Scar: Good → 2.4")
    assert asked == ["beforeunload"] * 2  # Saving never asks.


def test_an_administrator_invites_a_clinician_and_manages_a_key(installation, page):
    create_account(page, installation.serve(command="web").link)
    follow(page, "Admin panel")
    follow(page, "API keys")
    follow(page, "Create a key")
    page.get_by_label("Name").fill("pacs")
    follow(page, "Create key", "button")
    expect(page.locator(".secret")).to_contain_text("bcct_")
    follow(page, "Back to the list")
    follow(page, "Revoke")
    follow(page, "Revoke key", "button")
    expect(page.get_by_role("row", name="pacs")).to_contain_text("Revoked")

    follow(page, "Admin panel")
    follow(page, "Who did and saw what")
    expect(page.get_by_role("row", name="API key created")).to_contain_text("pacs")

    follow(page, "Admin panel")
    follow(page, "Users")
    follow(page, "Invite someone")
    choose(page, "Role", "Clinician")
    follow(page, "Create link", "button")
    create_account(page, page.locator(".secret").inner_text(), "clinician")
    expect(page.get_by_role("link", name="Grade a patient")).to_be_visible()
    expect(page.get_by_role("link", name="Admin panel")).to_have_count(0)
