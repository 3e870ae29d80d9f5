from playwright.sync_api import expect

from tests.fixtures.browser import TABLET, assert_accessible, create_account
from tests.system.browser.test_clinician import follow
from tests.system.browser.test_panels import go

SETUP = """
from tests.panels.factories import pair, visit
pair("SECRET-1", arm="A", study="Trial")
pair("SECRET-2", arm="B", study="Trial")
visit("SECRET-3", visit="year 2")
"""


def test_a_change_panel_goes_from_its_baseline_to_the_comparison_of_arms(installation, page):
    # Given a change panel on the two patients who have a baseline
    installation.python(SETUP)
    create_account(page, installation.serve().link)
    go(page, "Panels")
    go(page, "Create a change panel")
    page.get_by_label("Name").fill("Two years")
    page.get_by_label("Baseline").select_option("baseline")
    page.get_by_label("Fewest ratings").fill("1")
    follow(page, "Create panel", "button")
    expect(page.get_by_text("1 on this page cannot be compared")).to_be_visible()
    page.get_by_label("Tick all").check()
    follow(page, "Add the ticked visits", "button")
    go(page, "Join as a rater", "button")
    go(page, "Open round 1", "button")
    go(page, "Rate the cases")
    follow(page, "Start")

    # When she rates them by single keys, with the baseline to the left even on a tablet
    page.set_viewport_size(TABLET)
    baseline, later = (page.locator("figure").nth(n).bounding_box() for n in (0, 1))
    assert baseline["y"] == later["y"]
    assert baseline["x"] < later["x"]
    assert page.locator(".answers").bounding_box()["height"] < TABLET["height"] / 4
    assert "SECRET" not in page.content()
    for keys in ("432", "2"):  # There is no fourth answer, and a second key corrects the first.
        page.keyboard.type(keys)
        expect(page.get_by_role("status")).to_have_text("Saved.")
        expect(page.get_by_label("Mild change")).to_be_checked()
        with page.expect_navigation():
            page.keyboard.press("Enter")

    # Then the finished panel compares the arms
    go(page, "Two years")
    go(page, "Close round 1")
    go(page, "Close the round", "button")
    follow(page, "Finish")
    go(page, "Finish and compare the arms", "button")
    expect(page.get_by_role("row", name="A less B")).to_contain_text("0.0 (−79.3 to 79.3)")
    assert_accessible(page)
