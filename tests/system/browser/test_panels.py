from playwright.sync_api import expect

from bcct_app.core.open_forms import REASON_HEADER, Reason
from tests.fixtures.browser import TABLET, assert_accessible, create_account, new_page
from tests.system.browser.test_clinician import choose, follow

SETUP = """
from bcct_app.panels import raters
from tests.factories import ACTOR
from tests.panels.factories import panel, visit
delphi = panel(visit("SECRET-1"), visit("SECRET-2"), seats=0, fewest_ratings=2)
print(raters.invite_rater(actor=ACTOR, panel=delphi, name="Simulated A"))
"""
OTHERS = b"patient_id,Simulated B\nSECRET-1,3\nSECRET-2,3\n"


def go(page, name, role="link"):
    """As `follow`, without its slow checks: for a page that has had them already."""
    with page.expect_navigation():
        page.get_by_role(role, name=name).first.click()


def chosen(page, group):
    return page.get_by_role("group", name=group).locator(":checked")


def test_a_rater_works_through_two_rounds_while_the_manager_runs_the_panel(installation, page):
    # Given an invited rater
    invitation = installation.python(SETUP)
    server = installation.serve()
    create_account(page, server.url + invitation, "ana")
    follow(page, "Rate the cases")
    follow(page, "Start")
    first = page.get_by_role("heading", level=1).inner_text()
    assert page.get_by_role("img").evaluate("image => image.naturalWidth") == 400
    assert "SECRET" not in page.content()

    # When she enlarges its photograph, it stays in the page, where a time-out can hide it
    page.get_by_role("button", name="enlarge").click()
    expect(page.locator("#page .enlarged img")).to_be_visible()
    page.get_by_role("button", name="Close").click()

    # When she answers two questions, by mouse and keyboard, they are there on her return
    page.get_by_role("group", name="Overall result").get_by_text("Good").click()
    page.mouse.click(1, 500)
    page.keyboard.type("0")
    expect(page.get_by_role("status")).to_have_text("Saved.")
    page.goto(server.url)
    go(page, "Rate the cases")
    go(page, "Start")
    expect(page.get_by_role("heading", level=1)).to_have_text(first)
    expect(chosen(page, "Overall result")).to_have_value("good")
    expect(chosen(page, "Scar visibility")).to_have_value("cannot_assess")

    # When the network fails or the database is busy she is told, and choosing again saves it
    page.context.set_offline(True)
    page.keyboard.type("4")
    expect(page.get_by_role("status")).to_contain_text("Not saved")
    page.context.set_offline(False)
    busy = {"status": 503, "headers": {REASON_HEADER: Reason.BUSY}}
    page.route(page.url, lambda route: route.fulfill(**busy), times=1)
    chosen(page, "Colour difference").click()
    expect(page.get_by_role("status")).to_contain_text("Not saved. The database is busy")
    chosen(page, "Colour difference").click()
    expect(page.get_by_role("status")).to_have_text("Saved.")

    # When she changes that answer in another tab, moving on in this one keeps the change
    other = page.context.new_page()
    other.goto(page.url)
    other.get_by_role("group", name="Colour difference").get_by_label("Good").check()
    expect(other.get_by_role("status")).to_have_text("Saved.")
    other.close()
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).not_to_have_text(first)
    expect(page.get_by_text("was kept. Colour difference: Good.")).to_be_visible()
    expect(page.get_by_text("1 of 2 rated")).to_be_visible()

    # When she rates the other on a tablet, she has finished
    page.set_viewport_size(TABLET)
    for group in ("Overall result", "Scar visibility", "Colour difference"):
        page.get_by_role("group", name=group).get_by_label("Fair").check()
    expect(page.get_by_text("2 of 2 rated")).to_be_visible()
    page.get_by_role("button", name="Next case").click()
    expect(page.get_by_text("You have rated every case")).to_be_visible()

    # When the manager imports another rater's sheet and opens round 2
    manager = new_page(page.context.browser, viewport=TABLET)
    create_account(manager, server.link)
    follow(manager, "Panels")
    go(manager, "Panel 1")
    go(manager, "Import ratings")
    sheet = {"name": "b.csv", "mimeType": "text/csv", "buffer": OTHERS}
    manager.get_by_label("File").set_input_files(sheet)
    manager.get_by_label("Tick all").check()
    choose(manager, "which number is Excellent", "1 is Excellent, 4 is Poor")
    expect(manager.get_by_text("Store 2 ratings in round 1")).to_be_visible()
    assert_accessible(manager)
    manager.get_by_role("button", name="Import the ratings").click()
    expect(manager.get_by_text("Imported 2 ratings")).to_be_visible()
    follow(manager, "Close round 1")
    go(manager, "Close the round", "button")
    follow(manager, "Open round 2", "button")

    # Then she is asked only about the case that divided them, and sees the spread
    page.reload()
    follow(page, "Start")
    expect(page.get_by_role("heading", level=1)).to_have_text(first)
    votes = page.get_by_role("group", name="Overall result").locator(".votes")
    expect(votes).to_contain_text(["0", "1 (you) in round 1", "1 in round 1", "0", "0"])
    page.keyboard.type("3")
    expect(page.get_by_role("status")).to_have_text("Saved.")

    # When the round closes under her, she is told that her answer was not kept
    go(manager, "Close round 2")
    go(manager, "Close the round", "button")
    page.keyboard.type("1")
    expect(page.get_by_role("status")).to_contain_text("Round 2 has closed")

    # And the manager finishes and reads the report
    follow(manager, "Preview and finish")
    go(manager, "Finish and write the results", "button")
    follow(manager, "Read the report")
    expect(manager.get_by_text("Cases with a consensus: 1 of 2")).to_be_visible()
