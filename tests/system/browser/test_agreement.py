from playwright.sync_api import expect

from tests.fixtures.browser import TABLET, choose, create_account
from tests.system.browser.test_clinician import follow

SETUP = """
from tests.studies.drawn import read_drawings
print(read_drawings(3).get_absolute_url())
"""


def test_a_data_manager_on_a_tablet_settles_the_worst_pair_by_marking_it(installation, page):
    # Given a queue that two observers have read
    page.set_viewport_size(TABLET)
    server = installation.serve(command="web")
    create_account(page, server.link)
    page.goto(f"{server.url}{installation.python(SETUP)}agreement/")
    expect(page.get_by_text("The grade is the same in")).to_be_in_viewport()
    assert page.get_by_alt_text("plots of LBC").evaluate("image => image.naturalWidth")

    # When she opens the worst pair, she can look at one marking at a time
    follow(page, "Adjudicate, worst first")
    heading = page.get_by_role("heading", level=1)
    expect(heading).to_contain_text("SYNTHETIC-0")
    page.get_by_label("Show the marking by ben").uncheck()
    expect(page.locator(".overlaid .pen-1")).to_be_hidden()
    expect(page.locator(".overlaid .pen-0")).to_be_visible()

    # When she marks it herself, she comes back to the case, where hers can stand
    follow(page, "Mark it yourself")
    page.get_by_role("button", name="The points are right").click()
    with page.expect_navigation():
        page.get_by_role("button", name="Save assessment").click()
    choose(page, "Which marking stands?", "admin (outside the queue)")
    follow(page, "Save and next", "button")
    expect(heading).not_to_contain_text("SYNTHETIC-0")

    # Then the observers' are withdrawn
    follow(page, "The cases that differ")
    follow(page, "SYNTHETIC-0")
    expect(page.locator(".legend").get_by_text("Withdrawn")).to_have_count(2)
